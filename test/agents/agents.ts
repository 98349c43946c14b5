import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { startScriptedModel } from "./model.ts";

const programs = join(import.meta.dirname, "node_modules/.bin");

/** Each agent's own settings, as a user of a model on loopback would write them. */
const settings = {
  claude: (url) => ({
    files: {},
    variables: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "a-key-for-the-loopback-model",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      MCP_CONNECT_TIMEOUT_MS: "60000",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
    },
  }),
  codex: (url) => ({
    files: {
      ".codex/config.toml": `model = "scripted"
model_provider = "loopback"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { apps = false, plugins = false, remote_plugin = false, daemon_updates = false, daemon_auto_start = false }
model_providers.loopback = { name = "Loopback", base_url = "${url}/v1", wire_api = "responses" }
`,
    },
    variables: {},
  }),
};

export const agentNames = Object.keys(settings);

/** Sets an agent up in a home folder, with a model that takes it through the steps. */
export async function setUpAgent(name, home, steps) {
  const model = await startScriptedModel(steps);
  onTestFinished(model.stop);
  const { files, variables } = settings[name](model.url);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const proxied = { HTTPS_PROXY: model.url, HTTP_PROXY: model.url, NO_PROXY: "127.0.0.1" };
  return {
    seen: model.seen,
    variables: { ...variables, ...proxied },
    PATH: `${programs}:${process.env.PATH}`,
  };
}
