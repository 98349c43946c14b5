import type { ProjectOptions } from "../../platform/client/project.ts";

export interface RunnerOptions extends ProjectOptions {
  agent?: string;
  preset?: keyof typeof presets;
  setup?: string;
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
  /** Which caps the runner cannot hold it to, in a sentence. */
  unenforced: string;
}

export const presets = {
  claude: {
    command:
      'claude -p --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash --max-budget-usd "$ASSAY_SPEND_USD"',
    variables: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
    unenforced: "The spend cap is left to Claude Code, which tells its spend only at the end.",
  },
  codex: {
    command:
      'codex exec --json --skip-git-repo-check --sandbox workspace-write --add-dir "$(dirname "$ASSAY_CLAIMS_FILE")" -c sandbox_workspace_write.network_access=true -c shell_environment_policy.ignore_default_excludes=true -',
    variables: ["CODEX_API_KEY"],
    unenforced:
      "The spend and token caps cannot be enforced: Codex tells no spend, and tokens only at the end.",
  },
} satisfies Record<string, Agent>;

export function ownAgent(command: string): Agent {
  const unenforced =
    "The spend and token caps cannot be enforced unless the agent prints its usage or checkpoints it.";
  return { command, variables: [], unenforced };
}
