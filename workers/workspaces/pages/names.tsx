import type { Project } from "../../../adapters/workspaces/tables.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { type PageContext, wholeList } from "../../console/routing/page.ts";
import { useDrawing } from "../../console/ui/drawing.ts";
import { type Choice, Select } from "../../console/ui/inputs.tsx";
import { Filter } from "../../console/ui/table.tsx";
import { sentence } from "../../console/ui/words.ts";
import { listMembers } from "../members.ts";

type Named = Pick<Project, "id" | "slug">;

/** Records name people by id, so that erasing someone leaves them sound. */
export async function actorNames(context: PageContext): Promise<(actor: Actor | string) => string> {
  const names = new Map((await wholeList(context, listMembers)).map(({ id, name }) => [id, name]));
  return (actor) => {
    if (typeof actor !== "string" && actor.kind !== "member") return sentence(actor.kind);
    return names.get(typeof actor === "string" ? actor : actor.id) ?? "A former member";
  };
}

export function projectChoices(projects: Named[], none?: string): Choice[] {
  const choices = projects.map(({ slug }): Choice => [slug, slug]);
  return none ? [["", none], ...choices] : choices;
}

export function slugOf(projects: Named[], id: string | null): string | undefined {
  return projects.find((project) => project.id === id)?.slug;
}

const mostLinks = 5;

/** Narrows a page to one project: by links while they are few, and else by a menu. */
export function ProjectFilter({
  projects,
  all = "All projects",
}: {
  projects: Named[];
  all?: string;
}) {
  const { query } = useDrawing().context;
  if (projects.length < 2 && !query.project) return null;
  if (projects.length <= mostLinks) {
    return (
      <Filter
        by="project"
        choices={[[all], ...projects.map(({ slug }): [string, string] => [slug, slug])]}
      />
    );
  }
  return (
    <form method="get" class="row">
      <Select
        name="project"
        label={<span class="unseen">Project</span>}
        choices={projectChoices(projects, all)}
        value={query.project}
      />
      <button type="submit">Show</button>
    </form>
  );
}
