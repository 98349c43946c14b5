import { authors } from "../../../../core/platform/access.ts";
import { figure } from "../../../../core/platform/wording.ts";
import { explain } from "../../../../core/review/examine/admission/reasons.ts";
import type { FileState, ScanView } from "../../../../core/review/scans/scan.ts";
import { orNull } from "../../../console/routing/fields.ts";
import { type PageContext, page } from "../../../console/routing/page.ts";
import { Empty, Panel } from "../../../console/ui/parts.tsx";
import { Filter, Table } from "../../../console/ui/table.tsx";
import { count } from "../../../console/ui/words.ts";
import { listScanFiles } from "../report.ts";
import { getScan } from "../scans.ts";

const stateLabels: Record<FileState, string> = {
  queued: "Waiting",
  examined: "Examined",
  reused: "Unchanged since an earlier scan",
  partial: "Partly examined",
  withheld: "Left out",
  no_practice_applies: "No practice applies",
  excluded: "Excluded",
};

const leftOutShown = 50;

/** The states that some of a scan's files are in. */
export function statesOf({ files }: ScanView): { state: string; label: string; total: number }[] {
  return Object.entries(stateLabels).flatMap(([state, label]) =>
    files[state] ? { state, label, total: files[state] } : [],
  );
}

export async function leftOutPanel({ call, base }: PageContext, { id, files }: ScanView) {
  const query = { state: "withheld", limit: leftOutShown };
  const listed = files.withheld && (await orNull(call(listScanFiles, { query })));
  if (!listed) return null;

  const all = listed.next && <a href={`${base}/scans/${id}/files?state=withheld`}>All of them</a>;
  return (
    <Panel title={`${count(files.withheld ?? 0, "file")} left out`} aside={all} flush>
      <ul class="list">
        {[...Map.groupBy(listed.data, ({ reason }) => reason)].map(([reason, alike]) => (
          <li class="stack close">
            {reason && <p class="muted">{explain(reason).sentence}</p>}
            <code class="written">{alike.map(({ path }) => path).join("\n")}</code>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export const scanFilesPage = page({
  path: "/scans/{scan}/files",
  section: "scans",
  access: authors,
  async render({ call, base, query }) {
    const [scan, { data, next }] = await Promise.all([
      call(getScan),
      call(listScanFiles, { query }),
    ]);
    const states = statesOf(scan).map(({ state, label, total }): [string, string] => [
      `${label} (${figure(total)})`,
      state,
    ]);
    return {
      title: "The scan's files",
      crumbs: [
        ["Scans", `${base}/scans`],
        ["This scan", `${base}/scans/${scan.id}`],
      ],
      body: (
        <>
          <Filter by="state" choices={[["All"], ...states]} />
          <Panel flush>
            <Table
              rows={data}
              next={next}
              empty={<Empty title="No files here" />}
              columns={[
                ["File", ({ path }) => <code class="written">{path}</code>],
                [
                  "What became of it",
                  ({ state, reason }) => (
                    <>
                      <span class="title">{stateLabels[state]}</span>
                      {reason && <small>{explain(reason).sentence}</small>}
                    </>
                  ),
                ],
              ]}
            />
          </Panel>
        </>
      ),
    };
  },
});
