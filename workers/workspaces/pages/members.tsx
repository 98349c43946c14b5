import { judgedOnlyBy } from "../../../adapters/workspaces/records.ts";
import { admins, operatorPersonId, role } from "../../../core/platform/access.ts";
import { refuse } from "../../../core/platform/api/refusal.ts";
import { must } from "../../console/routing/fields.ts";
import { type Done, type PageContext, page } from "../../console/routing/page.ts";
import { Action, Form } from "../../console/ui/form.tsx";
import { Check, Input, Select } from "../../console/ui/inputs.tsx";
import { Badge, Copyable, Note, Panel, Split, Term, Time } from "../../console/ui/parts.tsx";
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

const operatorsOwn =
  "The admin token, and the sessions and passkeys that came from it, end only when it is replaced.";

export const memberPage = page({
  path: "/members/{member}",
  section: "members",
  access: admins,
  async render(context) {
    const member = must(await reachMember(context, context.params.member));
    const operator = member.personId === operatorPersonId;
    const judged = (await judgedOnlyBy(context.db, member)).join(", ");
    const onlyJudge = judged && `Nobody else can give a verdict in ${judged}.`;
    const side = (
      <Panel title="Access">
        <p class="muted">
          {operator
            ? `This is whoever runs the server, and they stay an admin. ${operatorsOwn}`
            : "After a lost device, reset their sign-in and send a new link. Removing them also ends their grants."}
        </p>
        {onlyJudge && <Note tone="warn">{onlyJudge}</Note>}
        <div class="row">
          <Action
            name="reset"
            label="Reset sign-in"
            confirm={`End ${member.name}'s sessions, passkeys, links and tokens? ${operator ? operatorsOwn : ""}`}
          />
          {!operator && (
            <Action name="remove" label="Remove" confirm={`Remove ${member.name}? ${onlyJudge}`} />
          )}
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
              {judged && !operator && (
                <Check
                  name="unjudged"
                  label={`As a reader, let them leave ${judged} with no judge`}
                />
              )}
            </Form>
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    async update(context) {
      const { call, fields, db, params } = context;
      const member = must(await reachMember(context, params.member));
      const asked = fields.text("role") === "reader" && !fields.flag("unjudged");
      const judged =
        asked && member.personId !== operatorPersonId ? await judgedOnlyBy(db, member) : [];
      if (judged.length > 0) {
        const detail = `role: a reader cannot judge, and ${member.name} is the only judge of ${judged.join(", ")}. Name another judge first, or tick the box.`;
        must(refuse("conflict", "only_judge", detail));
      }

      await call(updateMember, {
        body: { name: fields.text("name"), role: fields.text("role") },
      });
      return { notice: "Saved." };
    },
    async reset(context) {
      const { personId } = must(await reachMember(context, context.params.member));
      await context.call(resetSignIn);
      return {
        notice:
          personId === operatorPersonId
            ? `Only what was made for them in this workspace is gone. ${operatorsOwn}`
            : "Their sessions, passkeys, links and tokens are gone.",
      };
    },
    async remove({ call, base }) {
      await call(removeMember);
      return { notice: "The member is removed.", to: `${base}/members` };
    },
  },
});
