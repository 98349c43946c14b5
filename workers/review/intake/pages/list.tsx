import { workKind } from "../../../../core/forges/record.ts";
import { authors } from "../../../../core/platform/access.ts";
import { page } from "../../../console/routing/page.ts";
import { Form } from "../../../console/ui/form.tsx";
import { Input, Pair, Select } from "../../../console/ui/inputs.tsx";
import { Empty, Hash, Meta, Panel, Status, Time } from "../../../console/ui/parts.tsx";
import { Filter, Table } from "../../../console/ui/table.tsx";
import { sentence } from "../../../console/ui/words.ts";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { ProjectFilter, projectChoices, slugOf } from "../../../workspaces/pages/names.tsx";
import { requestReview } from "../../examine/requests.ts";
import { listItems } from "../items.ts";
import { ItemLink, kindOf, workTabs } from "./titles.tsx";

export const itemsPage = page({
  path: "/items",
  section: "items",
  access: authors,
  async render(context) {
    const { call, query } = context;
    const [{ data, next }, projects] = await Promise.all([
      call(listItems, { query: { kind: "work", ...query } }),
      allProjects(context),
    ]);
    const kinds = workKind.options.map((kind): [string, string] => [`${sentence(kind)}s`, kind]);
    const connected = projects.filter(({ connectionId }) => connectionId);

    return {
      title: "Work",
      tabs: workTabs(context),
      body: (
        <>
          <div class="spread">
            <Filter by="kind" choices={[["All"], ...kinds]} />
            <ProjectFilter projects={projects} />
          </div>
          <Panel flush>
            <Table
              rows={data}
              next={next}
              empty={
                <Empty title="No work here yet">
                  Pull requests and issues appear as the forge reports them.
                </Empty>
              }
              columns={[
                [
                  "Item",
                  (item) => (
                    <>
                      <ItemLink of={item} />
                      <Meta of={[kindOf(item), slugOf(projects, item.projectId), item.author]} />
                    </>
                  ),
                ],
                [
                  "State",
                  ({ state, draft }) =>
                    state && <Status of={draft && state === "open" ? "draft" : state} />,
                ],
                ["Head", ({ head }) => head && <Hash of={head} />],
                ["Changed", ({ updatedAt }) => <Time at={updatedAt} />],
              ]}
            />
          </Panel>
          {connected.length > 0 && (
            <div class="narrow">
              <Form name="review" summary="Review a pull request now" submit="Review">
                <Pair>
                  <Select name="project" label="Project" choices={projectChoices(connected)} />
                  <Input name="pullRequest" label="Its number" type="number" required />
                </Pair>
              </Form>
            </div>
          )}
        </>
      ),
    };
  },
  forms: {
    async review({ call, fields, base }) {
      const body = {
        project: fields.text("project"),
        pullRequest: fields.number("pullRequest") ?? 0,
      };
      const { itemId, reviewId } = await call(requestReview, { body });
      return { to: reviewId ? `${base}/reviews/${reviewId}` : `${base}/items/${itemId}` };
    },
  },
});
