import { looksRandom } from "./random";
import { CUT, findAll, type Span } from "./span";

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
const URL_PASSWORD = new RegExp(
  String.raw`(?:[\w+=.~!%^*:-]|\$(?![({]|[A-Z_]{3})){1,256}(?:@[\w+=~!%^*-]{1,256})?(?=@[\w[])|(?=\d*[A-Za-z])[\w+=%-]{8,256}${CUT}`,
  "y",
);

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
  /:\/\/|\.\.\/|\/\.\.|@[\w-]+\.[A-Za-z]/, // a URL, a relative path or an e-mail address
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

/** The start of a line that continues no other, with any indentation, line number, dash or quote. */
const LINE_START = /(?:^|[:,[]\\*"|(?<!\\)(?:\n|\\n|\\\\n|\\{4}n))(?:[ \t\d→|+"'-]|\\+[t"]){0,60}$/;
/** What follows a quoted value in a list of settings. */
const END_OF_ITEM = new RegExp(`${QUOTE} ?[,})]`, "y");

interface Assignment {
  name: string;
  nameStart: number;
  separator: string;
  isQuoted: boolean;
  value: string;
  end: number;
}

/** For a value that does not look random, and so could be any word. */
function isChosenSecret(text: string, kind: "password" | "secret", assignment: Assignment): boolean {
  const { name, nameStart, separator, isQuoted, value, end } = assignment;
  // After a space, a shell would take it for a word of its own, which may be a command or its target.
  if (separator.includes(" ") && !(isQuoted && read(END_OF_ITEM, text, end))) {
    const before = text.slice(Math.max(0, nameStart - 80), nameStart);
    if (separator === " " || !LINE_START.test(before)) return false;
  }
  const isVariable = separator === "=" && name === name.toUpperCase();
  const isMixed = /[A-Za-z]/.test(value) && /[\d!#%^*@]/.test(value) && value.length >= 6;
  if (kind === "password") return isVariable || isMixed || (isQuoted && text[end] !== " ");
  return value.length >= 8 && (isMixed || (isVariable && SECRET_NAME.test(name.toLowerCase())));
}

/** As in `API_KEY=…`, `"password": "…"` and `--token …`. */
export function* findNamedValues(text: string): Generator<Span> {
  let usedVariables: Set<string | undefined> | undefined;
  let end = 0;
  for (const { 0: ending, 1: closing = "", 2: separator = "", 3: opening = "", index } of findAll(NAME, text)) {
    // In JSON, what follows a quoted name without a quote of its own is a number or a structure.
    if (index < end || (closing !== "" && opening === "")) continue;
    const nameEnd = index + ending.length;
    const name = nameBefore(text, nameEnd);
    // `NAME= word` empties the variable and runs the word.
    if (separator.startsWith("= ") || (separator === " " && !name.startsWith("--"))) continue;
    const kind = kindOf(name);
    if (!kind) continue;
    const start = nameEnd + closing.length + separator.length + opening.length;
    const value = read(VALUE, text, start);
    end = start + value.length;
    if (value.length < 4 || text[end] === "(" || isSomethingElse(value)) continue;
    if (!looksRandom(value)) {
      const assignment = { name, nameStart: nameEnd - name.length, separator, isQuoted: opening !== "", value, end };
      if (!isChosenSecret(text, kind, assignment)) continue;
      usedVariables ??= new Set(Array.from(text.matchAll(USED_VARIABLE), (match) => match[1]));
      if (usedVariables.has(name)) continue;
    }
    yield { start, end, kind };
  }
}

/** As in `Authorization: Bearer …`, `postgres://app:…@db` and `curl -u app:…`. */
export function* findLogins(text: string): Generator<Span> {
  let end = 0;
  for (const { 0: before, index } of findAll(AUTHORIZATION, text)) {
    if (index < end) continue;
    const start = index + before.length;
    const value = read(VALUE, text, start);
    end = start + value.length;
    const isQuoted = /["']/.test(text[index - 1] ?? "") && /^\\*["']/.test(text.slice(end, end + 16));
    const isToken = looksRandom(value) || (isQuoted && value.length >= 8 && /[\d=]/.test(value));
    if (isToken && !isSomethingElse(value)) yield { start, end, kind: "token" };
  }
  end = 0;
  for (const { 0: before, index } of findAll(USER, text)) {
    const isUrl = before.startsWith(":");
    // Other commands have `-u` too, for a user and a group.
    if (index < end || !(isUrl || text.slice(Math.max(0, index - 500), index).includes("curl"))) continue;
    const start = index + before.length;
    const value = read(isUrl ? URL_PASSWORD : VALUE, text, start);
    end = start + value.length;
    const isPassword = isUrl ? /^[^$*]/.test(value) : value.length >= 4 && !isSomethingElse(value);
    if (isPassword) yield { start, end, kind: "password" };
  }
}
