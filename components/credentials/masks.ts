/** The server writes these, and labels any text from outside that imitates one. The group keeps them in a `split`. */
export const MASK = /(\[masked [A-Za-z ]{1,30} #[\da-f]{6}\])/;

const IMITATION = "[not a mask, sent as text: ";

/** Whether the text is not the stored one, so that an edit cannot start from it. */
export function isAltered(text: string): boolean {
  return MASK.test(text) || text.includes(IMITATION);
}
