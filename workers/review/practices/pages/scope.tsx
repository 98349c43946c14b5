import { admins } from "../../../../core/platform/access.ts";
import { page } from "../../../console/routing/page.ts";
import { Form } from "../../../console/ui/form.tsx";
import { type Choice, Pair, Select, TextArea } from "../../../console/ui/inputs.tsx";
import { Panel, Term } from "../../../console/ui/parts.tsx";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { ProjectFilter } from "../../../workspaces/pages/names.tsx";
import { getReviewScope, putReviewScope } from "../scope.ts";
import { placed } from "./list.tsx";

const treatments: Choice[] = [
  ["skip", "Only on request"],
  ["scripts_only", "Scripts only"],
  ["full", "In full"],
];

const lists = {
  people: ["Only these people", "Forge logins, one a line."],
  exceptPeople: ["Never these people", "Forge logins, one a line."],
  ignorePaths: ["Never these paths", "One glob a line."],
  readPaths: ["Always these paths", "Even if generated or vendored. One glob a line."],
} as const;
const listNames = Object.keys(lists) as (keyof typeof lists)[];

export const scopePage = page({
  path: "/review-scope",
  section: "practices",
  access: admins,
  async render(context) {
    const { project } = context.query;
    const [{ set }, projects] = await Promise.all([
      context.call(getReviewScope, { query: { project } }),
      allProjects(context),
    ]);
    const unset = (byDefault: string): Choice => [
      "",
      project ? "As the workspace" : `Default: ${byDefault}`,
    ];
    const treated = [unset("scripts only"), ...treatments];

    return {
      title: "Review scope",
      crumbs: [["Practices", placed(context, "/practices")]],
      lead: (
        <>
          The <Term of="review scope" /> of {project ?? "the whole workspace"}. What a project
          leaves empty, it inherits.
        </>
      ),
      body: (
        <>
          <ProjectFilter projects={projects} all="Whole workspace" />
          <Panel narrow>
            <Form name="save" submit="Save">
              <Pair>
                <Select
                  name="reviewed"
                  label="Review work"
                  choices={[unset("yes"), ["true", "Yes"], ["false", "No"]]}
                  value={set.reviewed?.toString()}
                />
                <Select
                  name="dependencyBots"
                  label="Dependency bots"
                  choices={treated}
                  value={set.dependencyBots}
                />
                <Select
                  name="strangers"
                  label="Strangers"
                  choices={treated}
                  value={set.strangers}
                />
              </Pair>
              <Pair>
                {listNames.map((name) => (
                  <TextArea
                    name={name}
                    label={lists[name][0]}
                    hint={lists[name][1]}
                    value={set[name]?.join("\n")}
                    code
                  />
                ))}
              </Pair>
            </Form>
          </Panel>
        </>
      ),
    };
  },
  forms: {
    async save({ call, fields, query: { project } }) {
      const { set } = await call(getReviewScope, { query: { project } });
      // An empty box cannot tell "inherit" from an empty list that was set, so that one is kept.
      const listed = (name: keyof typeof lists) =>
        fields.optional(name) ? fields.lines(name) : set[name]?.length ? undefined : set[name];
      const reviewed = fields.optional("reviewed");
      const given = Object.entries({
        reviewed: reviewed && reviewed === "true",
        dependencyBots: fields.optional("dependencyBots"),
        strangers: fields.optional("strangers"),
        ...Object.fromEntries(listNames.map((name) => [name, listed(name)])),
      });
      const body = Object.fromEntries(given.filter(([, value]) => value !== undefined));
      await call(putReviewScope, { query: { project }, body });
      return { notice: "Saved." };
    },
  },
});
