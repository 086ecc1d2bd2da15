import type { Span } from "./span";

const QUOTE = String.raw`\\{0,15}["']`;

/** The end of a name that may be a credential's, and what leads from there to its value. */
const NAME = new RegExp(
  `(?:pass(?:wor[dt]|wd|phrase)?|pwd|secret|token|key(?:_base)?|auth|credentials?)(?=(${QUOTE})?( {0,30}(?:=>|:=|[=:]) {0,30}| )(${QUOTE})?)`,
  "gi",
);
const AUTHORIZATION = new RegExp(
  `authorization(?:${QUOTE} ?[:=] ?${QUOTE}| ?[:=] ?(?:${QUOTE})?)(?:(?:basic|bearer|token|bot|apikey|key) )?|bearer `,
  "gi",
);
/** The user's name in a URL, and in curl's `--user`. */
const USER = new RegExp(String.raw`://[\w.%+-]{0,100}:|(?: -u ?| --user[ =])(?:${QUOTE})?[\w.%+@-]{1,100}:`, "g");

/**
 * A value has no character by which a shell ends a word, starts a command or expands a variable with a usual name,
 * and none that parts the items of a list or ends a JSON string.
 */
const VALUE = /(?:[\w+/=.~!#%^*@?:-]|[\u00c0-\u00ff]|\$(?![({]|[A-Z_]{3})){1,4096}/y;
/** In a URL it also has none that would end the host's part, and no host of its own. */
const URL_PASSWORD = /(?:[\w+=.~!%^*:-]|\$(?![({]|[A-Z_]{3})){1,256}(?:@[\w+=~!%^*-]{1,256})?(?=@[\w[])/y;

const PASSWORD_NAME = /(?:passwor[dt]|passwd|passphrase|(?:^|_)pass|_pwd)$/;
const SECRET_NAME =
  /(?:secret|token|credentials?|_auth|key_base|(?:api|access|secret|private|auth|signing|encryption|master|account|license|app|client|service|role|subscription)_?key)$/;
/** Names that only sound like a credential's. */
const PUBLIC_NAME =
  /(?:^|_)(?:page|next|continuation|pagination|cursor|sync|idempotency|cancel|cancellation|public|publishable|cache|primary|foreign|sort|partition)_?(?:token|key)$/;

/** What a reviewer must see, whatever it is called, and what only stands for a credential. */
const NO_CREDENTIAL = [
  /^[+-]?[\d.:-]+[A-Za-z]{0,3}$/, // a number, an amount, a date or an IP address
  /^(?:[~.]{0,2}\/(?![A-Za-z\d+/]{30,}=*$)|[$%*=:-])/, // a path, a variable, an option, or what follows a key in JSON
  /:\/\/|@[\w-]+\.[A-Za-z]/, // a URL or an e-mail address
  /^[\w/@:-]+(?:\.[\w/-]+)*\.[A-Za-z_]{2,19}(?:[:/?#].*)?\.?$/, // a host, a file or a property in code
  /^[A-Z]{2}\d\d[A-Z\d]{11,30}$|^0x[\da-fA-F]{40}$/, // an IBAN or a wallet
  /^(?:true|false|null|none|undefined|string|required|x+|your[\w-]*)$/i,
];

/** A variable that is used as a word of a command, where its value could be the command or its target. */
const USED_VARIABLE = /(?:[\s;|&(`]|\\[nt])(?<!(?:bearer|token|:) )(?:\\{0,15}")?\$\{?(\w{1,64})/gi;

function read(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? "";
}

function isSomethingElse(value: string): boolean {
  const start = value.slice(0, 200);
  return NO_CREDENTIAL.some((pattern) => pattern.test(start));
}

/** Made by a machine, as far as one can tell: names have words, and few digits among their letters. */
function looksRandom(value: string): boolean {
  const changes = value.slice(0, 200).match(/\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z](?![a-z]{2})/g)?.length ?? 0;
  return value.length >= 16 && changes >= 3;
}

/** The whole name, whose end has been found. */
function nameBefore(text: string, end: number): string {
  let start = end;
  while (start > end - 64 && /[\w-]/.test(text[start - 1] ?? "")) start--;
  return text.slice(text[start - 1] === "\\" ? start + 1 : start, end);
}

function kindOf(name: string): "password" | "secret" | undefined {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replaceAll("-", "_")
    .toLowerCase();
  if (PASSWORD_NAME.test(words)) return "password";
  return !PUBLIC_NAME.test(words) && (SECRET_NAME.test(words) || /^[A-Z\d_]+_KEY$/.test(name)) ? "secret" : undefined;
}

/** As in `API_KEY=…`, `"password": "…"` and `--token …`. */
export function* findNamedValues(text: string): Generator<Span> {
  let usedVariables: Set<string | undefined> | undefined;
  let scanned = 0;
  for (const { 0: ending, 1: closing = "", 2: separator = "", 3: opening = "", index } of text.matchAll(NAME)) {
    if (index < scanned) continue;
    const nameEnd = index + ending.length;
    const name = nameBefore(text, nameEnd);
    const kind = separator === " " && !name.startsWith("--") ? undefined : kindOf(name);
    if (!kind) continue;
    // In JSON, what follows a quoted name without a quote of its own is a number or a structure.
    if (closing !== "" && opening === "") continue;
    const start = nameEnd + closing.length + separator.length + opening.length;
    const value = read(VALUE, text, start);
    scanned = start + value.length;
    if (value.length < 4 || text[scanned] === "(" || isSomethingElse(value)) continue;
    if (!looksRandom(value)) {
      const isVariable = separator === "=" && name === name.toUpperCase();
      const isMixed = /[A-Za-z]/.test(value) && /[\d!#%^*@]/.test(value) && value.length >= 6;
      const isPlausible =
        kind === "password"
          ? isVariable || isMixed || (opening !== "" && text[scanned] !== " ")
          : value.length >= 8 && (isMixed || (isVariable && SECRET_NAME.test(name.toLowerCase())));
      if (!isPlausible) continue;
      usedVariables ??= new Set(Array.from(text.matchAll(USED_VARIABLE), (match) => match[1]));
      if (usedVariables.has(name)) continue;
    }
    yield { start, end: scanned, kind };
  }
}

/** As in `Authorization: Bearer …`, `postgres://app:…@db` and `curl -u app:…`. */
export function* findLogins(text: string): Generator<Span> {
  let scanned = 0;
  for (const { 0: before, index } of text.matchAll(AUTHORIZATION)) {
    if (index < scanned) continue;
    const start = index + before.length;
    const value = read(VALUE, text, start);
    scanned = start + value.length;
    const isToken = looksRandom(value) || (value.length >= 8 && /[\d=]/.test(value));
    if (isToken && !isSomethingElse(value)) yield { start, end: scanned, kind: "token" };
  }
  for (const { 0: before, index } of text.matchAll(USER)) {
    const start = index + before.length;
    const isUrl = before.startsWith(":");
    // Other commands have `-u` too, for a user and a group.
    if (!isUrl && !text.slice(Math.max(0, index - 500), index).includes("curl")) continue;
    const value = read(isUrl ? URL_PASSWORD : VALUE, text, start);
    const isPassword = isUrl ? /^[^$*]/.test(value) : value.length >= 4 && !isSomethingElse(value);
    if (isPassword) yield { start, end: start + value.length, kind: "password" };
  }
}
