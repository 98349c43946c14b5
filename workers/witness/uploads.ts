import * as z from "zod";
import { commitAll } from "../../adapters/platform/database.ts";
import { deliver } from "../../adapters/platform/objects.ts";
import {
  type CommitPlace,
  countPushedUploads,
  pruneUploads,
  storeUploads,
  uploadRow,
} from "../../adapters/witness/evidence.ts";
import { type Label, takeBytes, unreadable } from "../../adapters/witness/intake.ts";
import { type CheckChange, commitAddress } from "../../core/forges/commit.ts";
import { criteriaToTry } from "../../core/ledger/requirements/requirement.ts";
import { isRefusal, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { httpUrl } from "../../core/platform/api/shapes.ts";
import { derivedId } from "../../core/platform/digest.ts";
import { witnessLimits } from "../../core/platform/limits.ts";
import type { Upload } from "../../core/witness/evidence/evidence.ts";
import type { Subject } from "../console/subject.ts";
import { readBody, releaseBody } from "../platform/body.ts";
import { operation, type Scope } from "../platform/operation.ts";
import { reachProject } from "../workspaces/reach.ts";
import { oidcTokenPrefix, runTokenExchanges } from "./oidc.ts";
import { reachWitnessed } from "./reach.ts";

/** Never a runner or an attempt: whoever did the work does not supply the evidence on it. */
const senders = ["reporter", "admin"] as const;

const roundNote = "A higher round replaces a lower of the same name.";

const labelling = {
  name: z.string().trim().min(1).max(300),
  round: z.coerce.number().int().min(0).default(0).describe(roundNote),
};

const taken = z.object({
  files: z.array(
    z.object({
      name: z.string(),
      kind: z.string(),
      detail: z.string(),
      digest: z.string().nullable(),
    }),
  ),
});

async function reachCommit(
  scope: Scope,
  params: { project: string; commit: string },
): Promise<CommitPlace | Refusal> {
  const project = await reachProject(scope, params.project);
  if (isRefusal(project)) return project;
  if (!/^[\da-f]{40}(?:[\da-f]{24})?$/i.test(params.commit)) {
    return refuse("invalid", "invalid_request", "commit: give the whole SHA.");
  }

  const place = {
    workspaceId: project.workspaceId,
    projectId: project.id,
    commitSha: params.commit.toLowerCase(),
  };
  if ((await countPushedUploads(scope.db, place)) < witnessLimits.uploadsPerCommit) return place;
  return refuse(
    "too_large",
    "too_many_uploads",
    `A commit takes at most ${witnessLimits.uploadsPerCommit} files.`,
  );
}

function labelOf(
  { caller }: Scope,
  given: { name: string; round: number; check?: string | undefined; root?: string | undefined },
): Label {
  const via = caller.id.startsWith(oidcTokenPrefix)
    ? "oidc"
    : caller.kind === "member"
      ? "member"
      : "reporter_token";
  const name = caller.kind === "member" ? caller.id : caller.name;
  const source = { reportedBy: "repository_code", via, name, url: null } as const;
  return {
    name: given.name,
    series: given.name,
    round: given.round,
    recordedFor: given.check ?? null,
    source,
    ...(given.root && { root: given.root }),
  };
}

/** Stores the uploads, and tells the commit's item, which tells any attempt or pull request there. */
async function keep(
  { env, db, now }: Scope,
  place: CommitPlace,
  uploads: Upload[],
): Promise<z.infer<typeof taken>> {
  const rows = uploads.map((upload) => uploadRow(place, null, upload, now));
  await commitAll(db, storeUploads(db, rows));

  const data: CheckChange = { name: "upload", finished: true };
  const id = derivedId(
    "upl",
    ...rows.map(({ id, upload }) => (upload.kind === "findings" ? id + now : id)),
  );
  await deliver(env, commitAddress(place, place.commitSha), [{ id, name: "check_changed", data }]);
  return {
    files: uploads.map(({ name, kind, detail, blob }) => ({
      name,
      kind,
      detail,
      digest: blob?.digest ?? null,
    })),
  };
}

const uploadReport = operation({
  name: "uploadReport",
  method: "POST",
  path: "/projects/{project}/commits/{commit}/reports",
  summary: "Push a report, a proof, SARIF, a screenshot or a zip of them for a commit",
  rules: ["`commit` is a whole SHA."],
  access: senders,
  query: z.object({
    ...labelling,
    name: labelling.name.default("report"),
    check: z
      .string()
      .trim()
      .min(1)
      .max(2000)
      .optional()
      .describe("The only check that ran for this coverage or these mutants."),
    root: z
      .string()
      .max(1000)
      .optional()
      .describe("Where the repository was checked out, for the absolute paths in SARIF."),
  }),
  upload: "application/octet-stream",
  maxBodyBytes: witnessLimits.archiveBytes,
  reply: taken,
  status: 201,
  async run(context) {
    const place = await reachCommit(context, context.params);
    if (isRefusal(place)) return place;
    const bytes = context.request
      ? await readBody(context.request, witnessLimits.archiveBytes)
      : new Uint8Array();

    const label = labelOf(context, context.query);
    const found = isRefusal(bytes) ? bytes : await takeBytes(context.env, place, label, bytes);
    if (!isRefusal(bytes)) releaseBody(bytes);
    if (isRefusal(found)) {
      // The door must know that a report went unread, or the others would pass for the whole.
      await keep(context, place, [unreadable(label, found.detail)]);
      return { ...found, detail: `${label.name}: ${found.detail}.` };
    }
    if (found.length === 0)
      return refuse(
        "unprocessable",
        "report_unknown",
        `${label.name} holds no report and no screenshot.`,
      );

    const reply = await keep(context, place, found);
    const damaged = found.find(
      ({ kind, blob }) => kind === "unreadable" || (kind === "findings" && !blob),
    );
    return damaged
      ? refuse("unprocessable", "report_malformed", `${damaged.name}: ${damaged.detail}.`, reply)
      : reply;
  },
});

const uploadPreview = operation({
  name: "uploadPreview",
  method: "POST",
  path: "/projects/{project}/commits/{commit}/previews",
  summary: "Give the address of a running copy of a commit",
  rules: ["`commit` is a whole SHA."],
  access: senders,
  body: z.strictObject({
    url: httpUrl,
    name: labelling.name.default("preview"),
    // A workflow's variables are text, so digits count as a number.
    round: z
      .union([
        z.int().min(0),
        z
          .string()
          .regex(/^\d{1,15}$/)
          .transform(Number),
      ])
      .default(0)
      .describe(roundNote),
  }),
  reply: taken,
  status: 201,
  async run(context) {
    const place = await reachCommit(context, context.params);
    if (isRefusal(place)) return place;
    const { url, ...given } = context.body;
    return keep(context, place, [
      { ...labelOf(context, given), kind: "preview", detail: url, blob: null },
    ]);
  },
});

const listNamedChecks = operation({
  name: "listNamedChecks",
  method: "GET",
  path: "/requirements/{requirement}/checks",
  summary: "List the checks that a requirement's criteria name or were offered, for the reporter",
  access: [...senders, "author"],
  reply: z.object({ checks: z.array(z.string()) }),
  reach: (context) => reachWitnessed(context, context.params.requirement),
  async run(_context, found) {
    return {
      checks: [...new Set(criteriaToTry(found.requirement).flatMap(({ check }) => check ?? []))],
    };
  },
});

export const reportsSubject: Subject = {
  title: "Reports",
  operations: [uploadReport, uploadPreview, listNamedChecks, ...runTokenExchanges],
  sweep: (_env, db, now) => pruneUploads(db, now),
};
