import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { root, textLoaders } from "../../../cli/platform/launch/build.js";
import { scratchFolder } from "../../support/cli.ts";

const outfile = join(scratchFolder(), "table.mjs");
await build({
  absWorkingDir: root,
  stdin: {
    contents: `
      import { pagesOf } from "./workers/console/subject.ts";
      import { subjects } from "./workers/subjects.ts";
      export const pages = pagesOf(subjects);`,
    resolveDir: root,
  },
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  conditions: ["workerd", "module"],
  loader: { ...textLoaders, ".wasm": "file" },
  banner: {
    js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
  },
});

/** The worker's own table of pages, bundled so that Node can read it. */
export const { pages } = await import(pathToFileURL(outfile).href);
export const workspacePages = pages.filter(({ access }) => access !== "public");
