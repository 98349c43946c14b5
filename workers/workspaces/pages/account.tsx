import { linkedLogins } from "../../../adapters/workspaces/sessions.ts";
import { authors, everyMember, principalOf } from "../../../core/platform/access.ts";
import { parseInput } from "../../../core/platform/api/refusal.ts";
import { displayName, iso } from "../../../core/platform/api/shapes.ts";
import { passkeyAttestation } from "../../../core/workspaces/sessions.ts";
import { must } from "../../console/routing/fields.ts";
import { type Done, type OpenContext, type PageContext, page } from "../../console/routing/page.ts";
import { Action, Form } from "../../console/ui/form.tsx";
import { Input } from "../../console/ui/inputs.tsx";
import { Facts, Note, Panel, Split, Term, Time } from "../../console/ui/parts.tsx";
import { Table } from "../../console/ui/table.tsx";
import { sentence } from "../../console/ui/words.ts";
import { gitHubOf } from "../sessions/github.ts";
import { addPasskey, enrolmentOptions, listPasskeys, removePasskey } from "../sessions/passkeys.ts";
import { closeSession } from "../sessions/session.ts";
import { inYourName, inYourNameForms } from "./in-your-name.tsx";

export const signInWords = {
  link: "A one-time link",
  passkey: "A passkey",
  github: "GitHub",
  token: "A bearer token, the weakest proof",
};

export async function signOut(context: OpenContext): Promise<Done> {
  await closeSession(context);
  return { notice: "You are signed out.", to: "/sign-in" };
}

async function forgePanel(context: PageContext) {
  const { db, caller, base, workspace } = context;
  const logins = await linkedLogins(db, caller.id);
  return (
    <Panel title="Forge accounts">
      <p class="muted">
        {logins.length > 0
          ? `Work by ${logins.join(", ")} counts as yours.`
          : "None is linked, so Assay cannot tell which work is yours. An admin can link one."}
      </p>
      {gitHubOf(context) && (
        <p>
          <a class="button" href={`/sign-in/github?link=${workspace.slug}&next=${base}/account`}>
            Link your GitHub account
          </a>
        </p>
      )}
    </Panel>
  );
}

export const accountPage = page({
  path: "/account",
  section: "account",
  access: everyMember,
  async render(context) {
    const { caller, seat, query, base } = context;
    const [held, accounts, made] = await Promise.all([
      listPasskeys(context),
      context.may({ access: authors }) && forgePanel(context),
      inYourName(context),
    ]);
    const side = (
      <>
        <Panel title="This session">
          <Facts
            of={[
              ["Role", sentence(principalOf(caller))],
              ["Signed in by", signInWords[seat.signIn]],
            ]}
          />
          <Form name="signOut" submit="Sign out" look="plain" />
        </Panel>
        {accounts}
      </>
    );

    return {
      title: caller.name,
      lead: "How you sign in.",
      body: (
        <Split side={side}>
          {query.welcome && held.length === 0 && (
            <Note tone="busy">
              You are in. That link worked once, so add a passkey now to be able to come back, or{" "}
              <a href={base}>go on without one</a>.
            </Note>
          )}
          {held.length > 0 && (
            <Panel title="Passkeys" flush>
              <Table
                rows={held}
                columns={[
                  ["Name", ({ name }) => <span class="title">{name}</span>],
                  ["Added", ({ createdAt }) => <Time at={iso(createdAt)} />],
                  ["Last used", ({ usedAt }) => <Time at={iso(usedAt)} />],
                  [
                    "Actions",
                    ({ id, name }) => (
                      <Action name="remove" id={id} label="Remove" confirm={`Remove ${name}?`} />
                    ),
                    "actions",
                  ],
                ]}
              />
            </Panel>
          )}
          <Panel title="Add a passkey">
            <p class="muted">
              A <Term of="passkey" /> signs you in with your device's fingerprint, face or PIN.
            </p>
            <Form name="add" passkey="options" submit="Add a passkey">
              <Input name="name" label="Name" value="This device" required />
            </Form>
          </Panel>
          {made}
        </Split>
      ),
    };
  },
  forms: {
    ...inYourNameForms,
    async options(context) {
      must(parseInput(displayName, context.fields.text("name"), "name"));
      return Response.json(must(await enrolmentOptions(context)));
    },
    async add(context) {
      const { fields, query, base } = context;
      const name = must(parseInput(displayName, fields.text("name"), "name")).value;
      must(await addPasskey(context, name, fields.json("passkey", passkeyAttestation)));
      return { notice: "The passkey is added.", to: query.welcome && base };
    },
    async remove(context) {
      must(await removePasskey(context, context.id));
      return { notice: "The passkey is removed." };
    },
    signOut: signOut,
  },
});
