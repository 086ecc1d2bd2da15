import { type ExactObject, stringifyExact } from "@/lib/model/json";
import type { HttpCall, HttpConnector } from "@/lib/model/types/call";
import { callCredentialMasks, maskHeader, maskQuery } from "./credentials";
import { encodeForm } from "./form";
import { Invalid } from "./invalid";
import {
  type CallTemplate,
  fillParameters,
  fillPath,
  MAX_URL_LENGTH,
  parameterNames,
  refuseOverride,
  type TemplateValues,
  URL_TOO_LONG,
} from "./template";

const CONTENT_TYPES = { json: "application/json", form: "application/x-www-form-urlencoded" };
const FORM_BODY = { repeatLists: false, maxLength: 16 * 1024 * 1024, tooLong: "makes the form larger than 16 MiB" };

/** An action's call: the fields that the template does not use become the body or the query. Throws `Invalid`. */
export function renderHttp(connector: HttpConnector, template: CallTemplate, payload: ExactObject): HttpCall {
  const rest = new Map(payload);
  for (const [, name] of template.fields) rest.delete(name as string);
  return render(connector, template, { payload }, rest);
}

/** A call that reads an effect back: it sends only what the template names. Throws `Invalid`. */
export function renderLookup(connector: HttpConnector, template: CallTemplate, values: TemplateValues): HttpCall {
  return render(connector, template, values, new Map());
}

function render(connector: HttpConnector, template: CallTemplate, values: TemplateValues, rest: ExactObject): HttpCall {
  const { method } = template;
  const path = fillPath(template, values);
  const credentials = maskQuery(connector);
  let parameters = fillParameters(template, values, credentials);
  if (connector.callCredentials) {
    const masks = new Map(callCredentialMasks(connector));
    parameters = parameters.map((parameter) => masks.get(parameter) ?? parameter);
  }
  if (parameters.length + credentials.length > 0) {
    // A body's fields count too: many frameworks merge them with the query's.
    const fixed = parameterNames([...parameters, ...credentials]);
    for (const name of rest.keys()) refuseOverride(fixed, name, ["payload", name]);
  }

  let body: string | null = null;
  if (method === "GET" || method === "DELETE") {
    const repeatLists = connector.encoding === "json";
    const query = encodeForm(rest, { repeatLists, maxLength: MAX_URL_LENGTH, tooLong: URL_TOO_LONG });
    if (query !== "") parameters.push(query);
  } else {
    body = connector.encoding === "json" ? stringifyExact(rest) : encodeForm(rest, FORM_BODY);
  }
  // They come last, which is where the transport fills them in.
  parameters.push(...credentials);

  const root = path === "" && /^https?:\/\/[^/]*$/.test(connector.baseUrl) ? "/" : "";
  const url = `${connector.baseUrl}${root}${path}${parameters.length > 0 ? "?" : ""}${parameters.join("&")}`;
  if (url.length > MAX_URL_LENGTH) throw new Invalid(URL_TOO_LONG, ["payload"]);
  return {
    type: "http",
    connector: connector.name,
    method,
    url,
    headers: shownHeaders(connector, body !== null),
    body,
  };
}

function shownHeaders(connector: HttpConnector, hasBody: boolean): Record<string, string> {
  const headers: Record<string, string> = {};
  let needsType = hasBody;
  for (const [name, value] of Object.entries(connector.headers)) {
    headers[name] = maskHeader(name, value);
    if (name.toLowerCase() === "content-type") needsType = false;
  }
  if (needsType) headers["content-type"] = CONTENT_TYPES[connector.encoding];
  return headers;
}
