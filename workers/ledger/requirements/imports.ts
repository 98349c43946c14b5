import * as z from "zod";
import { forgeFor } from "../../../adapters/forges/connections.ts";
import { existingRequirements } from "../../../adapters/ledger/requirements.ts";
import type { Project } from "../../../adapters/workspaces/tables.ts";
import { forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import { type Ask, draftOf } from "../../../core/ledger/requirements/ask.ts";
import { inDependencyOrder } from "../../../core/ledger/requirements/graph.ts";
import { readMarkdown } from "../../../core/ledger/requirements/markdown.ts";
import type { RequirementOrigin } from "../../../core/ledger/requirements/requirement.ts";
import { scopeKey, scopeKeyRule } from "../../../core/ledger/requirements/scope.ts";
import { requirementView } from "../../../core/ledger/requirements/views.ts";
import { frozenDigest, listOf } from "../../../core/ledger/requirements/words.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";
import { dependencyIds, idOfKey, storeAsk } from "./write.ts";

const importOrder = z
  .strictObject({
    project: z.string(),
    files: z
      .array(
        z.strictObject({
          name: z.string().min(1).max(500),
          text: z.string().max(2 * ledgerLimits.bodyCharacters),
        }),
      )
      .max(ledgerLimits.importedFiles)
      .default([])
      .describe("Markdown. A file's key is its name without `.md`, unless it gives one."),
    issues: listOf(z.int().min(1)).default([]).describe("Numbers of the project's forge issues."),
    scopeKeys: listOf(scopeKey).optional().describe("For those that name none."),
  })
  .refine(({ files, issues }) => files.length + issues.length > 0, "give files or issues");

const imported = z.object({
  source: z.string(),
  outcome: z
    .enum(["created", "exists", "differs"])
    .describe("`differs`: the key exists with other words, which were kept."),
  requirement: requirementView,
});
type Imported = z.infer<typeof imported>;

interface Source {
  name: string;
  asked: Ask;
  issue: RequirementOrigin["issue"];
}

function about(name: string, refusal: Refusal): Refusal {
  return {
    ...refusal,
    detail: `${name}: ${refusal.detail}`,
    facts: { ...refusal.facts, source: name },
  };
}

function read(
  name: string,
  text: string,
  known: Partial<Ask>,
  issue: Source["issue"],
): Source | Refusal {
  const asked = readMarkdown(text, known);
  return isRefusal(asked) ? about(name, asked) : { name, asked, issue };
}

async function readIssues(
  { env, db }: Scope,
  project: Project,
  numbers: number[],
  known: Partial<Ask>,
): Promise<(Source | Refusal)[]> {
  if (numbers.length === 0) return [];
  const forge = await forgeFor(env, db, project);
  if (isForgeFailure(forge)) return [forgeRefusal(forge)];

  return Promise.all(
    numbers.map(async (number) => {
      const issue = await forge.work({ kind: "issue", number }, "as_written");
      if (isForgeFailure(issue)) return about(`#${number}`, forgeRefusal(issue));
      const tags = issue.labels.slice(0, ledgerLimits.listEntries);
      const [key, { title, url }] = [`#${number}`, issue];
      const source = read(key, issue.body, { ...known, title, tags }, { number, url });
      // Anyone can write an issue, so its front matter sets neither the key nor the caps.
      return isRefusal(source)
        ? source
        : { ...source, asked: { ...source.asked, key, envelope: {} } };
    }),
  );
}

/** Gives every dependency its id, and puts each source after those that it needs. */
async function resolved(
  scope: Scope,
  projectId: string,
  sources: Source[],
): Promise<Source[] | Refusal> {
  const byKey = new Map<string, Source>();
  for (const source of sources) {
    const key = source.asked.key ?? source.name;
    const twin = byKey.get(key);
    if (twin) {
      const detail = `${twin.name} and ${source.name} have the same key, "${key}".`;
      return refuse("unprocessable", "repeated_key", detail);
    }
    byKey.set(key, source);
  }

  const needs = new Map([...byKey].map(([key, { asked }]) => [key, asked.dependencies ?? []]));
  const sorted = inDependencyOrder(needs);
  if ("cycle" in sorted) {
    const detail = `Requirements depend on each other: ${sorted.cycle.join(" → ")}.`;
    return refuse("unprocessable", "dependency_cycle", detail, sorted);
  }

  const ready: Source[] = [];
  for (const source of sorted.order.flatMap((key) => byKey.get(key) ?? [])) {
    const { dependencies: names = [] } = source.asked;
    const outside = await dependencyIds(
      scope,
      projectId,
      names.filter((name) => !byKey.has(name)),
    );
    if (isRefusal(outside)) return about(source.name, outside);
    const inside = names.filter((name) => byKey.has(name)).map((key) => idOfKey(projectId, key));
    ready.push({ ...source, asked: { ...source.asked, dependencies: [...outside, ...inside] } });
  }
  return ready;
}

async function store(
  scope: Scope,
  projectId: string,
  sources: Source[],
): Promise<Imported[] | Refusal> {
  const ids = sources.map(({ asked, name }) => idOfKey(projectId, asked.key ?? name));
  const known = await existingRequirements(scope.db, ids);

  const results: Imported[] = [];
  for (const { name, asked, issue } of sources) {
    const requirement = await storeAsk(scope, projectId, asked, { issue });
    if (isRefusal(requirement)) return about(name, requirement);
    const same = requirement.digest === frozenDigest(draftOf(asked));

    results.push({
      source: name,
      outcome: !same ? "differs" : known.has(requirement.id) ? "exists" : "created",
      requirement,
    });
  }
  return results;
}

export const importRequirements = operation({
  name: "importRequirements",
  method: "POST",
  path: "/requirements/import",
  summary: "Write drafts from Markdown files or forge issues; one fault stops them all",
  rules: [
    "Give `files` or `issues`. Each file is Markdown that starts with a title.",
    scopeKeyRule,
  ],
  access: authors,
  body: importOrder,
  maxBodyBytes: ledgerLimits.importBytes,
  reply: z.object({ data: z.array(imported) }),
  status: 201,
  async run(context) {
    const { files, issues, scopeKeys } = context.body;
    const project = await reachProject(context, context.body.project);
    if (isRefusal(project)) return project;

    const fromFiles = files.map(({ name, text }) => {
      const key = name.replace(/^.*[/\\]/, "").replace(/\.(md|markdown)$/i, "");
      return read(name, text, { key, scopeKeys }, null);
    });
    const all = [...fromFiles, ...(await readIssues(context, project, issues, { scopeKeys }))];
    const sources = all.find(isRefusal) ?? (await resolved(context, project.id, all as Source[]));
    const data = isRefusal(sources) ? sources : await store(context, project.id, sources);
    return isRefusal(data) ? data : { data };
  },
});
