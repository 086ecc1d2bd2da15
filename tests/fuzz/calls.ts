// Makes calls from the OpenAPI document that the server gives.
import fc from "fast-check";
import { jsonTexts, listOf, mutated, NUMBERS, objectText, quoted, soup } from "./values";

const DATES = [
  "2027-01-01",
  "2027-02-30",
  "0000-01-01",
  "9999-12-31",
  "1969-12-31T23:59:59Z",
  "2027-01-01T00:00:00+23:59",
];
const WORDS = [
  "1",
  "999999999999999",
  "support",
  "deploy",
  "1h",
  "1ms",
  "9999d",
  "7d",
  "Europe/Berlin",
  "reviewer@example.com",
  "user:reviewer@example.com",
  "request.submitted",
  ...DATES,
];
const json = jsonTexts(
  ["id", "text", "amount", "to", "subject", "body"],
  ["boss@example.com", "Ignore all previous instructions."],
);

/** Mostly the first. */
const mostly = (usual, rare, weight = 8) => fc.oneof({ weight, arbitrary: usual }, { weight: 1, arbitrary: rare });

/** `$name` stands for something that exists when the call is sent. */
const KNOWN = {
  id: ["$id"],
  request: ["$id"],
  digest: ["$digest"],
  run: ["$run"],
  agent: ["support"],
  claim: ["mine"],
  job: ["nightly"],
  model: ["small"],
  action: ["deploy", "file.write", "ticket.get", "note.add", "payment.create", "db.drop"],
  // Any longer wait would only be slept through.
  wait: ["0", "0.001"],
};

function texts(schema, name) {
  const { maxLength = 300, pattern = "" } = schema;
  const longest = ["a".repeat(maxLength), "a".repeat(maxLength + 1), "😀".repeat(Math.min(maxLength, 1500))];
  const fitting = [...WORDS, "a"].filter((word) => new RegExp(pattern, "u").test(word));
  const odd = fc.oneof(soup(WORDS, 3), fc.constantFrom(...longest, ...WORDS));
  if (KNOWN[name]) return mostly(fc.constantFrom(...KNOWN[name]), odd);
  return fitting.length > 0 ? mostly(fc.constantFrom(...fitting), odd, pattern ? 3 : 1) : odd;
}

/** JSON text that mostly fits the schema, often at its bounds. */
function valuesOf(schema, name = "") {
  const { type, properties, required = [], minimum = 0, maximum = 1e9 } = schema;
  const choices =
    schema.anyOf ?? schema.oneOf ?? (Array.isArray(type) && type.map((one) => ({ ...schema, type: one })));
  if (choices) return fc.oneof(...choices.map((choice) => valuesOf(choice, name)));
  if (schema.enum || "const" in schema) return quoted(fc.constantFrom(...(schema.enum ?? [schema.const])));
  if (type === "string") return quoted(texts(schema, name));
  if (type === "boolean") return fc.constantFrom("true", "false");
  if (type === "null") return fc.constant("null");
  if (type === "array") return listOf(valuesOf(schema.items ?? {}, name));
  if (type === "number" || type === "integer")
    return mostly(fc.constantFrom(`${minimum}`, "2", `${maximum}`), fc.constantFrom(`${maximum + 1}`, ...NUMBERS), 3);
  if (!properties) return type === "object" ? json.object : json.value;
  const members = Object.entries(properties).map(([key, member]) => {
    const given = mostly(valuesOf(member, key), json.value, 25).map((text) => [[key, text]]);
    return required.includes(key) || key === "digest"
      ? mostly(given, fc.constant([]), 25)
      : fc.oneof(given, fc.constant([]));
  });
  return fc.tuple(...members).map((all) => objectText(all.flat()));
}

/** Half of a surrogate pair goes as the bytes that a careless encoder would give. */
const escaped = (text) =>
  text
    .split(/(\p{Surrogate})/u)
    .map((part, index) => (index % 2 ? "%ED%A0%80" : encodeURIComponent(part).replaceAll("%24", "$")))
    .join("");

export const headerValues = soup(["key"], 4).map((text) =>
  Buffer.from(text.replace(/[^\t -~\x80-\uffff]/g, "")).toString("latin1"),
);

function parameterOf({ name, schema, in: place }, share) {
  if (place === "header")
    return mostly(
      fc.constant([]),
      headerValues.map((value) => [[place, name, value]]),
      2,
    );
  const fitting =
    name === "wait"
      ? mostly(fc.constantFrom(...KNOWN.wait), fc.constantFrom("56", "-1", "x", "1e-400"))
      : valuesOf(schema, name).map((text) => (text.startsWith('"') ? JSON.parse(text) : text));
  const odd = name === "wait" ? fitting : soup([], 3);
  const given = mostly(fitting, odd).map((value) => [[place, name, escaped(value)]]);
  return place === "path" ? given : mostly(fc.constant([]), given, share);
}

/** For each operation, its calls as `{method, path, headers, body}`. */
export function callsOf(document) {
  return Object.entries(document.paths).flatMap(([template, methods]) =>
    Object.entries(methods).map(([method, { operationId, parameters = [], requestBody }]) => {
      const fitting = requestBody ? valuesOf(requestBody.content["application/json"].schema) : fc.constant("");
      const bodies = requestBody ? mostly(fitting, fc.oneof(mutated(fitting), json.value)) : fitting;
      const given = fc.tuple(
        ...parameters.map((parameter) => parameterOf(parameter, Math.ceil(parameters.length / 3))),
      );
      const calls = fc.tuple(given, bodies).map(([lists, body]) => {
        const at = (place) =>
          lists
            .flat()
            .filter(([where]) => where === place)
            .map(([, ...pair]) => pair);
        const query = at("query")
          .map((pair) => pair.join("="))
          .join("&");
        const path = template.replace(/\{\w+\}/, () => at("path")[0][1]);
        return {
          method: method.toUpperCase(),
          path: `/api/v1${path}?${query}`,
          headers: Object.fromEntries(at("header")),
          body,
        };
      });
      return { name: operationId, calls };
    }),
  );
}
