import type { AuthoringForge } from "../../core/forges/forge.ts";
import type { ApiClient } from "../client/client.ts";
import type { Clone } from "./clone.ts";
import type { Journal } from "./journal.ts";
import type { Site } from "./launch.ts";
import type { Agent, RunnerOptions } from "./options.ts";
import type { Streak } from "./streak.ts";

/** All that a started runner has, checked once before it takes any work. */
export interface Runner {
  options: RunnerOptions;
  client: ApiClient;
  project: string;
  lanes: number;
  clone: Clone;
  /** Null for a project with no forge, whose branches are only pushed. */
  forge: AuthoringForge | null;
  agent: Agent;
  /** The user's variables that the setup and the agent get. */
  variables: Record<string, string>;
  container: Site["container"];
  streak: Streak;
  journal: Journal;
  /** Aborted on Ctrl-C. */
  closing: AbortSignal;
}
