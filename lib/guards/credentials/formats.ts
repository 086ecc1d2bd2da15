import { CUT, findAll, type Span, WORD_START } from "./span";

/** Without a run of 20 letters and digits, what follows a short prefix is more likely a name than a key. */
const RANDOM = String.raw`(?=[\w-]{0,200}[A-Za-z\d]{20})[\w-]{20,300}`;

/** The first half of a token. */
const STUMP = String.raw`(?=[\w.-]{0,20}[A-Z\d])[\w.-]{12,80}${CUT}`;

/** Tokens that say what they are: the kind, how one begins, and the rest. Every length is bounded. */
const FORMATS: [kind: string, prefix: string, rest: string][] = [
  ["GitHub token", "gh[pousr]_", String.raw`[A-Za-z\d]{30,255}`],
  ["GitHub token", "github_pat_", RANDOM],
  ["GitLab token", "gl(?:pat|dt|rt|ptt)-", String.raw`(?=[\w-]{0,60}[A-Z\d])[\w-]{20,300}`],
  ["Anthropic key", "sk-ant-", RANDOM],
  ["API key", "sk-", RANDOM],
  ["Stripe key", "[sr]k_(?:live|test)_", String.raw`[A-Za-z\d]{16,255}`],
  ["webhook secret", "whsec_", String.raw`[A-Za-z\d+/]{24,255}={0,2}`],
  ["Slack token", "(?:xox[abeprs]|xapp)-", String.raw`\d[A-Za-z\d-]{20,300}`],
  ["AWS key", "A[KS]IA", String.raw`[A-Z\d]{16}(?![A-Za-z\d])`],
  ["Google key", "AIza", String.raw`[\w-]{35}`],
  ["Google secret", "GOCSPX-", String.raw`[\w-]{28}`],
  ["Google token", String.raw`ya29\.`, String.raw`[\w-]{30,2000}`],
  ["npm token", "npm_", String.raw`[A-Za-z\d]{36}`],
  ["PyPI token", "pypi-AgE", String.raw`[\w-]{50,1000}`],
  ["Hugging Face token", "hf_", String.raw`[A-Za-z\d]{34,40}`],
  ["Groq key", "gsk_", String.raw`[A-Za-z\d]{48,60}`],
  ["SendGrid key", String.raw`SG\.`, String.raw`[\w-]{22}\.[\w-]{43}`],
  ["Shopify token", "shp(?:at|ca|pa|ss)_", String.raw`[a-fA-F\d]{32}`],
  ["Linear key", "lin_api_", String.raw`[A-Za-z\d]{40}`],
  ["Notion token", "ntn_", String.raw`[A-Za-z\d]{40,50}`],
  ["DigitalOcean token", "do[opr]_v1_", String.raw`[a-f\d]{64}`],
  ["Docker token", "dckr_pat_", String.raw`[\w-]{27,40}`],
  ["Vault token", String.raw`hv[sb]\.`, String.raw`[\w-]{24,300}`],
  ["JSON Web Token", "eyJ", String.raw`[\w-]{8,2000}\.eyJ[\w-]{8,16000}\.[\w-]{20,1400}`],
];

/** Secrets that are known by what stands before them, which stays visible: the kind, that text, and the secret. */
const PLACES: [kind: string, before: string, secret: string][] = [
  ["Slack webhook", String.raw`hooks\.slack\.com/services/\w{1,20}/\w{1,20}/`, String.raw`[A-Za-z\d]{20,40}`],
  ["Discord webhook", String.raw`discord(?:app)?\.com/api/webhooks/\d{1,22}/`, String.raw`[\w-]{60,80}`],
  ["Telegram token", String.raw`\d:(?=AA)`, String.raw`[\w-]{35}(?![\w-])`],
  ["ping URL", String.raw`(?:/ping|hc-ping\.com)/`, String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`],
];

/** The look-behind follows the search for a prefix, because a pattern that begins with one is several times slower. */
const PREFIX = new RegExp(FORMATS.map(([, prefix]) => prefix).join("|"), "g");
const TOKEN = new RegExp(
  `${WORD_START}(?:${FORMATS.map(([, prefix, rest]) => `(${prefix}(?:${rest}|${STUMP}))`).join("|")})`,
  "y",
);
const PLACE = new RegExp(
  PLACES.map(([, before, secret]) => String.raw`${before}(${secret}|[\w-]{12,80}${CUT})`).join("|"),
  "g",
);

function spanOf(match: RegExpExecArray, table: string[][]): Span {
  const group = match.findIndex((text, index) => index > 0 && text !== undefined);
  const end = match.index + match[0].length;
  return { start: end - (match[group] as string).length, end, kind: table[group - 1]?.[0] as string };
}

export function* findKnownFormats(text: string): Generator<Span> {
  for (const { index } of findAll(PREFIX, text)) {
    TOKEN.lastIndex = index;
    const match = TOKEN.exec(text);
    if (match) yield spanOf(match, FORMATS);
  }
  for (const match of findAll(PLACE, text)) yield spanOf(match, PLACES);
}
