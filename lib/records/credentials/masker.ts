import { type Masked, maskCredentials } from "@/lib/guards/credentials/mask";
import { type Chore, doChore, LARGE_TEXT } from "@/lib/records/apart";
import type { Gate } from "@/lib/records/gate";

export const MAX_REVEALED = 500;

export const MASK_TEXT: Chore<{ text: string; key: string }, Masked> = {
  name: "maskText",
  run(_, { text, key }) {
    const masked = maskCredentials(text, key);
    // The main thread would have to unpack every one, and needs only to know that there are more.
    return { ...masked, credentials: masked.credentials.slice(0, MAX_REVEALED + 1) };
  },
};

/** How much text is scanned before other callers get a turn: usually a millisecond or two. */
const SLICE_LENGTH = 4 * LARGE_TEXT;

export type Masker = (text: string) => Promise<Masked>;

/** Masks any number of texts without holding up the event loop. A large one goes to the other thread. */
export function createMasker(gate: Gate): Masker {
  const key = gate.maskKey;
  let scanned = 0;
  return async (text) => {
    if (text.length > LARGE_TEXT)
      return doChore(gate, await gate.config.current(), MASK_TEXT, { text, key }, text.length);
    scanned += text.length;
    if (scanned > SLICE_LENGTH) {
      scanned = 0;
      await new Promise(setImmediate);
    }
    return maskCredentials(text, key);
  };
}
