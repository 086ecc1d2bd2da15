import * as z from "zod";
import { ANSWERS } from "./answers";
import { REVEALED_ANSWER } from "./credential-routes";
import { API_ROOT, type Route, waitQuery } from "./route";
import { ROUTES } from "./routes";

function schemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return rest;
}

const reference = (name: keyof typeof ANSWERS): object => ({ $ref: `#/components/schemas/${name}` });
const json = (schema: object): object => ({ "application/json": { schema } });
const pageOf = (items: object, more = {}): object =>
  json({
    type: "object",
    required: ["items", "next"],
    properties: { items: { type: "array", items }, next: { type: ["string", "null"] }, ...more },
  });

const CONTENT: Record<Route["answers"], object> = {
  request: json(reference("Request")),
  requests: pageOf(reference("Request")),
  entries: pageOf(reference("Entry"), {
    unsearched: { type: "integer", description: "With q: how many of the newest entries the search index lacks." },
    payloadStarts: {
      type: "object",
      additionalProperties: { type: "string" },
      description: "With q: each payload's start, by request.",
    },
    earlierPayloadStarts: {
      type: "object",
      additionalProperties: { type: "string" },
      description: "With q, by seq: the start of the payload as it was at an entry that came before an edit.",
    },
    matches: {
      type: "object",
      additionalProperties: schemaOf(
        z.object({ content: z.string(), before: z.string(), match: z.string(), after: z.string() }),
      ),
      description: "With q, by seq: the content in which an entry has the words, and an excerpt of it.",
    },
  }),
  erasure: json(reference("Erasure")),
  runErasure: json(reference("RunErasure")),
  erasurePreview: json(reference("ErasurePreview")),
  searchErasure: json(reference("SearchErasure")),
  revealed: json(schemaOf(REVEALED_ANSWER)),
  decisions: json(reference("Decisions")),
  progress: json(reference("Progress")),
  finished: json(reference("Finished")),
  run: json(reference("Run")),
  runs: pageOf(reference("RunSummary")),
  summary: json(reference("RunSummary")),
  grant: json(reference("Grant")),
  grants: pageOf(reference("Grant")),
  jobs: json(reference("Jobs")),
  usage: json(reference("Usage")),
  csv: { "text/csv": { schema: { type: "string" } } },
  findings: json(reference("Findings")),
  export: { "application/x-ndjson": { schema: { type: "string" } }, "text/csv": { schema: { type: "string" } } },
};

const PROBLEM = {
  description: "An RFC 9457 problem.",
  content: { "application/problem+json": { schema: reference("Problem") } },
};

function operationOf(route: Route): object {
  const content = CONTENT[route.answers];
  const query = Object.entries(schemaOf(route.query ?? waitQuery).properties ?? {});
  return {
    operationId: route.name,
    summary: route.summary,
    parameters: [
      ...[...route.path.matchAll(/:(\w+)/g)].map(([, name]) => ({
        name,
        in: "path",
        required: true,
        schema: { type: "string" },
      })),
      ...(route.submits ? [{ name: "Idempotency-Key", in: "header", schema: { type: "string", maxLength: 255 } }] : []),
      ...query.map(([name, schema]) => ({ name, in: "query", schema })),
    ],
    requestBody: route.body && { required: true, content: json(schemaOf(route.body)) },
    responses: {
      200: { description: route.submits ? "An earlier request: replayed by its key, or joined." : "Done.", content },
      201: route.submits && { description: "Recorded, whatever the verdict.", content },
      default: PROBLEM,
    },
  };
}

/** Made from the routes and the schemas that validate their input. */
export function openApiDocument(publicUrl: string): object {
  const healthy = { description: "It can read and write.", content: json({ type: "object" }) };
  const described = { description: "This document.", content: json({ type: "object" }) };
  const paths: Record<string, Record<string, object>> = {
    "/health": { get: { operationId: "checkHealth", security: [], responses: { 200: healthy, default: PROBLEM } } },
    "/policy.schema.json": {
      get: {
        operationId: "describePolicy",
        security: [],
        responses: { 200: { ...described, description: "The policy's JSON Schema." } },
      },
    },
    "/openapi.json": { get: { operationId: "describeApi", security: [], responses: { 200: described } } },
  };
  for (const route of ROUTES) {
    const path = route.path.replace(/:(\w+)/, "{$1}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Holdpoint", version: "1" },
    servers: [{ url: publicUrl + API_ROOT }],
    security: [{ bearer: [] }],
    paths,
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer", description: "An agent's key or a person's token." },
      },
      schemas: Object.fromEntries(Object.entries(ANSWERS).map(([name, schema]) => [name, schemaOf(schema)])),
    },
  };
}
