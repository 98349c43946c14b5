import type { ProjectView } from "../../forges/projects/projects.ts";
import { projectChoices } from "../routing/names.ts";
import { useDrawing } from "./drawing.ts";
import { Select } from "./inputs.tsx";
import { Filter } from "./table.tsx";

const mostLinks = 5;

/** Narrows a page to one project: by links while they are few, and else by a menu. */
export function ProjectFilter({
  projects,
  all = "All projects",
}: {
  projects: ProjectView[];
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
