import { readFileSync } from "node:fs";
import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";
import { bundleWorker } from "./cli/operations/server/bundle.ts";

process.env.WRANGLER_SEND_METRICS = "false";
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";

/** Imports text files as Wrangler's rules do. */
const textModules = {
  name: "text-modules",
  enforce: "pre",
  load: (id) =>
    /\.(md|txt|py)$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}` : null,
};

const inNode = (name, include, options = {}) => ({
  plugins: [textModules],
  test: {
    name,
    include,
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    setupFiles: ["test/support/seed.ts"],
    ...options,
  },
});
const withServer = { globalSetup: ["test/support/shared-server.ts"] };

export default defineConfig({
  test: {
    maxWorkers: Number(process.env.ASSAY_TEST_WORKERS ?? 4),
    projects: [
      inNode("rules", ["test/{core,adapters}/**/*.test.ts"]),
      inNode("server", ["test/{workers,cli}/**/*.test.ts"], withServer),
      inNode("journeys", ["test/journeys/**/*.test.ts"], withServer),
      inNode("faults", ["test/faults/**/*.test.ts"]),
      inNode("patterns", ["test/bounds/patterns.test.ts"]),
      inNode("bounds", ["test/bounds/{parsers,context,load,crashes}.test.ts"], {
        testTimeout: 300_000,
      }),
      inNode("corpus", ["test/corpus/**/*.test.ts"], withServer),
      inNode("gitea", ["test/gitea/**/*.test.ts"], withServer),
      inNode("model", ["test/model/**/*.test.ts"], {
        ...withServer,
        testTimeout: 600_000,
        expect: { poll: { timeout: 300_000 } },
      }),
      inNode("agents", ["test/agents/*.test.ts"], { ...withServer, testTimeout: 300_000 }),
      inNode("browser", ["test/browser/**/*.test.ts"], withServer),
      inNode("openapi", ["test/openapi/*.test.ts"], { testTimeout: 600_000, hookTimeout: 600_000 }),
      inNode("package", ["test/package/**/*.test.ts"]),
      inNode("prove", ["test/prove/**/*.test.ts"], { testTimeout: 300_000 }),
      {
        plugins: [
          cloudflareTest(async () => ({
            // Vite would take half a minute to transform the worker module by module.
            main: (await bundleWorker()).modules[0].path,
            wrangler: { configPath: "./wrangler.toml" },
            miniflare: {
              bindings: {
                ASSAY_SECRET_KEY: "1".repeat(64),
                ASSAY_ADMIN_TOKEN_HASH: "2".repeat(64),
                TEST_MIGRATIONS: await readD1Migrations("migrations"),
              },
            },
          })),
        ],
        test: {
          name: "workerd",
          include: ["test/durable-objects/**/*.test.ts"],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
    ],
  },
});
