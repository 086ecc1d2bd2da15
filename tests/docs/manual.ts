import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, snippetsIn } from "@/tests/sdk/programs";

export const DOCS = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

export const PAGES = ["README.md", "CHANGELOG.md", "sdk/README.md", ...DOCS];

/** A page without its blocks of code. */
export const proseOf = (page) => readFileSync(join(ROOT, page), "utf8").replace(/^```.*?^```/gms, "");

/** Each block of one language in the manual, as `[page, code]`. */
export const blocksOf = (language) => PAGES.flatMap((page) => snippetsIn(page, language).map((code) => [page, code]));
