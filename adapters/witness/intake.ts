import { isRefusal, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { httpUrl } from "../../core/platform/api/shapes.ts";
import { witnessLimits } from "../../core/platform/limits.ts";
import { mask } from "../../core/platform/masking/masking.ts";
import type { Steps } from "../../core/platform/steps.ts";
import { describeReports, readingFindings, sourceNamed } from "../../core/proof/findings/read.ts";
import {
  isZip,
  listArchive,
  mayBeEvidence,
  previewFileName,
  wentUnread,
} from "../../core/proof/reports/archive.ts";
import { readingReport } from "../../core/proof/reports/read.ts";
import { restate, seekingCredential } from "../../core/proof/reports/restated.ts";
import { summarise } from "../../core/proof/reports/summary.ts";
import { pictureType, type Upload } from "../../core/witness/evidence/evidence.ts";
import type { Env } from "../platform/bindings.ts";
import { putBlob } from "../platform/blobs.ts";
import { giveWay, outgrows, paced, takeTurn } from "../platform/room.ts";
import type { CommitPlace } from "./evidence.ts";

/** What the sender says of a file, before it is read. */
export type Label = Omit<Upload, "kind" | "detail" | "blob">;

export function unreadable(label: Label, detail: string): Upload {
  return { ...label, kind: "unreadable", detail: mask(detail), blob: null };
}

function previewUpload(label: Label, address: string): Upload | Refusal {
  const url = httpUrl.safeParse(address.trim());
  if (!url.success)
    return refuse("unprocessable", "preview_invalid", "it holds no http or https address");
  return { ...label, kind: "preview", detail: url.data, blob: null };
}

interface Kept extends Pick<Upload, "kind" | "detail"> {
  content: Uint8Array | null;
}

function ofOtherCommit(head: string): Refusal {
  const detail = `it was made at ${head.slice(0, 12)}, not at this commit: check out the pull request's head`;
  return refuse("unprocessable", "report_of_other_commit", detail);
}

/** For a file that is no test report. One that was meant to hold findings is kept even if unread. */
function* findingsOf(
  bytes: Uint8Array,
  commit: string,
  { name, root }: Label,
  asReport: Refusal,
): Steps<Kept | Refusal> {
  const unknown = asReport.code === "report_unknown";
  const read = unknown ? yield* readingFindings(bytes, root) : null;
  const lost = ({ detail }: Refusal): Kept => ({
    kind: "findings",
    detail: mask(detail),
    content: null,
  });
  if (!read) {
    const meant = sourceNamed(name);
    return meant === "analysis" || (meant && !unknown) ? lost(asReport) : asReport;
  }
  if (isRefusal(read)) return lost(read);
  if (read.head !== null && read.head !== commit) return lost(ofOtherCommit(read.head));

  const content = new TextEncoder().encode(JSON.stringify(read.reports));
  return { kind: "findings", detail: describeReports(read.reports), content };
}

/** A credential is taken out before the digest is made, so what is sealed is what can be fetched. */
function* keptOf(bytes: Uint8Array, commit: string, label: Label): Steps<Kept | Refusal> {
  if (pictureType(bytes) && bytes.length <= witnessLimits.reportBytes)
    return { kind: "screenshot", detail: "a picture", content: bytes };

  const report = yield* readingReport(bytes);
  if (isRefusal(report)) return yield* findingsOf(bytes, commit, label, report);
  if (report.kind === "assay_probe" && report.head !== commit) return ofOtherCommit(report.head);

  const detail = `${report.kind}, ${summarise(report)}`;
  return (yield* seekingCredential(bytes))
    ? {
        kind: "report",
        detail: `${detail}; restated without a credential that it held`,
        content: restate(report),
      }
    : { kind: "report", detail, content: bytes };
}

async function takeFile(
  env: Env,
  place: CommitPlace,
  label: Label,
  bytes: Uint8Array,
): Promise<Upload | Refusal> {
  if (label.name.endsWith(previewFileName))
    return previewUpload(label, new TextDecoder().decode(bytes));

  const kept = await paced(keptOf(bytes, place.commitSha, label));
  if (isRefusal(kept)) return kept;

  const { content, ...described } = kept;
  if (!content) return { ...label, ...described, blob: null };
  const digest = await putBlob(env, place.workspaceId, "evidence", content);
  const mediaType = pictureType(content) ?? "text/plain";
  return { ...label, ...described, blob: { digest, bytes: content.length, mediaType } };
}

/** Reads one file or a zip, and stores the bytes of whatever in it is evidence. */
export async function takeBytes(
  env: Env,
  place: CommitPlace,
  label: Label,
  bytes: Uint8Array,
): Promise<Upload[] | Refusal> {
  if (!isZip(bytes)) {
    const upload = await takeFile(env, place, label, bytes);
    return isRefusal(upload) ? upload : [upload];
  }

  const entries = await listArchive(bytes, (name) => mayBeEvidence(`${label.name}/${name}`));
  if (isRefusal(entries)) return entries;

  const taken: Upload[] = [];
  let pictures = 0;
  for (const entry of entries) {
    if (taken.length >= witnessLimits.uploadsPerCommit) {
      return [...taken, unreadable(label, `only its first ${taken.length} files are read`)];
    }
    await giveWay();
    if (outgrows(entry.bytes)) await takeTurn();
    const content = await entry.read();
    if (
      !isRefusal(content) &&
      pictureType(content) &&
      ++pictures > witnessLimits.picturesPerArchive
    )
      continue;

    const inner = {
      ...label,
      name: `${label.name}/${entry.name}`,
      series: `${label.series}/${entry.name}`,
    };
    const upload = isRefusal(content) ? content : await takeFile(env, place, inner, content);
    if (!isRefusal(upload)) taken.push(upload);
    else if (wentUnread(entry.name, upload)) taken.push(unreadable(inner, upload.detail));
  }
  return taken;
}
