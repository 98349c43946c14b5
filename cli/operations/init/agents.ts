import { existsSync } from "node:fs";
import { join } from "node:path";
import { passedNames, searchPath } from "../../platform/containment/machine.ts";
import { launcher } from "../../platform/launch/build.js";
import { shellWords } from "../../platform/terminal.ts";
import { modelVariables } from "../../review/examine/model.ts";
import type { Offer, Proposal } from "./offer.ts";
import { addToJson, addToToml } from "./settings.ts";

const checkSeconds = 900;

/** The plain name can be shared with a team. What `npx` puts on the PATH is gone when it ends. */
function assayCommand(): { argv: string[]; steps: string[] } {
  const lasting = searchPath().filter((folder) => !folder.includes("node_modules"));
  if (lasting.some((folder) => existsSync(join(folder, "assay"))))
    return { argv: ["assay"], steps: [] };
  const step =
    "assay is not on the PATH, so the agent's settings name this copy. Do not commit that.";
  return { argv: [process.execPath, launcher], steps: [step] };
}

function stopHookIn(path: string, argv: string[]): Proposal["files"][number] {
  // An Assay that cannot start exits with 2, which would send the agent back for ever.
  const command = `${shellWords(argv)} stop-hook || exit 1`;
  const entry = { hooks: [{ type: "command", command, timeout: checkSeconds }] };
  const isOurs = (hook: unknown) => /assay(?:\.cjs'?)? stop-hook/.test(JSON.stringify(hook));
  const merge = (text: string) =>
    addToJson(text, ["hooks", "Stop"], (hooks = []) => {
      if (!Array.isArray(hooks)) throw new Error("hooks.Stop is not a list");
      return hooks.some(isOurs) ? null : { key: hooks.length, value: entry };
    });
  return { path, text: merge(""), merge };
}

function serverOf([command, ...args]: string[]) {
  return { command, args: [...args, "mcp"] };
}

export const claudeOffer: Offer = {
  name: "claude",
  subject: "Assay's tools and a stop hook to Claude Code",
  async propose() {
    const { argv, steps } = assayCommand();
    const merge = (text: string) =>
      addToJson(text, ["mcpServers"], (servers = {}) =>
        "assay" in Object(servers)
          ? null
          : { key: "assay", value: { ...serverOf(argv), alwaysLoad: true } },
      );
    return {
      files: [
        { path: ".mcp.json", text: merge(""), merge },
        stopHookIn(".claude/settings.json", argv),
      ],
      steps: () => ["Start Claude Code here, and approve the MCP server when it asks.", ...steps],
    };
  },
};

/** Codex gives a server only the variables that are named. */
const variables = [
  ...["URL", "WORKSPACE", "TOKEN", "CLAIMS_FILE"].map((name) => `ASSAY_${name}`),
  ...modelVariables,
  "XDG_CONFIG_HOME",
  ...passedNames,
];

export const codexOffer: Offer = {
  name: "codex",
  subject: "Assay's tools and a stop hook to Codex",
  async propose() {
    const { argv, steps } = assayCommand();
    const server = { ...serverOf(argv), env_vars: variables, tool_timeout_sec: checkSeconds };
    const merge = (text: string) => addToToml(text, "mcp_servers", "assay", server);
    return {
      files: [
        { path: ".codex/config.toml", text: merge(""), merge },
        stopHookIn(".codex/hooks.json", argv),
      ],
      steps: () => ["Start Codex here, trust the project, and trust the hook in /hooks.", ...steps],
    };
  },
};
