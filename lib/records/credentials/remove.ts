import { setImmediate as letOthersRun } from "node:timers/promises";
import { findCredentials } from "@/lib/guards/credentials/find";
import { redactOwnCredentials } from "@/lib/model/own-credentials";

const SLICE_LENGTH = 64 * 1024;
/** A slice is read with this much on either side, which is longer than a private key. */
const MARGIN = 16 * 1024;

/** Like `removeCredentials`, for a content of any size on the main thread. The same text always gives the same result. */
export async function removeCredentialsInSlices(content: string, replacement = " "): Promise<string> {
  const text = redactOwnCredentials(content);
  let result = "";
  let copied = 0;
  for (let from = 0; from < text.length; from += SLICE_LENGTH) {
    if (from > 0) await letOthersRun();
    const offset = Math.max(0, from - MARGIN);
    for (const span of findCredentials(text.slice(offset, from + SLICE_LENGTH + MARGIN))) {
      const start = offset + span.start;
      if (start < Math.max(from, copied) || start >= from + SLICE_LENGTH) continue;
      result += text.slice(copied, start) + replacement;
      copied = offset + span.end;
    }
  }
  return result + text.slice(copied);
}
