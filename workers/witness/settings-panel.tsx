import { admins } from "../../core/platform/access.ts";
import { witnessSettings } from "../../core/witness/settings.ts";
import { Form } from "../console/ui/form.tsx";
import { Check, Input, Select, TextArea } from "../console/ui/inputs.tsx";
import { Panel } from "../console/ui/parts.tsx";
import { projectPanels } from "../forges/projects/pages/project.tsx";
import { getWitnessSettings, updateWitnessSettings } from "./settings.ts";

export const reviewCheckPanel = projectPanels.insert({
  async render({ call }) {
    const { reviewCheck, reviewFailsOn } = await call(getWitnessSettings);
    return (
      <Panel title="The review's check">
        <Form name="reviewCheck" submit="Save the check">
          <Check
            name="reviewCheck"
            label="Write assay/review on every pull request"
            hint="Require it in branch protection. It never passes when a practice could not run."
            checked={reviewCheck}
          />
          <Select
            name="reviewFailsOn"
            label="The least severity that fails it"
            choices={witnessSettings.shape.reviewFailsOn.options}
            value={reviewFailsOn}
          />
        </Form>
      </Panel>
    );
  },
  forms: {
    reviewCheck: {
      access: admins,
      async submit({ call, fields }) {
        const body = {
          reviewCheck: fields.flag("reviewCheck"),
          reviewFailsOn: fields.optional("reviewFailsOn"),
        };
        await call(updateWitnessSettings, { body });
        return { notice: "Saved." };
      },
    },
  },
});

export const settingsPanel = projectPanels.insert({
  async render({ call }) {
    const witness = await call(getWitnessSettings);
    return (
      <Panel title="Judging and release">
        <Form name="witness" submit="Save">
          <Check
            name="passkeyRequired"
            label="Confirm each verdict with a passkey"
            hint="The passkey signs that verdict, and the constat says so. No token can then judge."
            checked={witness.passkeyRequired}
          />
          <Check
            name="publish"
            label="Gate pull requests, and show the ladder on them"
            hint="The check assay/evidence stays pending until a judge accepts."
            checked={witness.publish}
          />
          <Input
            name="evidenceDeadlineSeconds"
            label="Minutes to wait for evidence"
            type="number"
            value={witness.evidenceDeadlineSeconds / 60}
            required
          />
          <TextArea
            name="requiredChecks"
            label="The only CI checks that count"
            value={witness.requiredChecks.join("\n")}
            hint="One to a line; a last * matches any ending. Leave it empty to count them all."
          />
          <TextArea
            name="ignoredChecks"
            label="CI checks that do not count"
            value={witness.ignoredChecks.join("\n")}
            hint="They neither hold up a verdict nor make CI red."
          />
          <Input
            name="targetBranch"
            label="The branch that the work is for"
            value={witness.targetBranch}
            hint="Only a merge into it counts. Leave it empty for the default branch."
          />
          <Input
            name="liveUrl"
            label="An address that answers with the deployed commit"
            type="url"
            value={witness.liveUrl}
            hint="Assay reads it to see a release go live."
          />
        </Form>
      </Panel>
    );
  },
  forms: {
    witness: {
      access: admins,
      async submit({ call, fields }) {
        const body = {
          passkeyRequired: fields.flag("passkeyRequired"),
          publish: fields.flag("publish"),
          evidenceDeadlineSeconds: fields.number("evidenceDeadlineSeconds", 60),
          requiredChecks: fields.lines("requiredChecks"),
          ignoredChecks: fields.lines("ignoredChecks"),
          targetBranch: fields.optional("targetBranch") ?? null,
          liveUrl: fields.optional("liveUrl") ?? null,
        };
        await call(updateWitnessSettings, { body });
        return { notice: "Saved." };
      },
    },
  },
});
