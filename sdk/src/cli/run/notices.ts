// Recognises a quota notice or an apology that stands in place of a result, in English and German.
// A text is one only if every clause is a notice, an apology, a cause or advice. Any other clause may be a result.

import { type Fault, faultOfMessage } from "./faults";

const MAX_LENGTH = 800;

/** One of the alternatives, as the source of a pattern. In a list of words, `_` stands for a space. */
const oneOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ")})`;

const anyOf = (...sources: string[]): RegExp => new RegExp(sources.join("|"));

/** Only these words may describe the limit: a credit limit or a sales quota is somebody's business, and a result. */
const WHICH_LIMIT = `(?:${oneOf(`
  the your my our its a current hourly daily weekly monthly \\d+[-_]?h(?:our)? session usage rate api token request
  message plan free individual model ai quota extra premium (?:claude|opus|sonnet|haiku|gemini|gpt|codex|openai|anthropic)\\S*(?=_)
  das die der (?:ihr|dein|mein|unser)e? (?:stündlich|täglich|wöchentlich|monatlich|aktuell)e[sn]?
  wochen tages monats sitzungs nutzungs raten anfragen? nachrichten \\d+-stunden
`)}[ -]?){0,5}`;
const LIMIT = `${WHICH_LIMIT}(?:limits?|quota|kontingent)`;
const REACHED = oneOf(
  "reached exceeded hit exhausted used_up erreicht überschritten aufgebraucht ausgeschöpft erschöpft",
);
const SCOPE = `(?: ${oneOf(`
  for_(?:today|now|this_\\w+|requests|tokens|model|quota_metric|gpt|claude|gemini).* für_(?:heute|diese\\w*).*
`)})?`;

const QUOTA = anyOf(
  `^${LIMIT}${SCOPE} (?:(?:has been|have been|was|is|ist|wurde) )?${REACHED}${SCOPE}$`,
  `^(?:you|i|we)(?:'ve| have)? ${REACHED} ${LIMIT}${SCOPE}$`,
  `^(?:sie haben|du hast|ich habe) ${LIMIT}${SCOPE} ${REACHED}$`,
  `^(?:you're|you are|you've run|you have run|i'm|i ran) out of ${WHICH_LIMIT}(?:usage|credits|messages|tokens|quota)${SCOPE}$`,
);

/** Not "find" or "reproduce": that nothing was found is a result. */
const WORK = oneOf(`
  access assist comply complete connect continue create deliver do execute fetch finish fulfill? generate get help load
  perform prepare proceed process produce provide put_together reach read retrieve run send summari[sz]e write
`);
const WORK_DE = oneOf(`
  abrufen abschließen ausführen bearbeiten durchführen erfüllen erledigen erreichen erstellen erzeugen fertigstellen
  fortfahren generieren helfen laden lesen liefern schreiben senden verarbeiten weiterhelfen zugreifen zusammenfassen
`);
const UNABLE = oneOf("can't cannot can_not couldn't could_not (?:un|not_|wasn't_|won't_be_)able_to failed_to");
const PRODUCT = oneOf("report summary briefing digest task request bericht zusammenfassung aufgabe anfrage");

const INABILITY = anyOf(
  `^i(?:'m| am| was)? (?:currently )?${UNABLE} ${WORK}\\b(?! (?:to )?my )`,
  "^i (?:don't|do not|didn't|did not) have (?:\\w+ ){0,2}(?:access|permissions?|ability)\\b(?! to my )",
  `^(?:${UNABLE}) (?:complete|create|generate|produce|write) (?:\\S+ ){0,2}${PRODUCT}\\b`,
  `^(?:the|your|this|today's) (?:\\w+ )?${PRODUCT} (?:could not|couldn't|cannot|can't) be \\w+`,
  `^(?:\\S+ )?(?:ich (?:kann|konnte)|(?:kann|konnte) ich) (?!mein)(?:.* )?(?:nicht|keinen? ${PRODUCT}) (?:.* )?${WORK_DE}$`,
  "^i need (?:your )?(?:permission|access) to (?!my )",
  "^(?:das kann ich|ich kann das) nicht$",
  "^(?:ich habe|habe ich|ich hatte|hatte ich) (?:\\S+ )?keinen? (?:zugriff|zugang|berechtigung)",
  "^(?:ich bin|bin ich|ich war|war ich) (?:\\S+ )?nicht in der lage",
  `^(?:(?:der|die|ihre?|deine?) (?:\\S+ )?\\S*${PRODUCT} (?:konnte|kann)|(?:konnte|kann) (?:der|die) \\S*${PRODUCT}) (?:.* )?nicht .* werden$`,
  "^(?:something went wrong|an error (?:has )?occurred|i (?:encountered|ran into) an (?:error|issue|problem))",
  "^(?:etwas ist|(?:da )?ist etwas) schief ?gelaufen|^(?:es )?ist ein fehler aufgetreten",
);

/** These say nothing by themselves: "Sorry, no news today" is a result. */
const REGRET = new RegExp(
  `\\b${oneOf(`
    (?:i'm_|i_am_)?(?:so_|very_)?sorry(?:_for_the_inconvenience)? i_apologi[sz]e(?:_for_the_inconvenience)?
    (?:my_)?apologies as_an_ai(?:_language_model|_assistant)? unfortunately i'm_afraid (?:es_)?tut_mir_(?:sehr_)?leid entschuldigung leider
  `)}\\b`,
  "g",
);

const ADVICE = new RegExp(
  `^${oneOf(`
    please try retry upgrade contact visit see https? let_me_know if_you once_you would_you could_you can_you
    you_(?:can|could|may|might|need|will_need|'ll_need) to_(?:continue|increase|proceed) is_there_anything
    (?:(?:it|(?:your_|the_)?(?:limit|quota))_)?(?:will_)?resets? check_(?:your|the|that)
    bitte versuchen? wenn_(?:sie|du) falls_(?:sie|du) sobald möchten_sie möchtest_du soll_ich sie_können du_kannst
    zurücksetzung .*_zurückgesetzt
  `)}\\b`,
);

const CAUSE = new RegExp(
  `^${oneOf("the your it this there an? access der die das es ihre? deine?")} (?:.* )?${oneOf(`
    error (?:request|call|connection|authentication)s?_failed expired unavailable not_(?:available|responding|configured|connected) denied permissions? credentials
    tim(?:ed|ing)_out \\S*fehler(?:meldung)? abgelaufen nicht_(?:verfügbar|erreichbar) verweigert berechtigung\\w*
  `)}\\b`,
);

/** "Without error", "keine Probleme" and "in 3 of 200 imports" report on work that was done. */
const FINDING = anyOf(
  `\\b${oneOf("no without any ohne keine?n?")} (?:\\S+ )?\\S*${oneOf("error problem fehler")}`,
  "\\b(?:\\d+|none) (?:of|von) (?:the )?\\d",
);

/** The dots of a date, as in "am 9. Jan.", end no sentence. */
const SENTENCE_END =
  /(?<!\bam \d\d?|\b(?:jan|feb|mar|apr|jun|jul|aug|sep|o[ck]t|nov|de[cz]))[.!?:;]+(?:\s+|$)|\s*[\n·∙•|–—]\s*| - /;
const CLAUSE_END = /,\s*(?:(?:but|so|and|aber|daher|deshalb) )?| and (?=i )| (?:but|so|aber) /;
/** "I hit a limit and couldn't finish" is two clauses with one subject. */
const SHARED_SUBJECT = / (?:and (?=can't|cannot|could)|und (?=kann|konnte))/g;
const BECAUSE = /,? (?:because|since|due to|weil) |, (?:as|da) /;

type Kind = "quota" | "inability" | "aside" | "result";

/** Without bullets and symbols at its start, and the numbers in which some programs give the time of a reset. */
const bare = (text: string): string => text.replace(/^[^\p{L}\d]+|^\d{10}$/gu, "").trim();

function kindOfClause(clause: string): Kind {
  if (QUOTA.test(clause)) return "quota";
  if (FINDING.test(clause)) return "result";
  if (INABILITY.test(clause)) return "inability";
  // German puts a verb's object after a comma: "nicht in der Lage, den Bericht zu erstellen".
  return clause === "" || ADVICE.test(clause) || CAUSE.test(clause) || / zu \S+en$/.test(clause) ? "aside" : "result";
}

function kindsOfSentence(sentence: string): Kind[] {
  if (ADVICE.test(bare(sentence))) return ["aside"];
  const clauses = sentence.replace(SHARED_SUBJECT, (joint) => (joint === " and " ? ", i " : ", ich "));
  const [statement = "", ...reasons] = clauses.split(BECAUSE);
  const [reason = "", ...afterReason] = reasons.join(" ").split(CLAUSE_END);
  // In a German subordinate clause, the auxiliary verb comes last.
  const isQuota = QUOTA.test(reason.replace(/^of | (?:wurde|ist)$/g, ""));
  return [
    ...[...statement.split(CLAUSE_END), ...afterReason].map((clause) => kindOfClause(bare(clause))),
    isQuota ? "quota" : "aside",
  ];
}

/** The fault that the text reports, if it is nothing but a quota notice or an apology. */
export function faultOfNotice(text: string): Fault | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const plain = text.normalize().toLowerCase().replaceAll("’", "'").replace(/[*`]/g, "").replace(REGRET, "");
  const kinds = plain
    .replace(/[^\S\n]+/g, " ")
    .split(SENTENCE_END)
    .flatMap(kindsOfSentence);
  if (kinds.includes("result")) return undefined;
  if (kinds.includes("quota")) return faultOfMessage(text) ?? { fault: "rate_limit", failure: "passing" };
  return kinds.includes("inability") ? (faultOfMessage(text) ?? { fault: "apology" }) : undefined;
}
