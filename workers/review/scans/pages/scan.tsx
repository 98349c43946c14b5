import { admins, authors } from "../../../../core/platform/access.ts";
import { figure } from "../../../../core/platform/wording.ts";
import { explain } from "../../../../core/review/examine/admission/reasons.ts";
import { hasEnded } from "../../../../core/review/examine/review.ts";
import type { ScanView } from "../../../../core/review/scans/scan.ts";
import { orNull } from "../../../console/routing/fields.ts";
import { type PageContext, page } from "../../../console/routing/page.ts";
import { Action } from "../../../console/ui/form.tsx";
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
import { getProject } from "../../../forges/projects/projects.ts";
import { PracticeLink, ProblemShown } from "../../examine/pages/observations.tsx";
import { getScanReport } from "../report.ts";
import { cancelScan, getScan, resumeScan } from "../scans.ts";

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

export const scanPage = page({
  path: "/scans/{scan}",
  section: "scans",
  access: authors,
  async render(context) {
    const { call, base } = context;
    const scan = await call(getScan);
    const { status, progress, usage, stopReason } = scan;
    const { slug } = await call(getProject, { params: { project: scan.projectId } });
    const ended = hasEnded(status);
    const [move, label] = ended ? ["resume", "Resume"] : ["cancel", "Cancel the scan"];

    const side = (
      <>
        <Panel title="Inventory">
          <Facts of={[["Files", figure(sum(scan.files))], ...tallies(scan.files)]} />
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
      actions: context.may(cancelScan) && status !== "complete" && (
        <Action name={move} label={label} />
      ),
      body: (
        <Split side={side}>
          {stopReason && <Note tone="warn">{scan.stopDetail || explain(stopReason).sentence}</Note>}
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
          <Practices of={scan} />
          {ended && (await problems(context))}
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
      submit: async ({ call, base }) => ({
        to: `${base}/scans/${(await call(resumeScan)).scanId}`,
      }),
    },
  },
});
