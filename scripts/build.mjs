// Builds the SDK, the command into dist/ and the pages into .next/, each only if its sources have changed.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { ifChanged, writeNotices } from "./building.mjs";
import { ROOT } from "./root.mjs";
import "../sdk/build.mjs";

const IN_PAGES = [
  "next-auth",
  "@auth/core",
  "jose",
  "@panva/hkdf",
  "oauth4webapi",
  "preact",
  "preact-render-to-string",
  "diff",
  ...["autocomplete", "commands", "lang-json", "lang-yaml", "language", "lint", "state", "view"].map(
    (name) => `@codemirror/${name}`,
  ),
  ...["common", "highlight", "json", "lr", "yaml"].map((name) => `@lezer/${name}`),
  "@marijn/find-cluster-break",
  "crelt",
  "style-mod",
  "w3c-keyname",
  "lucide-react",
  "tailwindcss",
];

/** The model's types hold nothing else, so each file is its own declaration once its imports name files. */
function writeTestKitTypes() {
  mkdirSync(join(ROOT, "dist/types"));
  for (const name of readdirSync(join(ROOT, "lib/model/types"))) {
    const text = readFileSync(join(ROOT, "lib/model/types", name), "utf8").replace(
      /from "(\.\/[\w-]+)"/g,
      'from "$1.js"',
    );
    writeFileSync(join(ROOT, "dist/types", name.replace(/ts$/, "d.ts")), text);
  }
  const types = '"./types/test-kit.js"';
  writeFileSync(
    join(ROOT, "dist/testing.d.ts"),
    `export type * from ${types};\nexport const startTestGate: import(${types}).StartTestGate;\n`,
  );
}

await ifChanged(
  "the command",
  "dist/stamp",
  ["lib", "db", "sdk/src/cli/run", "sdk/src/fields.ts", "scripts/build.mjs"],
  async () => {
    rmSync(join(ROOT, "dist"), { recursive: true, force: true });
    // Libraries are bundled too, which halves the time that a command takes to start.
    const { metafile } = await build({
      absWorkingDir: ROOT,
      entryPoints: {
        holdpoint: "lib/cli/main.ts",
        thread: "lib/server/thread.ts",
        testing: "lib/testing/testing.ts",
      },
      outdir: "dist",
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      target: "node20",
      mainFields: ["module", "main"],
      external: ["next", "better-sqlite3", "tinypool", "pg-native"],
      banner: {
        js: 'import { createRequire as requireFor } from "node:module"; const require = requireFor(import.meta.url);',
      },
      metafile: true,
    });
    writeTestKitTypes();
    writeNotices("dist/THIRD-PARTY-NOTICES.txt", Object.keys(metafile.inputs), IN_PAGES);
    chmodSync(join(ROOT, "dist/holdpoint.js"), 0o755);
  },
);

await ifChanged(
  "the pages",
  ".next/stamp",
  ["app", "components", "lib/server/handle.ts", "next.config.ts", "postcss.config.mjs", "scripts/build.mjs"],
  () => {
    const next = createRequire(import.meta.url).resolve("next/dist/bin/next");
    const env = { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" };
    execFileSync(process.execPath, [next, "build"], { cwd: ROOT, env, stdio: ["ignore", 2, 2] });
  },
);
