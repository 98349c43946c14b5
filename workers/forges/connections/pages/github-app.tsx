import { admins } from "../../../../core/platform/access.ts";
import { page } from "../../../console/routing/page.ts";
import { Form } from "../../../console/ui/form.tsx";
import { Check, Input } from "../../../console/ui/inputs.tsx";
import { Panel } from "../../../console/ui/parts.tsx";
import { beginGithubApp } from "../github-app.ts";

export const newAppPage = page({
  path: "/connections/new-app",
  section: "connections",
  access: admins,
  render: async ({ base }) => ({
    title: "Create a GitHub App",
    crumbs: [["Connections", `${base}/connections`]],
    lead: "The app is yours, and GitHub hands its key to this server alone. It can only read, unless you let it post.",
    body: (
      <Panel narrow>
        <Form name="begin" submit="Continue">
          <Input
            name="organization"
            label="Organisation"
            hint="Leave it empty for your own account."
          />
          <Input
            name="site"
            label="GitHub's address"
            type="url"
            value="https://github.com"
            required
          />
          <Check
            name="posting"
            label="Let it post comments and check runs"
            hint="Feedback still waits for an admin, unless you change that."
          />
        </Form>
      </Panel>
    ),
  }),
  forms: {
    begin: {
      access: admins,
      async submit({ call, fields }) {
        const body = {
          site: fields.text("site"),
          organization: fields.optional("organization"),
          posting: fields.flag("posting"),
        };
        const { url, manifest, webhooks } = await call(beginGithubApp, { body });
        const { origin, host } = new URL(url);
        const reveal = (
          <form method="post" action={url} class="stack tight">
            <input type="hidden" name="manifest" value={manifest} />
            <p>
              GitHub will ask you to name the app, and then where to install it.{" "}
              {!webhooks && "It cannot reach this address, so Assay will poll it each minute."}
            </p>
            <p>
              <button type="submit" class="primary">
                Go to {host}
              </button>
            </p>
          </form>
        );
        return { reveal, postsTo: origin };
      },
    },
  },
});
