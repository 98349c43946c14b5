import * as z from "zod";
import type { Answer } from "./failure.ts";
import type { Repository } from "./forge.ts";
import type { Account } from "./record.ts";

/** A forge as a whole, before any repository is chosen. */
export interface ForgeHost {
  self(): Answer<Account>;
  findAccount(login: string): Answer<Account>;
  /** Those of an organisation, a group with its subgroups, or a user. */
  repositories(owner: string): Answer<{ repositories: Repository[]; complete: boolean }>;
}

export const foundRepositories = z.object({
  repositories: z.array(
    z.object({
      id: z.string(),
      path: z.string(),
      archived: z.boolean(),
      project: z.string().nullable().describe("Its project here, through any connection"),
    }),
  ),
  complete: z.boolean(),
});
export type FoundRepositories = z.infer<typeof foundRepositories>;

export interface ForgeWebhook {
  id: string;
  url: string;
  active: boolean;
  /** What the forge says went wrong with its last delivery. */
  trouble: string | null;
}

/** What setting a project up, and finding what is wrong with it, ask of its repository. */
export interface RepositorySetup {
  webhooks(): Answer<ForgeWebhook[]>;
  /** Makes the webhook for this address or mends the one that is there, and asks for a test. */
  setWebhook(url: string, secret: string): Answer<{ id: string }>;
  removeWebhook(id: string): Answer<null>;
  /** The CI workflows at a commit, on a forge where they take secrets by name. */
  workflows(ref: string): Answer<{ path: string; text: string }[]>;
  /** Names alone, in upper case. `unsupported` where the forge would send the values too. */
  secretNames(): Answer<string[]>;
  /** Whether the credentials may comment. Null when only trying would tell. */
  mayPost(): Answer<boolean | null>;
}
