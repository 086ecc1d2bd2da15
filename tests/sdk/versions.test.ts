import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import core from "@langchain/core/package.json" with { type: "json" };
import langgraph from "@langchain/langgraph/package.json" with { type: "json" };
import ai from "ai/package.json" with { type: "json" };
import langchain from "langchain/package.json" with { type: "json" };
import { expect, onTestFinished, test } from "vitest";
import { withHoldpoint } from "@/sdk/src/ai";
import { Holdpoint } from "@/sdk/src/index";
import { holdpointMiddleware } from "@/sdk/src/langchain";
import { guardGraph } from "@/sdk/src/langgraph";
import { guardAgent } from "@/sdk/src/openai-agents";
import { buildGraph, langchainModel } from "./agents";

// Nothing is sent: an adapter checks its library when it is made.
const options = { holdpoint: new Holdpoint({ url: "http://127.0.0.1:1", key: "unused" }) };
const onGraph = () => guardGraph(buildGraph(langchainModel([]), []), options);

test("F2: every peer is optional and admits any version", () => {
  const { peerDependencies, peerDependenciesMeta } = JSON.parse(readFileSync("sdk/package.json", "utf8"));
  expect(new Set(Object.values(peerDependencies))).toEqual(new Set(["*"]));
  for (const name of Object.keys(peerDependencies)) expect(peerDependenciesMeta[name]).toEqual({ optional: true });
});

test.each([
  ["ai", ai, () => withHoldpoint(options), ["5.0.9", "7.1.21"], "6.3.0"],
  ["langchain", langchain, () => holdpointMiddleware(options), ["1.5.9", "2.0.0-rc.1"], "1.10.0"],
  ["@langchain/core", core, () => holdpointMiddleware(options), ["0.3.80", "2.0.0"], "1.10.0"],
  ["@langchain/langgraph", langgraph, onGraph, ["1.6.0", "2.0.0"], "1.10.0"],
])("F2: an adapter refuses a version of %s that it cannot guard", (name, manifest, make, refused, accepted) => {
  const { version } = manifest;
  onTestFinished(() => void Object.assign(manifest, { version }));
  for (const other of refused) {
    manifest.version = other;
    expect(make).toThrow(`Holdpoint cannot guard an agent on ${name} ${other}. This adapter needs ${name}@^`);
  }
  manifest.version = accepted;
  expect(make).not.toThrow();
});

test("F2: an OpenAI agent from another copy of the library is refused", () => {
  const listeners = process.listeners("unhandledRejection");
  const { Agent } = createRequire(import.meta.url)("@openai/agents-core");
  for (const added of process.listeners("unhandledRejection"))
    if (!listeners.includes(added)) process.off("unhandledRejection", added);
  expect(() => guardAgent(new Agent({ name: "a" }), options)).toThrow("another copy of @openai/agents-core");
});
