/** The operations that the editor may ask. The route shares this list, so it imports nothing of the browser's. */
export const QUESTIONS = [
  "checkDraft",
  "tryCall",
  "previewDraft",
  "replayDraft",
  "mergeDraft",
  "suggestRules",
  "addRule",
] as const;
