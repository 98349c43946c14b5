import { authors } from "../../core/platform/access.ts";
import type { ReleaseView } from "../../core/witness/release.ts";
import { must } from "../console/routing/fields.ts";
import type { Page, PageContext } from "../console/routing/page.ts";
import { Action, Form } from "../console/ui/form.tsx";
import { Input } from "../console/ui/inputs.tsx";
import { Facts, Hash, Panel, Status, Term, Time } from "../console/ui/parts.tsx";
import { requirementSide } from "../ledger/pages/requirement.tsx";
import { reachRequirement } from "../ledger/reach.ts";
import { abandonRelease, listReleases, requeueRelease, waiveRelease } from "./releases.ts";

/** A release, with each way out of the state that it is in. `current` is false once it is history. */
export function ReleasePanel({ of, current }: { of: ReleaseView; current: boolean }) {
  const { id, state, reason, mergeCommit, liveCommit, updatedAt } = of;
  return (
    <Panel title={<Term of="release">Release</Term>} aside={<Status of={state} />}>
      {reason && <p class="written">{reason}</p>}
      <Facts
        of={[
          ["Merged as", mergeCommit && <Hash of={mergeCommit} />],
          ["Live at", liveCommit && <Hash of={liveCommit} />],
          ["Changed", <Time at={updatedAt} />],
        ]}
      />
      {current && state === "waiting_for_person" && (
        <Action name="requeue" id={id} label="Queue it again" />
      )}
      {current && state === "refused" && (
        <Form name="abandon" id={id} submit="Give up this pull request" look="plain">
          <small>You can then retry, edit or withdraw the requirement. The constat stands.</small>
        </Form>
      )}
      {current && ["queued", "waiting_for_person", "refused"].includes(state) && (
        <Form name="waive" id={id} summary="Stop waiting for a merge" submit="Waive" look="plain">
          <Input
            name="reason"
            label="Why"
            hint="Its scope keys are freed, and what depends on it may start."
            required
          />
        </Form>
      )}
    </Panel>
  );
}

export async function newestRelease(
  { call }: PageContext,
  project: string,
  requirement: string,
): Promise<ReleaseView | undefined> {
  const query = { requirement, limit: 1 };
  return (await call(listReleases, { params: { project }, query })).data[0];
}

/** The release that the page's requirement waits on, or ended with, if it is verified. */
export async function currentRelease(
  context: PageContext<"{requirement}">,
): Promise<ReleaseView | undefined> {
  const { row } = must(await reachRequirement(context, context.params.requirement));
  return row.state === "verified" ? newestRelease(context, row.projectId, row.id) : undefined;
}

export const releaseForms: Page["forms"] = {
  requeue: {
    access: authors,
    async submit({ call, id }) {
      await call(requeueRelease, { params: { release: id } });
      return { notice: "It is queued again." };
    },
  },
  abandon: {
    access: authors,
    async submit({ call, id, base }) {
      const { requirementId } = await call(abandonRelease, { params: { release: id } });
      return {
        notice: "Nothing waits for that pull request now.",
        to: `${base}/requirements/${requirementId}`,
      };
    },
  },
  waive: {
    access: authors,
    async submit({ call, id, fields }) {
      const body = { reason: fields.text("reason") };
      await call(waiveRelease, { params: { release: id }, body });
      return { notice: "The release is waived." };
    },
  },
};

export const releaseBesideRequirement = requirementSide.insert({
  async render(context) {
    const release = await currentRelease(context as PageContext<"{requirement}">);
    return release && <ReleasePanel of={release} current />;
  },
  forms: releaseForms,
});
