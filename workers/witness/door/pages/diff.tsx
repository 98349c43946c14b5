import { authors } from "../../../../core/platform/access.ts";
import { isRefusal, type Refusal } from "../../../../core/platform/api/refusal.ts";
import type { Diff, DiffFile, FileStatus } from "../../../../core/platform/diffs/diff.ts";
import {
  assembleDiff,
  type FileChange,
  parseHunks,
} from "../../../../core/platform/diffs/parse.ts";
import { consoleLimits } from "../../../../core/platform/limits.ts";
import { figure } from "../../../../core/platform/wording.ts";
import { explain } from "../../../../core/review/examine/admission/reasons.ts";
import { orRefusal } from "../../../console/routing/fields.ts";
import { type PageContext, page } from "../../../console/routing/page.ts";
import { Line } from "../../../console/ui/code.tsx";
import { Note, Panel } from "../../../console/ui/parts.tsx";
import { count } from "../../../console/ui/words.ts";
import { getDoorDiff } from "../diff.ts";
import { getDoor } from "../door.ts";

const tones = { added: "good", removed: "bad", context: undefined } as const;
const signs = { added: "+", removed: "-", context: " " } as const;

const lengthOf = ({ hunks }: DiffFile): number =>
  hunks.reduce((sum, { lines }) => sum + lines.length, 0);

function FileDiff({ of: file, shown }: { of: DiffFile; shown: boolean }) {
  const { path, oldPath, status, additions, deletions, hunks, unread, skipped } = file;
  const open = shown && !skipped;
  return (
    <details class={open ? "listing shown" : "listing"} open={open}>
      <summary>
        {oldPath === path ? path : `${oldPath} → ${path}`}{" "}
        <span class="toned good">+{additions}</span> <span class="toned bad">−{deletions}</span>{" "}
        {status !== "modified" && <span class="muted">{status}</span>}
      </summary>
      {unread && <p class="padded muted">{explain(unread).sentence}</p>}
      {shown ? (
        hunks.map(({ lines }, index) => [
          index > 0 && <Line numbers={[null, null]} text="⋯" tone="busy" />,
          lines.map(({ kind, text, oldLine, newLine }) => (
            <Line numbers={[oldLine, newLine]} text={`${signs[kind]} ${text}`} tone={tones[kind]} />
          )),
        ])
      ) : (
        <p class="padded muted">Left out, to keep this page in bounds. Read it at the forge.</p>
      )}
    </details>
  );
}

interface Patches {
  complete: boolean;
  files: { path: string; oldPath: string; status: string; patch: string | null }[];
}

function diffOf({ files, complete }: Patches): Diff {
  const changes = files.map(({ patch, status, ...names }): FileChange => {
    const hunks = patch === null ? null : parseHunks(patch);
    const known = { ...names, status: status as FileStatus };
    return hunks ? { ...known, hunks } : { ...known, hunks: [], missing: "no_patch" };
  });
  return assembleDiff(changes, complete);
}

function Change({ of }: { of: Patches | Refusal }) {
  if (isRefusal(of))
    return (
      <Panel title="The change">
        <p class="muted">The diff is not at hand. {of.detail}</p>
      </Panel>
    );

  const { files, listedAll } = diffOf(of);
  const shown = new Set<DiffFile>();
  let room: number = consoleLimits.diffLines;
  for (const file of files.toSorted((a, b) => Number(!!a.skipped) - Number(!!b.skipped))) {
    if (lengthOf(file) > room) continue;
    room -= lengthOf(file);
    shown.add(file);
  }
  const leftOut = files.length - shown.size;

  return (
    <Panel title="The change" aside={count(files.length, "file")}>
      {!listedAll && <Note tone="warn">The forge would not list every changed file.</Note>}
      {leftOut > 0 && (
        <Note tone="warn">{`A page shows ${figure(consoleLimits.diffLines)} lines, so it leaves out ${count(leftOut, "file")}.`}</Note>
      )}
      {files.map((file) => (
        <FileDiff of={file} shown={shown.has(file)} />
      ))}
    </Panel>
  );
}

const patienceMs = 2500;

/** Only the diff comes from the forge, so the door does not wait long for it. */
export async function promptChange({ call, base, params }: PageContext<"{requirement}">) {
  const diff = await Promise.race([orRefusal(call(getDoorDiff)), scheduler.wait(patienceMs)]);
  if (diff) return <Change of={diff} />;
  return (
    <Panel title="The change">
      <p class="muted">
        The forge is slow to give the diff.{" "}
        <a href={`${base}/door/${params.requirement}/change`}>Wait for it on a page of its own</a>.
      </p>
    </Panel>
  );
}

export const changePage = page({
  path: "/door/{requirement}/change",
  section: "door",
  access: authors,
  async render({ call, base }) {
    const [door, diff] = await Promise.all([call(getDoor), orRefusal(call(getDoorDiff))]);
    return {
      title: door.title,
      crumbs: [
        ["Verdicts", `${base}/door`],
        [door.reference, `${base}/door/${door.requirementId}`],
      ],
      body: <Change of={diff} />,
    };
  },
});
