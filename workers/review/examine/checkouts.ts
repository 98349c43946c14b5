import * as z from "zod";
import { putBlob } from "../../../adapters/platform/blobs.ts";
import { unpackArchive } from "../../../adapters/review/examine/checkouts/unpack.ts";
import { authors } from "../../../core/platform/access.ts";
import { refuse } from "../../../core/platform/api/refusal.ts";
import { checkoutLimits } from "../../../core/platform/limits.ts";
import type { Subject } from "../../console/subject.ts";
import { operation } from "../../platform/operation.ts";

export const uploadCheckout = operation({
  name: "uploadCheckout",
  method: "POST",
  path: "/checkouts",
  summary: "Upload a repository's files, as a gzipped tar with one top folder",
  access: authors,
  upload: "application/gzip",
  maxBodyBytes: checkoutLimits.uploadBytes,
  reply: z.object({
    id: z.string().describe("Give it as an item's `checkout` source, or to a scan."),
    files: z.int(),
  }),
  status: 201,
  async run({ env, workspace, request }) {
    if (!request?.body)
      return refuse("invalid", "invalid_archive", "Send the archive as the body.");

    const manifest = await unpackArchive(env, workspace.id, request.body);
    if ("failed" in manifest) {
      return manifest.failed === "too_large"
        ? refuse("too_large", "checkout_too_large", manifest.detail)
        : refuse("invalid", "invalid_archive", manifest.detail);
    }
    const id = await putBlob(env, workspace.id, "checkouts", JSON.stringify(manifest));
    return { id, files: manifest.files.length };
  },
});

export const checkoutsSubject: Subject = { title: "Checkouts", operations: [uploadCheckout] };
