import * as z from "zod";
import { readProjects } from "../../../adapters/forges/project-records.ts";
import { attempts } from "../../../adapters/ledger/attempt-tables.ts";
import { findOwned } from "../../../adapters/platform/database.ts";
import type { AttemptProgress, Lease } from "../../../core/ledger/attempts/reports.ts";
import { principalOf } from "../../../core/platform/access.ts";
import { isRefusal, parseInput, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import type { Page } from "../../../core/platform/api/shapes.ts";
import { scopeOfToken } from "../../platform/callers.ts";
import { checkAccess, invoke } from "../../platform/invoke.ts";
import type { Operation, Scope } from "../../platform/operation.ts";
import type { PracticeView } from "../../review/practices/reading.ts";

interface Offered {
  /** The operation's name. Its declaration gives the arguments, the checks and who may call. */
  operation: string;
  /** Follows the operation's summary. */
  advice: string;
  /** What an agent is shown, if not the reply as JSON. */
  show?(reply: never): string;
}

function showPractices({ data, next }: Page<PracticeView>): string {
  const practices = data
    .filter(({ enabled }) => enabled)
    .map(({ practice, definition: { title, severity, criteria, guidance, appliesWhen } }) => {
      const paths = appliesWhen.paths.length > 0 && `For: ${appliesWhen.paths.join(", ")}`;
      const lines = [`## ${title} (${practice}, ${severity})`, paths, criteria, guidance];
      return lines.filter(Boolean).join("\n");
    });
  const more = next ? [`For more, call again with the cursor ${next}`] : [];
  return [...practices, ...more].join("\n\n") || "No practice is on.";
}

function showLease(lease: Lease | null): string {
  if (!lease) return "Nothing can be claimed now.";
  const { attemptId, token, leaseUntil, packet } = lease;
  return [
    JSON.stringify({ attemptId, attemptToken: token, leaseUntil, branch: packet.branch }),
    "Pass attemptToken to the other tools. Checkpoint before the lease ends. No runner holds this attempt, so push the branch yourself, and give finish its head.",
    packet.prompt,
  ].join("\n\n");
}

function showProgress(progress: AttemptProgress): string {
  const over = progress.status === "running" ? "" : "\n\nThe attempt is over. Stop working on it.";
  return JSON.stringify(progress) + over;
}

/**
 * All that an agent can do, whatever its token. Nothing that approves, judges or changes a setting
 * belongs here: a person's token is often within an agent's reach.
 */
const offered: Record<string, Offered> = {
  practices: {
    operation: "listPractices",
    advice: "Only those that are on are shown. Your work is reviewed against them.",
    show: showPractices,
  },
  requirement: {
    operation: "getRequirement",
    advice: "It has the objective, the criteria and their checks. By default it is your own.",
  },
  claim: {
    operation: "claimRequirement",
    advice: "It gives the brief, and the attempt's token.",
    show: showLease,
  },
  checkpoint: {
    operation: "checkpointAttempt",
    advice: "As its proof, quote a test result or a diff summary. Repeating one halts the attempt.",
    show: showProgress,
  },
  offer: {
    operation: "offerCheckAttempt",
    advice: "The judge is shown that it was your choice.",
    show: showProgress,
  },
  finish: {
    operation: "finishAttempt",
    advice:
      "Run prove and review first, and make at least one checkpoint. Claims are not evidence.",
    show: showProgress,
  },
};

export interface Tool extends Offered {
  name: string;
  declared: Operation;
}

export function toolsAmong(operations: Operation[]): Tool[] {
  return Object.entries(offered).map(([name, tool]) => {
    const declared = operations.find((one) => one.name === tool.operation);
    if (!declared) throw new Error(`The tool ${name} has no operation.`);
    return { ...tool, name, declared };
  });
}

const attemptToken = z
  .string()
  .startsWith("assay_attempt_")
  .optional()
  .describe("The one that claim gave, unless you are connected with an attempt's token.");

/** What can stand in a path. A token implies its attempt, and may imply the others. */
const pathArguments = {
  project: z.string().optional().describe("Its slug, if the token reaches several."),
  requirement: z.string().optional().describe("Such as REQ-12."),
};

function shapeOf(schema: z.ZodType | undefined): z.ZodRawShape {
  return schema instanceof z.ZodObject ? schema.shape : {};
}

/** What is taken beside the operation's own query or body. */
function addressOf({ path, access }: Operation): z.ZodRawShape {
  const inPath = Object.entries(pathArguments).filter(([name]) => path.includes(`{${name}}`));
  return { ...Object.fromEntries(inPath), ...(access.includes("attempt") && { attemptToken }) };
}

export function argumentsOf({ declared }: Tool): z.ZodObject {
  return z.strictObject({ ...addressOf(declared), ...shapeOf(declared.body ?? declared.query) });
}

/** Those that the caller may use now, or with the token that a claim would give it. */
export function toolsFor(tools: Tool[], { caller }: Scope): Tool[] {
  const own = tools.filter(({ declared }) => declared.access.includes(principalOf(caller)));
  const claims = own.some(({ name }) => name === "claim");
  return tools.filter(
    (tool) => own.includes(tool) || (claims && tool.declared.access.includes("attempt")),
  );
}

/** What the caller's token is tied to. */
async function impliedBy({ db, workspace, caller }: Scope): Promise<Record<string, string>> {
  if (caller.kind === "member") return {};
  const attempt =
    caller.attemptId && (await findOwned(db, attempts, workspace.id, caller.attemptId));
  return {
    ...(caller.projectId && { project: caller.projectId }),
    ...(attempt && { attempt: attempt.id, requirement: attempt.requirementId }),
  };
}

/** Runs the tool's operation as the API would, and gives its reply as text. */
export async function callTool(
  tool: Tool,
  connected: Scope,
  given: Record<string, unknown>,
): Promise<string | Refusal> {
  const { declared, show = JSON.stringify } = tool;
  const checked = parseInput(argumentsOf(tool), given, "arguments");
  if (isRefusal(checked)) return checked;

  const { attemptToken: token, ...rest } = given;
  const scope =
    typeof token === "string"
      ? await scopeOfToken(connected, connected.workspace.slug, token)
      : connected;
  if (isRefusal(scope)) return scope;
  const forbidden = checkAccess(declared, scope);
  if (forbidden) {
    const mend = declared.access.includes("attempt") ? " Pass attemptToken, from claim." : "";
    return { ...forbidden, detail: forbidden.detail + mend };
  }

  const known: Record<string, unknown> = { ...(await impliedBy(scope)), ...rest };
  const inPath = [...declared.path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => name);
  if (inPath.includes("project") && known.project === undefined) {
    const { data } = await readProjects(scope.db, scope.workspace.id, scope.caller, { limit: 2 });
    if (data.length === 1) known.project = data[0]?.id;
  }
  const missing = inPath.find((name) => known[name] === undefined);
  if (missing) return refuse("invalid", "invalid_request", `${missing}: name one.`);

  const only = (names: string[]) =>
    Object.fromEntries(Object.entries(known).filter(([name]) => names.includes(name)));
  const reply = await invoke(declared, scope, {
    params: only(inPath) as Record<string, string>,
    query: only(Object.keys(shapeOf(declared.query))),
    body: only(Object.keys(shapeOf(declared.body))),
  });
  return isRefusal(reply) ? reply : show(reply as never);
}
