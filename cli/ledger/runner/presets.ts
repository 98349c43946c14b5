import { passedNames } from "../../platform/containment/machine.ts";
import { shellWords } from "../../platform/terminal.ts";

export interface Agent {
  /** Run by `sh -c` in the worktree, with the prompt on standard input. */
  command: string;
  /** Variables that it gets if they are set. */
  variables: string[];
  /**
   * Its own files in the home folder. Only its login is `written`, as it renews that: a setting could
   * name a command that the user's next session would run. What it must rewrite is `copied`.
   */
  home?: { read: string[]; written: string[]; copied: string[] };
  /** Which caps the runner cannot hold it to, in a sentence. */
  unenforced: string;
}

interface Surroundings {
  /** By the runner's sandbox, or by a container. */
  contained: boolean;
  /** The names of the variables that the runner adds. */
  variables: string[];
}

/** Each takes its shell's place, which would end at a SIGTERM and leave it no time to stop. */
export const presets = { claude, codex };

function claude(): Agent {
  const assay = { command: "assay", args: ["mcp"], alwaysLoad: true };
  const words = [
    ...["claude", "-p", "--output-format", "stream-json", "--verbose"],
    // A whole message is printed before its output tokens are known. They come in its last part.
    "--include-partial-messages",
    ...["--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__assay"],
    ...["--mcp-config", JSON.stringify({ mcpServers: { assay } })],
  ];
  // It refuses a budget of 0, which only a runner that costs nothing is ever given.
  const budget = '[ "$ASSAY_SPEND_USD" = 0 ] || set -- --max-budget-usd "$ASSAY_SPEND_USD"';
  return {
    command: `${budget}; exec ${shellWords(words)} "$@"`,
    variables: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
    home: {
      read: ["settings.json", "CLAUDE.md", "agents", "commands", "skills", "plugins", "local"].map(
        (name) => `.claude/${name}`,
      ),
      written: [".claude/.credentials.json"],
      copied: [".claude.json"],
    },
    unenforced: "The spend cap is left to Claude Code, which tells its spend only at the end.",
  };
}

function codex({ contained, variables }: Surroundings): Agent {
  const settings = {
    // A login shell on Debian resets the PATH, and so loses `assay` and the toolchains.
    allow_login_shell: false,
    approval_policy: "never",
    "sandbox_workspace_write.network_access": true,
    "shell_environment_policy.ignore_default_excludes": true,
    // Else its first calls to the model go without the tools of a server that takes a second to start.
    mcp_optional_startup_grace_ms: 60_000,
    // Not `assay`, which Codex would merge with a server of that name in the user's settings.
    "mcp_servers.assay_attempt.command": "assay",
    "mcp_servers.assay_attempt.args": ["mcp"],
    "mcp_servers.assay_attempt.env_vars": [...variables, "ASSAY_CLAIMS_FILE", ...passedNames],
    "mcp_servers.assay_attempt.default_tools_approval_mode": "approve",
    "mcp_servers.assay_attempt.startup_timeout_sec": 60,
    "mcp_servers.assay_attempt.tool_timeout_sec": 3600,
  };
  const words = [
    ...["codex", "exec", "--json", "--skip-git-repo-check"],
    // Its own sandbox cannot start inside another, and every command would then fail.
    ...["--sandbox", contained ? "danger-full-access" : "workspace-write"],
    ...Object.entries(settings).flatMap(([key, value]) => [
      "-c",
      `${key}=${JSON.stringify(value)}`,
    ]),
  ];
  return {
    command: `exec ${shellWords(words)} --add-dir "$(dirname "$ASSAY_CLAIMS_FILE")" -`,
    variables: ["CODEX_API_KEY"],
    home: {
      read: [".codex/config.toml", ".codex/AGENTS.md", ".codex/skills", ".codex/rules"],
      written: [".codex/auth.json"],
      copied: [],
    },
    unenforced:
      "The spend and token caps cannot be enforced: Codex tells no spend, and tokens only at the end.",
  };
}

export function ownAgent(command: string): Agent {
  const unenforced =
    "The spend and token caps cannot be enforced unless the agent prints its usage or checkpoints it.";
  return { command, variables: [], unenforced };
}
