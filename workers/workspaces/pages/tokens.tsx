import { projectNames } from "../../../adapters/workspaces/records.ts";
import { admins, authors } from "../../../core/platform/access.ts";
import { daySeconds } from "../../../core/platform/time.ts";
import { page } from "../../console/routing/page.ts";
import { Action, Form } from "../../console/ui/form.tsx";
import { type Choice, Input, Select } from "../../console/ui/inputs.tsx";
import { Badge, Copyable, Empty, Meta, Panel, Split, Term, Time } from "../../console/ui/parts.tsx";
import { Table } from "../../console/ui/table.tsx";
import { sentence } from "../../console/ui/words.ts";
import { createToken, listTokens, revokeToken } from "../tokens.ts";
import { actorNames, projectChoices, slugOf } from "./names.tsx";

const kinds: Choice[] = [
  ["member", "Me, from the command line"],
  ["runner", "A runner, which takes work"],
  ["reporter", "CI, which uploads reports"],
];

export const tokensPage = page({
  path: "/tokens",
  section: "tokens",
  access: authors,
  async render(context) {
    const { call, query, now } = context;
    const [{ data, next }, projects, nameOf] = await Promise.all([
      call(listTokens, { query }),
      projectNames(context.db, context.workspace.id),
      actorNames(context),
    ]);
    const admin = context.may({ access: admins });
    const live = (token: (typeof data)[number]) =>
      !token.revokedAt && Date.parse(token.expiresAt) > now;

    const side = (
      <Panel title="New token">
        <Form name="create" submit="Create token">
          <Input name="name" label="Name" required />
          <Select name="kind" label="For" choices={admin ? kinds : kinds.slice(0, 1)} />
          {admin && (
            <Select
              name="project"
              label="Project"
              hint="Ties a runner's or CI's token to one project."
              choices={projectChoices(projects, "Any")}
            />
          )}
          <Input name="expiresInSeconds" label="Days until it expires" type="number" value={365} />
        </Form>
      </Panel>
    );

    return {
      title: "Tokens",
      lead: (
        <>
          A <Term of="token" /> works in this workspace alone. Assay keeps only its hash.
        </>
      ),
      body: (
        <Split side={side}>
          <Panel flush>
            <Table
              rows={data}
              next={next}
              empty={
                <Empty title="No tokens yet">The command line, runners and CI each need one.</Empty>
              }
              columns={[
                [
                  "Name",
                  ({ name, memberId, projectId }) => (
                    <>
                      <span class="title">{name}</span>
                      <Meta of={[memberId && nameOf(memberId), slugOf(projects, projectId)]} />
                    </>
                  ),
                ],
                ["Kind", ({ kind }) => sentence(kind)],
                ["Created", ({ createdAt }) => <Time at={createdAt} />],
                [
                  "Expires",
                  (token) =>
                    live(token) ? (
                      <Time at={token.expiresAt} />
                    ) : (
                      <Badge>{token.revokedAt ? "Revoked" : "Expired"}</Badge>
                    ),
                ],
                [
                  "Actions",
                  (token) =>
                    live(token) && (
                      <Action
                        name="revoke"
                        id={token.id}
                        label="Revoke"
                        confirm={`Revoke ${token.name}? Whatever uses it stops at once.`}
                      />
                    ),
                  "actions",
                ],
              ]}
            />
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    async create({ call, fields, origin, workspace }) {
      const body = {
        name: fields.text("name"),
        kind: fields.text("kind"),
        project: fields.optional("project"),
        expiresInSeconds: fields.number("expiresInSeconds", daySeconds),
      };
      const { token } = await call(createToken, { body });
      const reveal = (
        <>
          <p>Copy the token now. It is not shown again.</p>
          <Copyable text={token} />
          <p>
            To use it, run <code>{`assay login ${origin} --workspace ${workspace.slug}`}</code> and
            paste it.
          </p>
        </>
      );
      return { reveal };
    },
    async revoke({ call, id }) {
      await call(revokeToken, { params: { token: id } });
      return { notice: "The token is revoked." };
    },
  },
});
