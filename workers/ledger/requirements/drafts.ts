import * as z from "zod";
import { forgeFor } from "../../../adapters/forges/connections.ts";
import { loadRequirement } from "../../../adapters/ledger/requirements.ts";
import { callModel } from "../../../adapters/models/call.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import type { Project } from "../../../adapters/workspaces/tables.ts";
import { type Answer, forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import type { WorkRecord } from "../../../core/forges/record.ts";
import type { Ask } from "../../../core/ledger/requirements/ask.ts";
import {
  draftingPrompt,
  issueAt,
  readDrafted,
  type Wish,
} from "../../../core/ledger/requirements/drafting.ts";
import { normalised } from "../../../core/ledger/requirements/outline.ts";
import { scopeKey, scopeKeyRule } from "../../../core/ledger/requirements/scope.ts";
import { requirementView, viewRequirement } from "../../../core/ledger/requirements/views.ts";
import { listOf } from "../../../core/ledger/requirements/words.ts";
import { isAnswer } from "../../../core/models/call.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { minuteMs } from "../../../core/platform/time.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";
import { attachContext } from "../packets.ts";
import { idOfKey, storeAsk } from "./write.ts";

const patienceMs = 4 * minuteMs;
const foldersOpened = 12;
const pathsShown = 400;

const draftOrder = z
  .strictObject({
    project: z.string(),
    issue: z
      .union([z.int().min(1), z.string().refine(issueAt, "give an issue's number or address")])
      .optional()
      .describe("An issue of the project's repository, by number or address."),
    text: z
      .string()
      .trim()
      .min(1)
      .max(ledgerLimits.bodyCharacters)
      .optional()
      .describe("In place of `issue`: what you want, in your own words."),
    scopeKeys: listOf(scopeKey).optional().describe("In place of those that the model chooses."),
  })
  .refine(
    ({ issue, text }) => (issue === undefined) !== (text === undefined),
    "give either an issue or text",
  );

async function readIssue(
  forge: Awaited<Answer<Forge>>,
  { slug }: Project,
  name: number | string,
): Promise<(WorkRecord & { number: number }) | Refusal> {
  if (isForgeFailure(forge)) return forgeRefusal(forge);
  const named = typeof name === "string" ? issueAt(name) : null;
  const number = named?.number ?? Number(name);
  const issue = await forge.work({ kind: "issue", number });
  if (isForgeFailure(issue)) return forgeRefusal(issue);

  if (named && named.repository !== issueAt(issue.url ?? "")?.repository) {
    const detail = `That is not an issue of ${slug}, whose #${number} is ${issue.url}.`;
    return refuse("unprocessable", "issue_elsewhere", detail);
  }
  const { bodyCharacters, markdownLines } = ledgerLimits;
  if (issue.body.length > bodyCharacters || issue.body.split("\n").length > markdownLines) {
    const detail = `#${number} is past the limit of ${bodyCharacters} characters or ${markdownLines} lines.`;
    return refuse("too_large", "issue_too_large", detail);
  }
  // What the forge hides from a reader, an HTML comment, is hidden from the model and the agent too.
  return { ...issue, number, body: normalised(issue.body) };
}

/** The top two levels. A draft does without them if the forge will not say. */
async function layoutOf(forge: Awaited<Answer<Forge>>): Promise<string[]> {
  if (isForgeFailure(forge)) return [];
  const repository = await forge.repository();
  const head = isForgeFailure(repository)
    ? repository
    : await forge.commit(repository.defaultBranch);
  if (isForgeFailure(head)) return [];

  const within = async (folders: string[]) => {
    const listing = await forge.list(head.sha, folders);
    return isForgeFailure(listing) ? [] : listing.entries;
  };
  const top = await within([""]);
  const folders = top.filter(({ kind, path }) => kind === "folder" && !path.startsWith("."));
  const below = await within(folders.slice(0, foldersOpened).map(({ path }) => path));
  const { folder = [], file = [] } = Object.groupBy(below, ({ kind }) => kind);
  return [...top, ...folder, ...file]
    .slice(0, pathsShown)
    .map(({ kind, path }) => (kind === "folder" ? `${path}/` : path))
    .sort();
}

async function askModel(
  { env, db, workspace }: Scope,
  projectId: string,
  wish: Wish,
  paths: string[],
): Promise<Ask | Refusal> {
  const callId = newId("try");
  const result = await callModel(
    { env, db, workspaceId: workspace.id },
    {
      ...draftingPrompt(wish, paths),
      callId,
      subjectId: callId,
      projectId,
      purpose: "conversation",
      band: "interactive",
      signal: AbortSignal.timeout(patienceMs),
    },
  );
  if (result.status === "answered") return readDrafted(result.text, paths);
  if (result.status === "no_model") {
    const detail = `${result.detail} Drafting needs one: see \`assay models\`. \`assay requirement add\` takes words as they are written.`;
    return refuse("unprocessable", "no_model", detail);
  }
  const cause = isAnswer(result) ? `Its answer was ${result.status}.` : result.detail;
  return refuse("upstream", "model_failed", `The model gave no draft. ${cause}`);
}

export const draftRequirement = operation({
  name: "draftRequirement",
  method: "POST",
  path: "/requirements/draft",
  summary: "Have the model turn an issue or a sentence into a draft, for a person to approve",
  rules: ["Give either `issue`, as a number or an address, or `text`.", scopeKeyRule],
  access: authors,
  body: draftOrder,
  reply: z.object({
    outcome: z.enum(["created", "exists"]).describe("An issue is drafted once."),
    requirement: requirementView,
  }),
  status: 201,
  reach: (context) => reachProject(context, context.body.project),
  async run(context, project) {
    const { env, db, workspace, body, receipt } = context;
    const forge = await forgeFor(env, db, project);
    const issue = body.issue === undefined ? null : await readIssue(forge, project, body.issue);
    if (isRefusal(issue)) return issue;

    const key = issue ? `#${issue.number}` : undefined;
    const known = key && (await loadRequirement(db, workspace.id, idOfKey(project.id, key)));
    if (known)
      return { outcome: "exists" as const, requirement: viewRequirement(known.requirement) };

    const wish = { title: issue?.title ?? null, text: issue?.body ?? mask(body.text ?? "") };
    const drafted = await askModel(context, project.id, wish, await layoutOf(forge));
    if (isRefusal(drafted)) return drafted;

    const asked = { ...drafted, key, scopeKeys: body.scopeKeys ?? drafted.scopeKeys };
    const origin = issue && { number: issue.number, url: issue.url };
    const stored = await storeAsk(context, project.id, asked, { issue: origin, receipt });
    if (isRefusal(stored)) return stored;
    if (!issue) return { outcome: "created" as const, requirement: stored };

    // The approved words are the agent's orders. The issue, which anyone can write, is only quoted.
    const requirement = await attachContext.run({
      ...context,
      params: { requirement: stored.id },
      body: { text: `${issue.title}\n\n${issue.body}`, label: `issue ${key}`, priority: 0 },
      receipt: undefined,
    });
    return isRefusal(requirement) ? requirement : { outcome: "created" as const, requirement };
  },
});
