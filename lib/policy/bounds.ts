import { celText, MAX_ITEMS, type Sample } from "./samples";
import { anyOf, wordsOf } from "./traits";

/** A condition that every approved value of one field meets, and that as little else does as is of use. */
export interface Bound {
  condition: string;
  /** It takes any id or any text. */
  isOpen?: boolean;
  /** It spells out something that may be about a person. */
  isPersonal?: boolean;
}

/** Addresses at more domains or hosts than this have nothing in common. */
const MAX_HOSTS = 3;

const IDENTIFIER = /(^| )(id|uuid|guid|number|no|nr|key|ref|reference)s? ?$/;
/** Fields that say who gets something, whatever their values look like. */
const RECIPIENT = anyOf("account iban payee beneficiary wallet card phone mobile destination assignee grantee");
const PERSONAL_FIELD =
  anyOf(`name firstname lastname surname username user customer patient employee person owner author
  assignee to cc bcc recipient receiver payee email mail phone mobile address street account iban card birth dob ssn`);
/** A first and a last name, or a home folder. */
const PERSONAL_TEXT = /'[A-Z]\S+ [A-Z]\S+'|\/(home|Users)\/[^/']/;
/** A host, or the first folder of a path that has a name: `/`, `~/` and `./` hold everything. */
const TOP_FOLDER = /^(https?:\/\/|[~./]*\/)?[^/]*\w[^/]*\//;
/** Anyone can have an address there. */
const PUBLIC_MAIL =
  /^(gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|aol|icloud|me|gmx|web|t-online|mail|proton|protonmail|pm|fastmail|zoho|yandex|qq|163)\.[a-z]{2,3}(\.[a-z]{2})?$/i;

const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];
const either = (conditions: string[]): string =>
  conditions.length > 1 ? `(${conditions.join(" || ")})` : conditions.join("");

function mayBePersonal(samples: Sample[]): boolean {
  return samples.some(
    ({ kind, literal, items = [] }) =>
      kind === "email" || kind === "address" || PERSONAL_TEXT.test(literal ?? "") || mayBePersonal(items),
  );
}

/** Only the very values that were approved. */
function listValues(field: string, name: string, samples: Sample[]): Bound | undefined {
  const literals = unique(samples.map(({ literal }) => literal)).sort();
  if (literals.includes(null) || literals.length > MAX_ITEMS) return undefined;
  const isNamedSo = PERSONAL_FIELD.test(name) && literals.some((literal) => /['\d]/.test(literal ?? ""));
  // `in` fails at the first list whose items are of another type, where `||` goes on.
  const comparesEach = literals.length === 1 || samples.some(({ kind }) => kind === "list" || kind === "other");
  return {
    condition: comparesEach
      ? either(literals.map((literal) => `${field} == ${literal}`))
      : `${field} in [${literals.join(", ")}]`,
    isPersonal: isNamedSo || mayBePersonal(samples),
  };
}

function boundRange(number: string, samples: Sample[]): Bound | undefined {
  const values = samples.map(({ part }) => Number(part));
  if (values.some(Number.isNaN)) return undefined;
  return { condition: `${number} >= ${Math.min(...values)} && ${number} <= ${Math.max(...values)}` };
}

function boundDomains(field: string, samples: Sample[]): Bound | undefined {
  const domains = unique(samples.map(({ part = "" }) => part)).sort();
  if (domains.length > MAX_HOSTS || domains.some((domain) => PUBLIC_MAIL.test(domain))) return undefined;
  // `endsWith` would also pass a list of addresses whose last one fits.
  return { condition: `${field}.matches('^[A-Za-z0-9_.+-]+@(${domains.join("|").replaceAll(".", "[.]")})$')` };
}

function commonFolder(folders: string[]): string {
  let [common = ""] = folders;
  while (!folders.every((folder) => folder.startsWith(common))) common = common.replace(/[^/]*\/$/, "");
  return common;
}

/** What lies directly in a folder such as `/` or `~/`, and not in the folders below it. */
function boundFilesIn(field: string, folder: string): Bound {
  return { condition: `${field}.matches('^${folder.replaceAll(".", "[.]")}[A-Za-z0-9_][A-Za-z0-9_ .~-]*$')` };
}

/** URLs or paths under the folders that the approved ones were in. */
function boundFolders(field: string, samples: Sample[]): Bound | undefined {
  const all = unique(samples.map(({ part = "" }) => part));
  const roots = unique(all.map((folder) => TOP_FOLDER.exec(folder)?.[0] ?? "")).sort();
  if (roots.length > MAX_HOSTS) return undefined;
  if (roots.includes("")) return all.length === 1 ? boundFilesIn(field, String(all[0])) : undefined;
  const folders = roots.map((root) => celText(commonFolder(all.filter((folder) => folder.startsWith(root)))));
  const inside = either(folders.map((folder) => `${field}.startsWith(${folder})`));
  return {
    condition: `${inside} && !${field}.matches('(?i)[.][.]|%2e')`,
    isPersonal: PERSONAL_TEXT.test(folders.join()),
  };
}

function boundList(field: string, name: string, samples: Sample[]): Bound | undefined {
  const lists = samples.map(({ items = [] }) => items);
  const sizes = lists.map(({ length }) => length);
  const items = boundValues("item", name, lists.flat());
  const size = `size(${field}) >= ${Math.min(...sizes)} && size(${field}) <= ${Math.max(...sizes)}`;
  return (
    items && { ...items, condition: `type(${field}) == list && ${size} && ${field}.all(item, ${items.condition})` }
  );
}

/** What values of this kind have in common; undefined if nothing but the values themselves can be allowed. */
function generalize(field: string, name: string, samples: Sample[]): Bound | undefined {
  const areAll = (...kinds: Sample["kind"][]): boolean => samples.every(({ kind }) => kinds.includes(kind));
  if (areAll("list")) return boundList(field, name, samples);
  if (areAll("email")) return boundDomains(field, samples);
  if (RECIPIENT.test(name)) return undefined;
  if (areAll("url") || areAll("path")) return boundFolders(field, samples);
  const isId = IDENTIFIER.test(name);
  if (areAll("number")) {
    const isOpen = isId && samples.every(({ part }) => !part?.startsWith("-"));
    return isOpen ? { condition: `${field} >= 0`, isOpen } : boundRange(field, samples);
  }
  if (!isId && areAll("decimal")) return boundRange(`double(${field})`, samples);
  if (!isId && areAll("decimal", "quantity")) return undefined;
  if (samples.every(({ kind, literal }) => kind === "word" || kind === "decimal" || /^'\d\w+'$/.test(literal ?? "")))
    return { condition: `${field}.matches('^[A-Za-z0-9_.-]+$')`, isOpen: true };
  if (areAll("word", "decimal", "quantity", "path", "text"))
    return { condition: `type(${field}) == string`, isOpen: true };
  return undefined;
}

function boundValues(field: string, name: string, samples: Sample[]): Bound | undefined {
  const listed = listValues(field, name, samples);
  // Values that come back again and again are a choice among few, and say nothing about the others.
  const distinct = unique(samples.map(({ literal }) => literal)).length;
  if (listed && (distinct === 1 || distinct <= samples.length / 2)) return listed;
  const given = samples.filter(({ kind }) => kind !== "null");
  if (given.length === samples.length) return generalize(field, name, samples) ?? listed;
  const bound = boundValues(field, name, given);
  return bound && { ...bound, condition: either([`${field} == null`, bound.condition]) };
}

/** The bound for one key of `payload` or `context`. `isOptional` says that some approved requests lacked the key. */
export function boundField(root: string, key: string, samples: Sample[], isOptional: boolean): Bound | undefined {
  const isPlain = /^(?!(in|true|false|null)$)[A-Za-z_]\w*$/.test(key);
  const bound = boundValues(isPlain ? `${root}.${key}` : `${root}[${celText(key)}]`, wordsOf(key), samples);
  if (!bound || !isOptional) return bound;
  const absent = isPlain ? `!has(${root}.${key})` : `!(${celText(key)} in ${root})`;
  return { ...bound, condition: either([absent, bound.condition]) };
}
