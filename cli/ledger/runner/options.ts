import type { ProjectOptions } from "../../platform/client/project.ts";

export interface RunnerOptions extends ProjectOptions {
  agent?: string;
  preset?: keyof typeof presets;
  setup?: string;
  test?: string;
  proveRounds: number;
  env?: string[];
  repo: string;
  remote: string;
  base?: string;
  workDir?: string;
  lanes?: number;
  lease: number;
  name?: string;
  kinds?: string[];
  contextBytes?: number;
  costClass: string;
  allowRead?: string[];
  allowWrite?: string[];
  uncontained?: boolean;
  container?: string;
  cpus?: number;
  memoryMb?: number;
  network?: string;
  once?: boolean;
  dryRun?: boolean;
  release?: boolean;
  mergeMethod: "merge" | "squash" | "rebase";
}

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

/** Each takes its shell's place, which would end at a SIGTERM and leave it no time to stop. */
export const presets = {
  claude: {
    command:
      'exec claude -p --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash --max-budget-usd "$ASSAY_SPEND_USD"',
    variables: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
    home: {
      read: ["settings.json", "CLAUDE.md", "agents", "commands", "skills", "plugins", "local"].map(
        (name) => `.claude/${name}`,
      ),
      written: [".claude/.credentials.json"],
      copied: [".claude.json"],
    },
    unenforced: "The spend cap is left to Claude Code, which tells its spend only at the end.",
  },
  codex: {
    command:
      'exec codex exec --json --skip-git-repo-check --sandbox workspace-write --add-dir "$(dirname "$ASSAY_CLAIMS_FILE")" -c sandbox_workspace_write.network_access=true -c shell_environment_policy.ignore_default_excludes=true -',
    variables: ["CODEX_API_KEY"],
    home: {
      read: [".codex/config.toml", ".codex/AGENTS.md", ".codex/skills", ".codex/rules"],
      written: [".codex/auth.json"],
      copied: [],
    },
    unenforced:
      "The spend and token caps cannot be enforced: Codex tells no spend, and tokens only at the end.",
  },
} satisfies Record<string, Agent>;

export function ownAgent(command: string): Agent {
  const unenforced =
    "The spend and token caps cannot be enforced unless the agent prints its usage or checkpoints it.";
  return { command, variables: [], unenforced };
}
