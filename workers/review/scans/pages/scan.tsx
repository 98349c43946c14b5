import type { Child } from "hono/jsx";
import { admins, authors } from "../../../../core/platform/access.ts";
import { scanLimits } from "../../../../core/platform/limits.ts";
import { figure } from "../../../../core/platform/wording.ts";
import { explain } from "../../../../core/review/examine/admission/reasons.ts";
import { hasEnded } from "../../../../core/review/examine/review.ts";
import type { ScanView } from "../../../../core/review/scans/scan.ts";
import { must, orNull } from "../../../console/routing/fields.ts";
import { type PageContext, page } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { Input } from "../../../console/ui/inputs.tsx";
import {
  Facts,
  Hash,
  Live,
  Meta,
  Note,
  Panel,
  Split,
  Status,
  Time,
} from "../../../console/ui/parts.tsx";
import { Pager, Table } from "../../../console/ui/table.tsx";
import { compact, count, sentence } from "../../../console/ui/words.ts";
import { reachProject } from "../../../workspaces/reach.ts";
import { InProject, PracticeLink, ProblemShown } from "../../examine/pages/observations.tsx";
import { getScanReport } from "../report.ts";
import { cancelScan, getScan, resumeScan } from "../scans.ts";
import { leftOutPanel, statesOf } from "./files.tsx";

const sum = (counts: Record<string, number>): number =>
  Object.values(counts).reduce((a, b) => a + b, 0);

function tallies(counts: Record<string, number>): [string, string][] {
  return Object.entries(counts).flatMap(([name, total]) =>
    total ? [[sentence(name), figure(total)]] : [],
  );
}

function Practices({ of }: { of: ScanView }) {
  const rows = Object.entries(of.practices).map(([practice, tally]) => ({ practice, ...tally }));
  if (rows.length === 0) return null;
  return (
    <Panel title="Files, by practice" flush>
      <Table
        rows={rows}
        columns={[
          [
            "Practice",
            ({ practice, withheld }) => (
              <>
                <PracticeLink of={practice} />
                <Meta of={Object.keys(withheld).map((reason) => explain(reason).sentence)} />
              </>
            ),
          ],
          ["Met", ({ outcomes }) => figure(outcomes.met ?? 0), "figures"],
          ["Not met", ({ outcomes }) => figure(outcomes.not_met ?? 0), "figures"],
          ["Not applicable", ({ outcomes }) => figure(outcomes.does_not_apply ?? 0), "figures"],
          ["Undetermined", ({ outcomes }) => figure(outcomes.could_not_determine ?? 0), "figures"],
          ["Withheld", ({ withheld }) => figure(sum(withheld)), "figures"],
        ]}
      />
    </Panel>
  );
}

async function problems({ call, query }: PageContext) {
  const report = await orNull(call(getScanReport, { query }));
  if (!report || (report.data.length === 0 && !report.next && !query.cursor)) return null;
  return (
    <Panel title="Problems" flush>
      <ul class="list">
        {report.data.map((problem) => (
          <li class="stack tight">
            <PracticeLink of={problem.practice} />
            <ProblemShown of={problem} />
          </li>
        ))}
      </ul>
      <Pager next={report.next} />
    </Panel>
  );
}

/** A budget too small for one call would stop the next scan too, so the usual one is the least offered. */
function Resume({ of: { order } }: { of: ScanView }) {
  return (
    <Panel title="Carry on">
      <Form name="resume" submit="Resume">
        <Input
          name="budgetTokens"
          label="New budget, in tokens"
          type="number"
          value={Math.max(order.budgetTokens, scanLimits.defaultBudgetTokens)}
          hint="What is examined already costs nothing again."
          required
        />
      </Form>
    </Panel>
  );
}

export const scanPage = page({
  path: "/scans/{scan}",
  section: "scans",
  access: authors,
  async render(context) {
    const { call, base } = context;
    const scan = await call(getScan);
    const { status, progress, usage, stopReason } = scan;
    const ended = hasEnded(status);
    const [{ slug }, leftOut, found] = await Promise.all([
      reachProject(context, scan.projectId).then(must),
      ended && leftOutPanel(context, scan),
      ended && problems(context),
    ]);
    const files = `${base}/scans/${scan.id}/files`;
    const inventory = statesOf(scan).map(({ state, label, total }): [string, Child] => [
      label,
      <a href={`${files}?state=${state}`}>{figure(total)}</a>,
    ]);

    const side = (
      <>
        {ended && status !== "complete" && context.may(resumeScan) && <Resume of={scan} />}
        <Panel title="Inventory">
          <Facts of={[["Files", figure(progress.total)], ...inventory]} />
          <small>{`${count(usage.calls, "model call")}, ${compact(usage.tokens)} of ${compact(scan.order.budgetTokens)} tokens.`}</small>
        </Panel>
        {sum(scan.exclusions) > 0 && (
          <Panel title="Excluded, and not examined">
            <Facts of={tallies(scan.exclusions)} />
          </Panel>
        )}
      </>
    );

    return {
      title: `Scan of ${slug}`,
      crumbs: [["Scans", `${base}/scans`]],
      lead: (
        <>
          <Status of={status} />{" "}
          <Meta of={[scan.version && <Hash of={scan.version} />, <Time at={scan.createdAt} />]} />
        </>
      ),
      actions: !ended && context.may(cancelScan) && (
        <Action name="cancel" label="Cancel the scan" />
      ),
      body: (
        <Split side={side}>
          {stopReason && (
            <Note tone="warn">
              {scan.stopDetail || explain(stopReason).sentence}
              {ended &&
                ` It got through ${figure(progress.ended)} of ${count(progress.total, "file")}.`}
            </Note>
          )}
          {!ended && (
            <Panel>
              <label>
                {progress.total > 0
                  ? `${figure(progress.ended)} of ${count(progress.total, "file")}`
                  : "Taking the inventory"}
                <progress value={progress.ended} max={progress.total || 1} />
              </label>
              <Live />
            </Panel>
          )}
          {leftOut}
          <InProject value={slug}>
            <Practices of={scan} />
            {found}
          </InProject>
        </Split>
      ),
    };
  },
  forms: {
    cancel: {
      access: admins,
      async submit({ call }) {
        await call(cancelScan);
        return { notice: "The scan is stopping. What it examined is kept." };
      },
    },
    resume: {
      access: admins,
      async submit({ call, fields, base }) {
        const body = { budgetTokens: fields.number("budgetTokens") };
        return { to: `${base}/scans/${(await call(resumeScan, { body })).scanId}` };
      },
    },
  },
});
