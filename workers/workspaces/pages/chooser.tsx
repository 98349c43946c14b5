import { refuse } from "../../../core/platform/api/refusal.ts";
import { apiLimits } from "../../../core/platform/limits.ts";
import { must } from "../../console/routing/fields.ts";
import { type OpenContext, openPage } from "../../console/routing/page.ts";
import { isOperator } from "../../console/seats.ts";
import { Form } from "../../console/ui/form.tsx";
import { Input } from "../../console/ui/inputs.tsx";
import { Panel } from "../../console/ui/parts.tsx";
import { Pager } from "../../console/ui/table.tsx";
import { invokeOnDeployment } from "../../platform/invoke.ts";
import { createWorkspace, listWorkspaces } from "../workspaces.ts";
import { signOut } from "./account.tsx";

const operatorOnly = refuse("forbidden", "operator_only", "Only the operator creates workspaces.");

async function workspacesOf(context: OpenContext) {
  if (!context.seats.some(isOperator)) {
    return { data: context.seats.flatMap(({ workspace }) => workspace ?? []), next: null };
  }
  const query = { cursor: context.query.cursor, limit: apiLimits.pageRows };
  return must(await invokeOnDeployment(listWorkspaces, context, { query }));
}

export const homePage = openPage({
  path: "/",
  access: "public",
  async render(context) {
    if (context.seats.length === 0) return context.http.redirect("/sign-in", 303);

    const [only, another] = (await workspacesOf(context)).data;
    return context.http.redirect(only && !another ? `/w/${only.slug}` : "/workspaces", 303);
  },
});

export const chooserPage = openPage({
  path: "/workspaces",
  access: "public",
  async render(context) {
    if (context.seats.length === 0) return context.http.redirect("/sign-in", 303);

    const { data, next } = await workspacesOf(context);
    return {
      title: "Workspaces",
      body: (
        <>
          {data.length > 0 && (
            <Panel flush>
              <ul class="list">
                {data.map(({ slug, name }) => (
                  <li>
                    <a class="title" href={`/w/${slug}`}>
                      {name}
                    </a>
                    <small>{slug}</small>
                  </li>
                ))}
              </ul>
              <Pager next={next} />
            </Panel>
          )}
          {context.seats.some(isOperator) ? (
            <Form name="create" summary={data.length > 0 && "New workspace"} submit="Create">
              <Input name="name" label="Name" required />
              <Input name="slug" label="Slug" hint="Its name in addresses." required />
            </Form>
          ) : (
            <p class="muted">
              To reach another workspace, <a href="/sign-in">sign in to it</a>.
            </p>
          )}
          <Form name="signOut" submit="Sign out" look="plain" />
        </>
      ),
    };
  },
  forms: {
    async create(context) {
      if (!context.seats.some(isOperator)) must(operatorOnly);

      const body = { name: context.fields.text("name"), slug: context.fields.optional("slug") };
      const { slug } = must(await invokeOnDeployment(createWorkspace, context, { body }));
      return { to: `/w/${slug}` };
    },
    signOut: signOut,
  },
});
