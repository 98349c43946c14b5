import { admins, role } from "../../../core/platform/access.ts";
import { must } from "../../console/routing/fields.ts";
import { type Done, type PageContext, page } from "../../console/routing/page.ts";
import { Action, Form } from "../../console/ui/form.tsx";
import { Input, Select } from "../../console/ui/inputs.tsx";
import { Badge, Copyable, Panel, Split, Term, Time } from "../../console/ui/parts.tsx";
import { Table } from "../../console/ui/table.tsx";
import { sentence } from "../../console/ui/words.ts";
import { createMember, listMembers, reachMember, removeMember, updateMember } from "../members.ts";
import { inviteMember, resetSignIn } from "../sessions/links.ts";

async function invite({ call }: PageContext, member: string, name: string): Promise<Done> {
  const { url, expiresAt } = await call(inviteMember, { params: { member } });
  const reveal = (
    <>
      <p>
        Send this link to <strong>{name}</strong>, and nobody else. It is shown only now, works
        once, and expires <Time at={expiresAt} />.
      </p>
      <Copyable text={url} />
    </>
  );
  return { reveal };
}

const roles = (
  <>
    An <Term of="admin" /> runs the workspace, an <Term of="author" /> works in it, and a{" "}
    <Term of="reader" /> sees only sealed work. Judges and readers are named in each project.
  </>
);

export const membersPage = page({
  path: "/members",
  section: "members",
  access: admins,
  async render({ call, query, caller, base }) {
    const { data, next } = await call(listMembers, { query });
    const side = (
      <Panel title="Invite someone">
        <Form name="add" submit="Make their link">
          <Input name="name" label="Name" required />
          <Select name="role" label="Role" choices={role.options} value="author" />
        </Form>
      </Panel>
    );

    return {
      title: "Members",
      lead: roles,
      body: (
        <Split side={side}>
          <Panel flush>
            <Table
              rows={data}
              next={next}
              columns={[
                [
                  "Name",
                  ({ id, name }) => (
                    <>
                      <a class="title" href={`${base}/members/${id}`}>
                        {name}
                      </a>{" "}
                      {id === caller.id && <Badge>You</Badge>}
                    </>
                  ),
                ],
                ["Role", (member) => sentence(member.role)],
                ["Added", ({ createdAt }) => <Time at={createdAt} />],
                [
                  "Actions",
                  ({ id, name }) => (
                    <Action name="invite" id={id} values={{ name }} label="New link" />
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
    async add(context) {
      const body = { name: context.fields.text("name"), role: context.fields.text("role") };
      const { id, name } = await context.call(createMember, { body });
      return invite(context, id, name);
    },
    invite: (context) => invite(context, context.id, context.fields.text("name")),
  },
});

export const memberPage = page({
  path: "/members/{member}",
  section: "members",
  access: admins,
  async render(context) {
    const member = must(await reachMember(context, context.params.member));
    const side = (
      <Panel title="Access">
        <p class="muted">
          After a lost device, reset their sign-in and send a new link. Removing them also ends
          their tokens and grants.
        </p>
        <div class="row">
          <Action
            name="reset"
            label="Reset sign-in"
            confirm={`End ${member.name}'s sessions, and remove their passkeys and links?`}
          />
          <Action name="remove" label="Remove" confirm={`Remove ${member.name}?`} />
        </div>
      </Panel>
    );

    return {
      title: member.name,
      crumbs: [["Members", `${context.base}/members`]],
      body: (
        <Split side={side}>
          <Panel title="Name and role">
            <Form name="update" submit="Save">
              <Input name="name" label="Name" value={member.name} required />
              <Select
                name="role"
                label="Role"
                choices={role.options}
                value={member.role}
                hint={roles}
              />
            </Form>
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    async update({ call, fields }) {
      await call(updateMember, {
        body: { name: fields.text("name"), role: fields.text("role") },
      });
      return { notice: "Saved." };
    },
    async reset({ call }) {
      await call(resetSignIn);
      return { notice: "Their sessions, passkeys and links are gone." };
    },
    async remove({ call, base }) {
      await call(removeMember);
      return { notice: "The member is removed.", to: `${base}/members` };
    },
  },
});
