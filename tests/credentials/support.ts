import { createHash, generateKeyPairSync } from "node:crypto";
import { seal } from "@/lib/model/chain";
import { appendAudit } from "@/lib/records/audit/append-audit";

/** Letters and digits that depend on the seed alone. Every token here is made up, and assembled when the test runs. */
export function characters(seed, length) {
  const bytes = createHash("shake256", { outputLength: 2 * length + 16 }).update(seed);
  return bytes.digest("base64").replace(/\W/g, "").slice(0, length);
}

const made = (prefix, length) => prefix + characters(prefix, length);

export const GITHUB = made(["ghp", ""].join("_"), 36);
export const STRIPE = made(["sk", "live", ""].join("_"), 24);
export const OPAQUE = characters("opaque", 32);
export const PASSWORD = ["Tr0ub4", "dor!3"].join("");
export const AWS_SECRET = `${characters("aws", 20)}/${characters("secret", 19)}`;

export const TOKENS = [
  GITHUB,
  STRIPE,
  made(["github", "pat", ""].join("_"), 82),
  made(["glpat", ""].join("-"), 20),
  made(["sk", "ant", "api03", ""].join("-"), 95),
  made(["sk", "proj", ""].join("-"), 120),
  made(["xoxb", "1234567890", "1234567890123", ""].join("-"), 24),
  made(["AK", "IA"].join(""), 16).toUpperCase(),
  made(["AI", "za"].join(""), 35),
  made(["npm", ""].join("_"), 36),
  made(["hf", ""].join("_"), 34),
  [{ alg: "HS256" }, { sub: "1234567890" }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .concat(characters("jwt", 43))
    .join("."),
];

export const privateKey = () =>
  generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem" });

export const ENV_SECRETS = [PASSWORD, OPAQUE, STRIPE, AWS_SECRET, "hunter2", "correcthorse"];
export const ENV_FILE = `# Settings
PORT=3000
DB_PASSWORD=${PASSWORD}
export SERVICE_API_KEY="${OPAQUE}"
PAYMENTS='${STRIPE}' # live
AWS_SECRET_ACCESS_KEY = ${AWS_SECRET}
DATABASE_URL=postgres://app:hunter2@db.example.com:5432/shop
SMTP_PASS=correcthorse
`;

export const CURL = `curl -H "Authorization: Bearer ${OPAQUE}" https://api.example.com/v1/refunds -d amount=500`;

export const MASKS = /\[masked [A-Za-z ]+ #[\da-f]{6}\]/g;

/** Those of the secrets of which the text has 12 characters in a row, or all if they are fewer. */
export function leaked(text, secrets) {
  return secrets.filter((secret) =>
    Array.from({ length: Math.max(1, secret.length - 11) }).some((_, at) => text.includes(secret.slice(at, at + 12))),
  );
}

/** Stores a content as older versions did, with whatever it holds. */
export function storeAsBefore(gate, entry, contents) {
  const sealed = Object.entries(contents).map(([name, value]) => [
    name,
    seal(JSON.stringify(value), crypto.randomUUID()),
  ]);
  return gate.store.write(async (tx) => {
    appendAudit(tx, { actor: { kind: "system" }, at: gate.now(), ...entry, contents: Object.fromEntries(sealed) });
  });
}
