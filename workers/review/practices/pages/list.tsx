import { admins, authors } from "../../../../core/platform/access.ts";
import type { Definition } from "../../../../core/review/practices/definition.ts";
import {
  type PageContext,
  page,
  type Submission,
  wholeList,
} from "../../../console/routing/page.ts";
import { Action } from "../../../console/ui/form.tsx";
import { Badge, Meta, Panel, Term } from "../../../console/ui/parts.tsx";
import { Filter } from "../../../console/ui/table.tsx";
import { sentence } from "../../../console/ui/words.ts";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { ProjectFilter } from "../../../workspaces/pages/names.tsx";
import { listPractices, type PracticeView } from "../reading.ts";
import { putPractice, switchPractice } from "../writing.ts";
import { followForm, followingPanel } from "./following.tsx";

export function checkedBy({ reviewedBy, script }: Definition): string {
  if (reviewedBy !== "assay")
    return reviewedBy === "people" ? "Checked by people" : "Guidance only";
  return script ? "Checked by a script" : "Judged by a model";
}

/** Keeps an address within the project whose practices are being looked at. */
export function placed({ base, query }: PageContext, path: string): string {
  return base + path + (query.project ? `?project=${encodeURIComponent(query.project)}` : "");
}

export const placeOf = ({ query }: PageContext) => ({ query: { project: query.project } });

export const switchForm = {
  access: admins,
  async submit({ call, query, id, fields }: PageContext & Submission) {
    const body = { enabled: fields.flag("enabled") };
    const raw = { params: { practice: id }, query: { project: query.project }, body };
    const { definition } = await call(switchPractice, raw);
    return { notice: `“${definition.title}” is ${body.enabled ? "on" : "off"}.` };
  },
};

export function Switch({ of: { practice, enabled } }: { of: PracticeView }) {
  const label = enabled ? "Turn off" : "Turn on";
  return (
    <Action name="switch" id={practice} label={label} values={enabled ? {} : { enabled: "" }} />
  );
}

export const practicesPage = page({
  path: "/practices",
  section: "practices",
  access: authors,
  async render(context) {
    const { query, may } = context;
    const [all, projects] = await Promise.all([
      wholeList(context, listPractices, { query: { project: query.project } }),
      allProjects(context),
    ]);
    const following = query.project && (await followingPanel(context, query.project));
    const on = all.filter(({ enabled }) => enabled).length;
    const shown = all.filter(({ enabled }) => !query.show || enabled === (query.show === "on"));

    return {
      title: "Practices",
      lead: (
        <>
          A <Term of="practice" /> is one thing that your team expects of its work. {on} of{" "}
          {all.length} are on{query.project && ` in ${query.project}`}.
        </>
      ),
      actions: may(putPractice) && (
        <>
          <a class="button" href={placed(context, "/review-scope")}>
            Review scope
          </a>
          <a class="button primary" href={placed(context, "/new-practice")}>
            Write a practice
          </a>
        </>
      ),
      body: (
        <>
          <div class="spread">
            <Filter by="show" choices={[["All"], ["On", "on"], ["Off", "off"]]} />
            <ProjectFilter projects={projects} all="Whole workspace" />
          </div>
          {following}
          <div class="columns">
            {[
              ...Map.groupBy(
                shown.toSorted((a, b) => a.group.localeCompare(b.group)),
                ({ group }) => group,
              ),
            ].map(([group, practices]) => (
              <Panel title={sentence(group)} flush>
                <ul class="list">
                  {practices.map((one) => (
                    <li class="lined">
                      <div>
                        <a class="title" href={placed(context, `/practices/${one.practice}`)}>
                          {one.definition.title}
                        </a>
                        <Meta
                          of={[
                            checkedBy(one.definition),
                            sentence(one.definition.severity),
                            one.definedBy !== "catalogue" &&
                              (one.inCatalogue ? "Edited" : "Your own"),
                            [one.definedBy, one.enabledBy].includes("repository") &&
                              "From the repository",
                            one.enabledBy === "project" && "Chosen for this project",
                          ]}
                        />
                      </div>
                      {one.enabled && <Badge tone="good">On</Badge>}
                      {may(switchPractice) && <Switch of={one} />}
                    </li>
                  ))}
                </ul>
              </Panel>
            ))}
          </div>
        </>
      ),
    };
  },
  forms: { switch: switchForm, follow: followForm },
});
