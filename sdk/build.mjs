// Builds the SDK into sdk/dist/, if its sources have changed. All but the frameworks is bundled.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { ifChanged, writeNotices } from "../scripts/building.mjs";
import { ROOT } from "../scripts/root.mjs";

const SDK = join(ROOT, "sdk");
const DIST = join(SDK, "dist");
const manifest = JSON.parse(readFileSync(join(SDK, "package.json"), "utf8"));

const COMMON = {
  absWorkingDir: ROOT,
  outdir: DIST,
  bundle: true,
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  metafile: true,
};

function buildLibrary() {
  return build({
    ...COMMON,
    entryPoints: Object.keys(manifest.exports).map((path) => `sdk/src/${path === "." ? "index" : path}.ts`),
    format: "esm",
    splitting: true,
    external: Object.keys(manifest.peerDependencies ?? {}),
  });
}

/** CommonJS throughout, because starting Node's ES module loader would slow every hook call. */
function buildCommands() {
  const commands = ["hook", "install", "mcp", "run"].filter((name) => existsSync(join(SDK, `src/cli/${name}.ts`)));
  const apart = ({ importer, path }) =>
    importer === join(SDK, "src/cli/main.ts") ? { path: `./cli/${path.slice(2)}.cjs`, external: true } : null;
  return build({
    ...COMMON,
    entryPoints: [
      { in: "sdk/src/cli/main.ts", out: "holdpoint-agent" },
      ...commands.map((name) => ({ in: `sdk/src/cli/${name}.ts`, out: `cli/${name}` })),
    ],
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    supported: { "dynamic-import": false },
    plugins: [{ name: "commands-apart", setup: (bundler) => bundler.onResolve({ filter: /^\.\// }, apart) }],
  });
}

function writeTypes() {
  execFileSync(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc"), "-p", SDK], {
    stdio: ["ignore", 2, 2],
  });
  // A project with `"module": "nodenext"` finds a relative import only by its extension.
  for (const name of readdirSync(join(DIST, "types"), { recursive: true }).filter((name) => name.endsWith(".d.ts"))) {
    const file = join(DIST, "types", name);
    writeFileSync(file, readFileSync(file, "utf8").replace(/(from |import\()"(\.[^"]+)"/g, '$1"$2.js"'));
  }
}

await ifChanged(
  "the SDK",
  "sdk/dist/stamp",
  ["sdk/src", "sdk/package.json", "sdk/tsconfig.json", "sdk/build.mjs"],
  async () => {
    rmSync(DIST, { recursive: true, force: true });
    const builds = await Promise.all([buildLibrary(), buildCommands()]);
    chmodSync(join(DIST, "holdpoint-agent.cjs"), 0o755);
    writeTypes();
    writeNotices(
      "sdk/dist/THIRD-PARTY-NOTICES.txt",
      builds.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
    );
  },
);
