"""Puts a LangGraph agent behind Holdpoint: input check, breaker, budget, output check and approval.

Copy this file into your project. It reads HOLDPOINT_URL, HOLDPOINT_KEY and HOLDPOINT_RUN; see docs/sdk.md.
"""

import copy
import dataclasses
import hashlib
import http.client
import json
import math
import os
import time
import uuid
from collections.abc import Iterator
from contextvars import ContextVar
from decimal import Decimal
from enum import Enum
from urllib.parse import quote, urlsplit

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage, convert_to_messages
from langchain_core.runnables.config import merge_configs
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp
from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_core import to_jsonable_python

OPEN = ("pending_approval", "approved", "executing")
EXCERPT_LENGTH = 300_000  # Fits a body of 4 MiB, however its characters are escaped.

_permitted = ContextVar("holdpoint_permitted", default=False)


class GateError(Exception):
    """Holdpoint has stopped the run, refused a call to its API, or is unavailable. `code` says which."""

    def __init__(self, code, message, status=None, request=None):
        super().__init__(message)
        self.code, self.status, self.request = code, status, request


class _NotRun(GraphBubbleUp):
    """Leaves a tool before its function starts, with the reply for the model. A ToolNode lets this class through."""


def _members(pairs):
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("A repeated key would hide its first value from the gate.")
    return members


def _structured(text):
    """The policy's schemas describe objects, which LangGraph passes around as text."""
    try:
        value = json.loads(text, object_pairs_hook=_members)
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return text
    return value if isinstance(value, (dict, list)) else text


def _text(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _number(written):
    """A number that a float would round becomes a Decimal."""
    return float(written) if Decimal(repr(float(written))) == Decimal(written) else Decimal(written)


def _to_json(value):
    """Ignores a model's own serializers, which may hide a field. Raises ValueError for what JSON cannot show."""
    if isinstance(value, (BaseModel, dict)):
        return {str(_to_json(key)): _to_json(member) for key, member in dict(value).items()}
    if dataclasses.is_dataclass(value):
        return {field.name: _to_json(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, (set, frozenset)):
        return sorted(map(_to_json, value), key=repr)
    if isinstance(value, (list, tuple)):
        return [_to_json(item) for item in value]
    if isinstance(value, Enum):
        return _to_json(value.value)
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    if isinstance(value, (float, Decimal)) and not math.isfinite(value):
        raise ValueError(f"JSON cannot hold {value}.")
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else _number(str(value))
    if isinstance(value, Iterator):  # Reading it here would leave the function nothing.
        _refuse(value)
    return to_jsonable_python(value, fallback=_refuse)


def _refuse(value):
    raise ValueError(f"JSON cannot hold a {type(value).__name__}.")


def _apply_edit(written, shown, edit):
    """The edit, with the model's own input wherever the reviewer changed nothing, so that nothing is converted twice."""
    if all(isinstance(one, dict) for one in (written, shown, edit)):
        return {key: _apply_edit(written.get(key), shown.get(key), member) for key, member in edit.items()}
    return written if written is not None and shown == edit else edit


class _Arguments:
    """The arguments of one tool call, after the tool's schema has been applied once."""

    def __init__(self, tool, call, tool_input):
        self.tool, self.call = tool, call
        self.parsed = tool._to_args_and_kwargs(tool_input, call["id"])
        # The graph's state, store and runtime are no part of the payload. All that the model wrote is.
        visible = tool._filter_injected_args(tool_input)
        self.injected = {
            key: value
            for key, value in tool_input.items()
            if key not in visible and (key not in call["args"] or call["args"][key] is not value)
        }

    def payload(self, parsed=None):
        positional, named = parsed or self.parsed
        names = self.tool.args if self.tool.args_schema else self.call["args"]
        hidden = {*self.injected, *({"tool_call_id"} - {*self.tool.args, *self.call["args"]})}
        return _to_json({**dict(zip(names, positional)), **{key: named[key] for key in named if key not in hidden}})

    def value_for(self, payload):
        """The function's arguments that say exactly what this payload says. Raises ValueError if there are none."""
        if payload == (shown := self.payload()):
            return self.parsed
        edited = {**_apply_edit(self.call["args"], shown, payload), **self.injected}
        try:
            parsed = self.tool._to_args_and_kwargs(edited, self.call["id"])
        except ValidationError as error:
            # The error's own text could quote the graph's state.
            faults = error.errors(include_input=False, include_url=False)
            raise ValueError(f"it does not fit the tool's schema ({faults})") from None
        if self.payload(parsed) != payload:
            raise ValueError("the tool's schema would add, drop or change a field of it")
        return parsed


def _dumps(body):
    """Like json.dumps, but a Decimal stays a number, with all its digits."""
    mark = uuid.uuid4().hex
    text = json.dumps(body, default=lambda value: f"{mark}{value}{mark}" if isinstance(value, Decimal) else str(value))
    return text.replace(f'"{mark}', "").replace(f'{mark}"', "")


def _told(reply, call, notice):
    """Puts the notice ahead of the tool's answer, which a Command holds among the messages of its update."""
    update = getattr(reply, "update", None)
    if isinstance(update, dict) and "messages" in update:
        messages = convert_to_messages(update["messages"])
        return dataclasses.replace(reply, update={**update, "messages": [_told(one, call, notice) for one in messages]})
    if not isinstance(reply, ToolMessage) or reply.tool_call_id != call["id"]:
        return reply
    if isinstance(reply.content, str):
        return reply.model_copy(update={"content": f"{notice}\n{reply.content}"})
    return reply.model_copy(update={"content": [{"type": "text", "text": notice}, *reply.content]})


def _from_gate(request, call):
    completed = request["status"] == "completed"
    words = [] if completed and not request["edited"] else [request["cause"]["message"]]
    words += [] if request["result"] is None else [_text(request["result"])]
    return ToolMessage(
        "\n".join(words), name=call["name"], tool_call_id=call["id"], status="success" if completed else "error"
    )


def _not_run(call, why):
    return _NotRun(ToolMessage(f"Not run: {why}", name=call["name"], tool_call_id=call["id"], status="error"))


def _usage(model, counts):
    """LangChain's input includes the cached tokens. Providers name those by service tier or by the cache's lifetime."""
    details = {name: count or 0 for name, count in counts.get("input_token_details", {}).items()}
    read = sum(count for name, count in details.items() if name.endswith("cache_read"))
    written = sum(count for name, count in details.items() if name.endswith("cache_creation"))
    written = written or sum(count for name, count in details.items() if name.startswith("ephemeral_"))
    input_tokens = counts.get("input_tokens", 0)
    return {
        "model": model or "unknown",
        "inputTokens": max(0, input_tokens - read - written),
        "cacheReadTokens": read,
        "cacheWriteTokens": written,
        # Some providers leave reasoning tokens out of the output, but not out of the total.
        "outputTokens": max(counts.get("output_tokens", 0), counts.get("total_tokens", 0) - input_tokens),
    }


class _Watcher(BaseCallbackHandler):
    """Reports nodes and model calls, and stops a tool that would go around the gate."""

    raise_error = True  # Otherwise LangChain only logs what a callback raises.

    def __init__(self, gate, run):
        self.gate, self.run, self.models = gate, run, {}

    def on_chain_start(self, serialized, inputs, *, tags=None, metadata=None, name=None, **_):
        metadata = metadata or {}
        if name == metadata.get("langgraph_node") and any(tag.startswith("graph:step:") for tag in tags or []):
            # A task keeps its id when it is replayed, and so counts once.
            task = metadata["langgraph_checkpoint_ns"].rpartition(":")[2]
            self.gate.step(self.run, id=task, kind="node", name=name)

    def on_chat_model_start(self, serialized, messages, *, run_id, metadata=None, **_):
        self.models[run_id] = (metadata or {}).get("ls_model_name")

    def on_llm_end(self, response, *, run_id, **_):
        counts = getattr(getattr(response.generations[0][0], "message", None), "usage_metadata", None) or {}
        usage = _usage(self.models.pop(run_id, None), counts)
        self.gate.step(self.run, id=str(run_id), kind="model", name=usage["model"], usage=usage)

    def on_tool_start(self, serialized, input_str, **_):
        if not _permitted.get():
            raise GateError(
                "ungated", f"Not run: {serialized['name']} needs a ToolNode with Holdpoint's wrap_tool_call."
            )


class Holdpoint:
    def __init__(self, actions=None, retry_seconds=30):
        """`actions` gives the policy's action for a tool, where it is not the tool's name."""
        self.url, self.key = urlsplit(os.environ["HOLDPOINT_URL"].rstrip("/")), os.environ["HOLDPOINT_KEY"]
        self.actions, self.retry_seconds = actions or {}, retry_seconds

    def _ask(self, method, path, body=None, key=None, patience=None):
        """Every call made here is safe to repeat. Python's integers keep their digits."""
        deadline = time.monotonic() + (patience or self.retry_seconds)
        headers = {"Authorization": f"Bearer {self.key}", **({"Idempotency-Key": key} if key else {})}
        sent = None if body is None else _dumps(body)
        connect = http.client.HTTPSConnection if self.url.scheme == "https" else http.client.HTTPConnection
        pause = 0.1
        while True:
            connection = connect(self.url.netloc, timeout=85)
            try:
                connection.request(method, f"{self.url.path}/api/v1{path}", sent, headers)
                reply = connection.getresponse()
                pause = max(pause, float(reply.getheader("Retry-After", 0)))
                answer = json.loads(text := reply.read())
                if reply.status < 300:
                    exact = json.loads(text, parse_float=_number)
                    return {**answer, **{name: exact[name] for name in ("payload", "edited") if name in exact}}
                if reply.status < 500 and reply.status != 429:
                    raise GateError(answer["code"], answer["detail"], reply.status, answer.get("request"))
                fault = answer["detail"]
            except (OSError, http.client.HTTPException, ValueError, KeyError) as error:
                fault = repr(error)
            finally:
                connection.close()
            if time.monotonic() + pause > deadline:
                raise GateError("unavailable", f"Holdpoint is unavailable: {fault}")
            time.sleep(pause)
            pause = min(pause * 2, 5)

    def _obey(self, method, run, path, body):
        progress = self._ask(method, f"/runs/{quote(run, safe='')}{path}", body)
        if progress["proceed"] is not True:
            raise GateError(progress["cause"]["code"], progress["cause"]["message"])

    def step(self, run, **step):
        self._obey("POST", run, "/steps", step)

    def _submit(self, body, key):
        try:
            return self._ask("POST", "/requests", body, key)
        except GateError as error:
            if error.code != "idempotency_mismatch":
                raise
            # This is a replay, and the schema has filled in another value, such as a random id. The first stands.
            first = self._ask("GET", f"/requests/{error.request}")
        payload = first["edited"]["original"] if first["edited"] else first["payload"]
        return self._ask("POST", "/requests", {**body, "payload": payload}, key)

    def _settle(self, request, claim, arguments):
        """Waits through any outage until the claim has won. Returns the request and the function's arguments."""
        path = f"/requests/{request['id']}"
        while request["status"] in OPEN:
            if request["status"] == "approved" and request["call"] is None:
                # `edited` promises to run the request's payload, and not the one that was sent.
                body = {"claim": claim, "digest": request["digest"], **({"edited": True} if request["edited"] else {})}
                try:
                    parsed = arguments.value_for(request["payload"])
                    return self._ask("POST", f"{path}/claim", body, patience=math.inf), parsed
                except ValueError as error:
                    said = self._ask("POST", f"{path}/cancel")["cause"]["message"]
                    raise _not_run(arguments.call, f"what was approved cannot run here: {error}. {said}") from None
                except GateError as error:
                    if error.status != 409:  # Not its turn yet, or the request has changed.
                        raise
            time.sleep(0.1)
            request = self._ask("GET", f"{path}?wait=55", patience=math.inf)
        raise _NotRun(_from_gate(request, arguments.call))

    def _report(self, request, claim, ok, content):
        """Outlasts any outage: the gate must check the result for injection before the model reads it."""
        path, field = f"/requests/{request['id']}/result", "result" if ok else "error"
        try:
            return self._ask("POST", path, {"claim": claim, "ok": ok, field: _structured(content)}, patience=math.inf)
        except GateError as error:
            if error.code not in ("too_large", "too_deep"):
                raise
        return self._ask(
            "POST", path, {"claim": claim, "ok": ok, field: _text(content)[:EXCERPT_LENGTH]}, patience=math.inf
        )

    def wrap_tool_call(self, tool_request, execute):
        """For ToolNode: runs the tool only when allowed, at most once, and with the arguments as approved or edited."""
        call, configurable = tool_request.tool_call, tool_request.runtime.config["configurable"]
        if tool_request.tool is None:  # The node answers a made-up name itself.
            return execute(tool_request)
        kind = type(tool_request.tool)
        if kind.invoke is not BaseTool.invoke or kind.run is not BaseTool.run or not hasattr(kind, "_to_args_and_kwargs"):
            raise GateError("ungated", f"Not run: {call['name']} overrides invoke or run. Put its work into _run.")
        # The task tells apart the turns of a model that reuses its call ids, and is the same after a resume.
        identity = [configurable["checkpoint_ns"], call["id"], call["name"], call["args"]]
        key = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
        body = {"action": self.actions.get(call["name"], call["name"]), "run": configurable["holdpoint_run"]}
        claim, request = str(uuid.uuid4()), None

        def parse_and_ask(tool_input, _call_id):
            nonlocal request
            arguments = _Arguments(tool_request.tool, call, tool_input)
            try:
                payload = arguments.payload()
            except ValueError as error:
                raise _not_run(call, f"an argument cannot be shown as JSON. {error}") from None
            request, parsed = self._settle(self._submit({**body, "payload": payload}, key), claim, arguments)
            return parsed

        # The gate is asked between the tool's schema and its function, so that it judges what the function gets.
        tool = copy.copy(tool_request.tool)
        tool._to_args_and_kwargs = parse_and_ask
        token = _permitted.set(True)
        try:
            reply = execute(tool_request.override(tool=tool))
        except _NotRun as refusal:
            return refusal.args[0]
        except Exception as error:
            if request is None:
                raise
            request = self._report(request, claim, False, repr(error))
            if not request["edited"] or isinstance(error, GraphBubbleUp):
                raise
            return _from_gate(request, call)  # By itself, the error would read as one about the original.
        finally:
            _permitted.reset(token)
        if request is None:  # The arguments did not fit the schema.
            return reply
        ok = getattr(reply, "status", None) != "error"
        request = self._report(request, claim, ok, getattr(reply, "content", repr(reply)))
        if request["status"] == "unverified":
            return _from_gate(request, call)
        return _told(reply, call, request["cause"]["message"]) if request["edited"] else reply

    def invoke(self, graph, input, config=None):
        """Like `graph.invoke`, for a state with `messages`. With a checkpointer, an input of None resumes a thread."""
        thread = (config or {}).get("configurable", {}).get("thread_id")
        run = str(os.environ.get("HOLDPOINT_RUN") or thread or uuid.uuid4())
        if dataclasses.is_dataclass(input):  # A Command is one too.
            given = {field.name: getattr(input, field.name) for field in dataclasses.fields(input)}
        else:
            given = dict(input or {})
        messages = given.pop("messages", [])
        messages = convert_to_messages(messages if isinstance(messages, list) else [messages])
        given["messages"] = [said.text for said in messages if said.type == "human"]
        self._obey("PUT", run, "", {} if input is None else {"input": given})
        if results := [said.text for said in messages if said.type == "tool"]:
            self.step(run, id=str(uuid.uuid4()), kind="tool", name="earlier results", content=results)
        finish = f"/runs/{quote(run, safe='')}/finish"
        token = _permitted.set(False)  # The leave of a tool that this graph runs in does not pass on to its nodes.
        try:
            state = graph.invoke(
                input,
                merge_configs(config, {"callbacks": [_Watcher(self, run)], "configurable": {"holdpoint_run": run}}),
            )
        except BaseException as error:  # Ctrl-C ends the run too.
            if getattr(error, "code", None) != "unavailable":
                self._ask("POST", finish, {"error": repr(error)})
            raise
        finally:
            _permitted.reset(token)
        if "__interrupt__" in state or (graph.checkpointer and graph.get_state(config).next):
            return state
        ending = self._ask("POST", finish, {"output": _structured(state["messages"][-1].text)})
        if ending["status"] in ("failed", "invalid_output"):
            raise GateError(ending["status"], f"The output was not accepted: {'; '.join(ending['problems'])}")
        return state
