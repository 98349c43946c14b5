import type { AppCredentials, ForgeAccess, RepositoryName } from "../../core/forges/access.ts";
import type { AuthoringForge } from "../../core/forges/forge.ts";
import type { ForgeHost, RepositorySetup } from "../../core/forges/setup.ts";
import type { SuggestionSyntax } from "../../core/forges/talk.ts";
import type { WebhookReader } from "../../core/forges/webhooks.ts";
import type { Refusal } from "../../core/platform/api/refusal.ts";
import type { ClientOptions } from "./http/client.ts";
import type { Throwing } from "./http/errors.ts";
import type { OwnIdentity } from "./webhooks/reader.ts";

interface ForgeAddresses {
  /** The host of its public service, by which it is known without being asked. */
  site: string;
  /** That service's API, if a connection that gives no address means it. */
  hostedApi: string | null;
  /** Where the API is below any other site. */
  apiPath: string;
  /** The API of a site that has it on a host of its own. */
  apiApart?(hostname: string): string | null;
  /** Set if an API address may end in any way, so that `apiPath` is never added to one. */
  apiAsGiven?: true;
  /** Set if groups nest, so that a word such as `issues` in a path may name one, or a project. */
  nestedGroups?: true;
  /** A path of its API, and how that answers a stranger. */
  sign: { path: string; answer: RegExp };
}

export type Environment = Record<string, string | undefined>;

/** What a CI job knows of the change under test. */
export interface CiContext {
  /** The pull request's own head, never the merge commit that CI may have checked out. */
  head?: string;
  base?: string;
  title?: string;
  body?: string;
  /** Set in a branch pipeline, which knows of no merge request. */
  branch?: string;
  job?: string;
  /** Rises when the job is run again. */
  round?: number;
}

export interface ProvedRun {
  /** The id of the token that proved it. */
  tokenId: string;
  repositoryId: string;
  name: string;
}

/** How a CI job proves by OIDC which repository it runs for, so that it needs no stored token. */
export interface JobIdentity {
  ciTitle: string;
  /** The id of the operation `POST /v1/oidc/NAME`. */
  operationName: string;
  /** The variables with which a job gets its token. A repository's own code never sees them. */
  variables: RegExp;
  isOffered(env: Environment): boolean;
  request(env: Environment, audience: string): Promise<string | Refusal>;
  verify(token: string, apiUrl: string, audience: string): Promise<ProvedRun | Refusal>;
}

/**
 * All that is particular to one forge, which its folder in `services/` provides. The CLI loads
 * these too, so none of them may import Drizzle or a binding.
 */
export interface ForgeService {
  /** As it is stored, and as the API and the CLI take it. */
  name: string;
  title: string;
  addresses: ForgeAddresses;
  /** How many requests that create content its hosted service allows one account. */
  allowance: { perMinute: number | null; perHour: number | null };
  /** Whether all the line notes of a review go in one request. */
  notesTogether: boolean;
  /** Whether a webhook tells when a person resolves a note. If not, it has to be asked. */
  announcesResolving: boolean;
  suggestions: SuggestionSyntax;

  /** Secrets that every workflow has without anyone having stored them. */
  suppliedSecrets: string[];
  /** Leaves out what the environment does not say, which outside its own CI is everything. */
  ciContext?(env: Environment, readFile: (path: string) => string): CiContext;
  jobIdentity?: JobIdentity;

  /** Only on a forge that has apps: why this one cannot work, if that is plain without asking. */
  faultInApp?(app: AppCredentials): string | null;
  host(access: ForgeAccess, options: ClientOptions): Throwing<ForgeHost>;
  repository(
    access: ForgeAccess,
    name: RepositoryName,
    options: ClientOptions,
  ): Throwing<AuthoringForge & RepositorySetup>;
  webhooks(secret: string, own: OwnIdentity): WebhookReader;
}

/** Some of a forge's methods, as one file of an adapter writes them. */
export type Part<Names extends keyof AuthoringForge> = Throwing<Pick<AuthoringForge, Names>>;

export type CodePart = Part<
  | "changedFiles"
  | "commits"
  | "commit"
  | "commitFiles"
  | "compare"
  | "isAncestor"
  | "file"
  | "archive"
>;
