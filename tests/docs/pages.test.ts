import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { ROOT } from "@/tests/sdk/programs";
import { blocksOf, DOCS, PAGES, proseOf } from "./manual";

const linksIn = (page) =>
  Array.from(proseOf(page).matchAll(/\]\(([^)\s]+)\)/g), ([, link]) => link).filter((link) => !/^https?:/.test(link));

/** As GitHub makes them from headings. */
const anchorsIn = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsIn(target).includes(anchor));
}

test.each(PAGES)("every link in %s leads to a file, and to a heading that it has", (page) => {
  expect(linksIn(page).filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

test("a link to a missing page or heading is noticed", () => {
  const links = ["docs/api.md#claiming", "docs/api.md#clamming", "docs/apis.md"];
  expect(links.map((link) => leadsSomewhere("README.md", link))).toEqual([true, false, false]);
});

test("the README links to every page of the manual", () => {
  expect(linksIn("README.md")).toEqual(expect.arrayContaining(DOCS));
});

test("every policy in the manual compiles", () => {
  const policies = blocksOf("yaml").filter(([, code]) => !/^(scrape_configs|cases):/m.test(code));
  expect(policies.length).toBeGreaterThan(10);
  for (const [page, code] of policies) expect(() => compilePolicy(code), `${page}\n${code}`).not.toThrow();
});
