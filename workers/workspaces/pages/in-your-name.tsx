import { commitAll, findOwned } from "../../../adapters/platform/database.ts";
import { members } from "../../../adapters/platform/tables.ts";
import { madeFor } from "../../../adapters/workspaces/audit.ts";
import { liveTokensOf } from "../../../adapters/workspaces/records.ts";
import { forgetSignIns, hasUnusedLink } from "../../../adapters/workspaces/sessions.ts";
import { signInLinks } from "../../../adapters/workspaces/tables.ts";
import { notFound } from "../../../core/platform/api/refusal.ts";
import { iso } from "../../../core/platform/api/shapes.ts";
import { must } from "../../console/routing/fields.ts";
import type { Done, PageContext, Submission } from "../../console/routing/page.ts";
import { Action } from "../../console/ui/form.tsx";
import { Meta, Panel, Time } from "../../console/ui/parts.tsx";
import { audit } from "../../platform/operation.ts";
import { revocation } from "../tokens.ts";

const linksShown = 5;

/** Whatever can act as the person, or could, and who made it. A reader sees this too. */
export async function inYourName({ db, workspace, caller, now }: PageContext) {
  const [tokens, made, unused] = await Promise.all([
    liveTokensOf(db, caller.id, now),
    madeFor(db, workspace.id, caller.id),
    hasUnusedLink(db, caller.id, now),
  ]);
  const links = made.filter(({ name }) => name === "member.invited").slice(0, linksShown);
  if (tokens.length + links.length === 0) return null;

  const ids = [...new Set(made.map(({ actor }) => actor.id))];
  const makers = await Promise.all(ids.map((id) => findOwned(db, members, workspace.id, id)));
  const madeBy = (event?: (typeof made)[number]) => {
    if (event?.actor.id === caller.id) return "made by you";
    const maker = makers.find((member) => member?.id === event?.actor.id);
    return event && `made by ${maker?.name ?? "a former member"}`;
  };

  return (
    <Panel title="Made in your name" flush>
      <ul class="list">
        {tokens.map(({ id, name, createdAt }) => (
          <li class="lined">
            <div>
              <span class="title">The token “{name}”</span>
              <Meta
                of={[
                  madeBy(made.find(({ subject }) => subject === id)),
                  <Time at={iso(createdAt)} />,
                ]}
              />
            </div>
            <Action
              name="revoke"
              id={id}
              label="Revoke"
              confirm={`Revoke ${name}? Whatever uses it stops at once.`}
            />
          </li>
        ))}
        {links.map((link, index) => (
          <li class="lined">
            <div>
              <span class="title">A link that signs in as you</span>
              <Meta
                of={[
                  madeBy(link),
                  <Time at={iso(link.createdAt)} />,
                  unused && index === 0 ? "not used yet" : "used or ended",
                ]}
              />
            </div>
            {unused && index === 0 && <Action name="endLink" label="End it" />}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export const inYourNameForms = {
  async revoke(context: PageContext & Submission): Promise<Done> {
    const { db, caller, now, id } = context;
    const own = await liveTokensOf(db, caller.id, now);
    const token = must(own.find((one) => one.id === id) ?? notFound("token", id));
    await commitAll(db, revocation(context, token.id));
    return { notice: "The token is revoked." };
  },
  async endLink(context: PageContext): Promise<Done> {
    const { db, caller } = context;
    const ended = forgetSignIns(db, caller.id, [signInLinks]);
    await commitAll(db, [...ended, audit(context, "member.link_ended", caller.id)]);
    return { notice: "The link no longer works." };
  },
};
