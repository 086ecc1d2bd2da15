import { fit } from "./text";
import type { Message } from "./wording";

/** The path of an ntfy topic's URL: the server's root, and the topic. */
export const NTFY_TOPIC_PATH = /^(.*\/)([\w-]{1,64})\/?$/;

const SLACK_HEADER = 150;
const SLACK_SECTION = 3000;
/** Discord takes 2,000 characters. */
const CHAT_TEXT = 1900;
/** A longer message turns into an attachment. */
const NTFY_BYTES = 4096;
/** For the text and for the output. With the facts, that keeps a body under the 20 kB that the standard advises. */
const WEBHOOK_PART_BYTES = 5000;

const LINK_TEXT = "Open in Holdpoint";
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

const escaped = (text: string): string => text.replace(/[&<>]/g, (character) => ENTITIES[character] as string);
const jsonBytes = (text: string): number => Buffer.byteLength(JSON.stringify(text)) - 2;
const paragraphs = (...texts: string[]): string => texts.filter(Boolean).join("\n\n");

export function mailOf({ title, text, output, url }: Message): { subject: string; body: string } {
  return { subject: `[Holdpoint] ${title}`, body: `${paragraphs(title, text, url, output && `Output:\n${output}`)}\n` };
}

/**
 * Chats that take Slack's format, such as Mattermost and Discord, may show only `text`, and read it as Markdown with
 * mentions. A zero-width space breaks up what would become a mention, a link or a code block.
 */
function defused(text: string): string {
  return text.replace(/[@`]|\](?=[(:])|:(?=\/\/)|\bwww(?=\.)/gi, "$&\u200B");
}

/** Only the link is markup. Slack has no escape for `*` or `_`, so all else travels as `plain_text`. */
export function slackBody({ title, text, output, url }: Message): string {
  const within = (words: string, max: number): string => escaped(fit(words, max, (one) => escaped(one).length));
  const plain = (words: string, max: number): object => ({
    type: "plain_text",
    text: within(words, max),
    emoji: false,
  });
  const whole = defused([title, text, output].filter(Boolean).join("\n"));
  return JSON.stringify({
    text: `${within(whole, CHAT_TEXT - url.length)}\n${url}`,
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: "header", text: plain(title, SLACK_HEADER) },
      ...[text, output].filter(Boolean).map((words) => ({ type: "section", text: plain(words, SLACK_SECTION) })),
      { type: "section", text: { type: "mrkdwn", text: `<${escaped(url)}|${LINK_TEXT}>`, verbatim: true } },
    ],
  });
}

/** The transport adds the topic, which may be a secret. */
export function ntfyBody({ title, text, output, url, urgent }: Message): string {
  return JSON.stringify({
    title,
    message: fit(paragraphs(text, output), NTFY_BYTES, jsonBytes),
    priority: urgent ? 4 : 3,
    click: url,
  });
}

/** `at` is when the event was noticed, and the same on every attempt. */
export function webhookBody({ notice, title, text, output, url }: Message, at: string): string {
  const { event, ...facts } = notice;
  const part = (words: string): string => fit(words, WEBHOOK_PART_BYTES, jsonBytes);
  const data = { title, text: part(text), url, ...facts, output: output ? part(output) : undefined };
  return JSON.stringify({ type: event, timestamp: at, data });
}
