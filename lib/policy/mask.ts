import { CST, Lexer, type Scalar, visit } from "yaml";
import { hasSecretReference, literalCredentials, maskAddress, maskCall, maskedTexts } from "@/lib/calls/credentials";
import { REDACTED } from "@/lib/model/secrets";
import type { Connections } from "./policy";
import { maskedChannelTexts } from "./read-channels";
import { Source } from "./source";
import { type Splice, spliced } from "./splice";

/** Each text of a policy that holds a credential, without spaces at its ends, and the form in which it may be shown. */
export type Masks = Map<string, string>;

/** A comment has no structure, so this goes by what a setting looks like once it is commented out. */
const IN_COMMENT =
  /((?:authorization|cookie|token|secret|key|password)["']?: {1,9}["']?(?:(?:Bearer|Basic) )?|hooks\.slack\.com\/)([^\s"',]{8,})/gi;
/** Shorter ones are likely to be ordinary words. */
const MIN_IN_COMMENT = 6;

export function masksOf(policy: Connections): Masks {
  const texts = [...[...policy.connectors.values()].flatMap(maskedTexts), ...maskedChannelTexts(policy)];
  for (const { text } of policy.declaredCalls) texts.push([text, maskCall(text)]);
  // These have a header that is written in the file as `apiKey` or `token`, without its scheme.
  for (const connector of [...policy.classifiers, ...[...policy.channels.values()].map((one) => one.connector)]) {
    if (connector.type !== "http" || literalCredentials(connector).length === 0) continue;
    texts.push([connector.headers.Authorization?.replace(/^Bearer /, "") ?? "", REDACTED]);
  }
  return new Map(texts.filter(([text, shown]) => shown !== text).map(([text, shown]) => [text.trim(), shown]));
}

/** The scalars that are values, and whose text passes the test. */
export function scalarsOf(source: Source, test: (text: string) => boolean): Scalar<string>[] {
  const found: Scalar<string>[] = [];
  visit(source.document, {
    Scalar(key, node) {
      if (key !== "key" && typeof node.value === "string" && test(node.value)) found.push(node as Scalar<string>);
    },
  });
  return found;
}

/** A scalar as it is written. A block scalar's range includes its last line break, which this leaves out. */
export function writtenAs({ range }: Scalar, policyText: string): Splice {
  const [from = 0, end = 0] = range ?? [];
  const text = policyText.slice(from, end).trimEnd();
  return { from, to: from + text.length, text };
}

export function commentsOf(policyText: string): Splice[] {
  const comments: Splice[] = [];
  let [from, inScalar] = [0, false];
  for (const text of new Lexer().lex(policyText.replace(/\r(?!\n)/g, "\n"))) {
    // The lexer's own marks take no room in the text.
    const isMark: boolean = !inScalar && [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR].includes(text);
    if (!inScalar && text.startsWith("#")) comments.push({ from, to: from + text.length, text });
    if (!isMark) from += text.length;
    inScalar = isMark && text === CST.SCALAR;
  }
  return comments;
}

/** Masks, in a comment, the given credentials and whatever looks like one. */
export function commentMasker(masks: Iterable<[string, string]>): (comment: string) => string {
  const credentials = [...masks]
    .map(([text, shown]) => {
      const parts = shown.trim().split(REDACTED);
      return text.slice(parts[0]?.length, text.length - (parts.at(-1)?.length ?? 0));
    })
    .filter(({ length }) => length >= MIN_IN_COMMENT);
  return (comment) =>
    maskAddress(credentials.reduce((text, credential) => text.replaceAll(credential, REDACTED), comment)).replace(
      IN_COMMENT,
      (whole, before: string, value: string) =>
        hasSecretReference(value) || value.includes(REDACTED) ? whole : before + REDACTED,
    );
}

/** The text for the pages and the audit log. A credential in it would take its reader past the gate. */
export function maskPolicy(text: string, policy: Connections): string {
  const masks = masksOf(policy);
  const scalars = masks.size === 0 ? [] : scalarsOf(Source.parse(text), (value) => masks.has(value.trim()));
  const maskComment = commentMasker(masks);
  return spliced(text, [
    ...scalars.map((scalar) => ({ ...writtenAs(scalar, text), text: JSON.stringify(masks.get(scalar.value.trim())) })),
    ...commentsOf(text).flatMap((comment) => {
      const shown = maskComment(comment.text);
      return shown === comment.text ? [] : { ...comment, text: shown };
    }),
  ]);
}
