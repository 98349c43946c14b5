import type { Actor } from "../../../core/platform/access.ts";
import type { Page } from "../../../core/platform/api/shapes.ts";
import { apiLimits } from "../../../core/platform/limits.ts";
import { listProjects, type ProjectView } from "../../forges/projects/projects.ts";
import type { Operation } from "../../platform/operation.ts";
import { listMembers } from "../../workspaces/members.ts";
import type { Choice } from "../ui/inputs.tsx";
import { sentence } from "../ui/words.ts";
import type { PageContext } from "./page.ts";

/** Every row of a list that is small by nature: members, projects, connections, models. */
export async function wholeList<Path, Query, Body, Row>(
  { call }: PageContext,
  declared: Operation<Path, Query, Body, Page<Row>>,
  { params, query }: { params?: Record<string, string>; query?: object } = {},
): Promise<Row[]> {
  const rows: Row[] = [];
  let cursor: string | undefined;
  do {
    const page = await call(declared, {
      params,
      query: { ...query, cursor, limit: apiLimits.pageRows },
    });
    rows.push(...page.data);
    cursor = page.next ?? undefined;
  } while (cursor);
  return rows;
}

export function allProjects(context: PageContext): Promise<ProjectView[]> {
  return wholeList(context, listProjects);
}

export function projectChoices(projects: ProjectView[], none?: string): Choice[] {
  const choices = projects.map(({ slug }): Choice => [slug, slug]);
  return none ? [["", none], ...choices] : choices;
}

export function slugOf(projects: ProjectView[], id: string | null): string | undefined {
  return projects.find((project) => project.id === id)?.slug;
}

/** Records name people by id, so that erasing someone leaves them sound. */
export async function actorNames(context: PageContext): Promise<(actor: Actor | string) => string> {
  const names = new Map((await wholeList(context, listMembers)).map(({ id, name }) => [id, name]));
  return (actor) => {
    if (typeof actor !== "string" && actor.kind !== "member") return sentence(actor.kind);
    return names.get(typeof actor === "string" ? actor : actor.id) ?? "A former member";
  };
}
