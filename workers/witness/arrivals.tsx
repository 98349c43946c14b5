import * as z from "zod";
import { actorOf, authors } from "../../core/platform/access.ts";
import { pageOf } from "../../core/platform/api/shapes.ts";
import { waitsForAllowance } from "../../core/witness/state.ts";
import { Action } from "../console/ui/form.tsx";
import { Note, Outside } from "../console/ui/parts.tsx";
import { requirementNotes } from "../ledger/pages/requirement.tsx";
import { operation } from "../platform/operation.ts";
import { reachWitnessed } from "./reach.ts";

export const listArrivals = operation({
  name: "listArrivals",
  method: "GET",
  path: "/requirements/{requirement}/pull-requests",
  summary: "List the pull requests that name a requirement, and which wait to be allowed",
  access: authors,
  reply: pageOf(
    z.object({
      number: z.int(),
      url: z.string().nullable(),
      state: z.string(),
      draft: z.boolean(),
      head: z.string().nullable(),
      stranger: z.boolean(),
      waitsForAllowance: z.boolean(),
    }),
  ),
  reach: (context) => reachWitnessed(context, context.params.requirement),
  async run(_context, found) {
    const data = found.witness.pullRequests.map((known) => {
      const { number, url, state, draft, head } = known;
      return {
        number,
        url,
        state,
        draft,
        head,
        stranger: !known.trusted,
        waitsForAllowance: waitsForAllowance(known),
      };
    });
    return { data, next: null };
  },
});

export const allowPullRequest = operation({
  name: "allowPullRequest",
  method: "POST",
  path: "/requirements/{requirement}/pull-requests/{number}/allow",
  summary: "Let a stranger's pull request become an attempt, and take a lane",
  access: authors,
  reply: z.null(),
  reach: (context) => reachWitnessed(context, context.params.requirement),
  async run({ params, caller, receipt }, found) {
    return found.send(
      "allowPullRequest",
      { number: Number(params.number), by: actorOf(caller) },
      receipt,
    );
  },
});

export const strangersNotes = requirementNotes.insert({
  async render({ call }) {
    const { data } = await call(listArrivals);
    return data
      .filter((arrival) => arrival.waitsForAllowance)
      .map(({ number, url }) => (
        <Note tone="warn">
          <div class="lined">
            <span>
              A stranger's <Outside href={url}>pull request #{number}</Outside> names this
              requirement. It takes no lane until you allow it.
            </span>
            <Action name="allow" id={String(number)} label="Allow" />
          </div>
        </Note>
      ));
  },
  forms: {
    allow: {
      access: authors,
      async submit({ call, id }) {
        await call(allowPullRequest, { params: { number: id } });
        return { notice: "It can become an attempt." };
      },
    },
  },
});
