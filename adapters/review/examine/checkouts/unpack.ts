import { Buffer } from "node:buffer";
import { pipeline, Readable } from "node:stream";
import { ReadableStream as WebStream } from "node:stream/web";
import { createGunzip } from "node:zlib";
import { createTarDecoder } from "modern-tar";
import { checkoutLimits } from "../../../../core/platform/limits.ts";
import type { Manifest } from "../../../../core/review/examine/checkouts/manifest.ts";
import type { Env } from "../../../platform/bindings.ts";
import { putBlob } from "../../../platform/blobs.ts";
import { type CheckoutEntry, packFiles } from "./stored.ts";

export interface UnpackFailure {
  /** Only one that was `cut_short` is worth fetching again. */
  failed: "too_large" | "damaged" | "cut_short";
  detail: string;
}

/** `DecompressionStream` inflates all that it is given, however slowly it is read. This waits. */
function gunzip(archive: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const inflating = createGunzip({ chunkSize: 256 * 1024 });
  // A failure on either side destroys `inflating`, and so reaches whoever reads it.
  pipeline(Readable.from(archive, { objectMode: false }), inflating, () => {});
  return WebStream.from(inflating) as unknown as ReadableStream<Uint8Array>;
}

function isNotGzip(error: unknown): boolean {
  return /incorrect header check|unknown compression method/.test(String(error));
}

/** Yields files one at a time, so that the archive is never held whole. It ends on a failure. */
async function* entriesOf(
  archive: ReadableStream<Uint8Array>,
): AsyncGenerator<CheckoutEntry | UnpackFailure> {
  let topFolder: string | undefined;
  let unpackedBytes = 0;
  let files = 0;
  try {
    const tar = gunzip(archive);
    for await (const { header, body } of tar.pipeThrough(createTarDecoder({ strict: true }))) {
      if (header.type === "directory") {
        await body.cancel();
        continue;
      }

      const [top, ...below] = header.name.split("/");
      topFolder ??= top;
      if (top !== topFolder || below.length === 0) {
        return yield {
          failed: "damaged",
          detail: "The archive's files are not all in one top folder.",
        };
      }
      unpackedBytes += header.size;
      if (unpackedBytes > checkoutLimits.unpackedBytes || ++files > checkoutLimits.files) {
        const detail = `The checkout is past ${checkoutLimits.files} files or ${checkoutLimits.unpackedBytes} bytes.`;
        return yield { failed: "too_large", detail };
      }

      const path = below.join("/");
      if (header.type === "file" && header.size <= checkoutLimits.fileBytes) {
        yield { path, bytes: Buffer.concat(await Array.fromAsync(body)) };
      } else {
        await body.cancel();
        yield { path, bytes: header.type === "file" ? "too_large" : "link" };
      }
    }
  } catch (error) {
    const failed = isNotGzip(error) ? "damaged" : "cut_short";
    yield { failed, detail: "The archive is not a whole gzipped tar." };
  }
}

/** Streams an archive into packs of masked text, and lists them. No credential is stored. */
export function unpackArchive(
  env: Env,
  workspaceId: string,
  archive: ReadableStream<Uint8Array>,
): Promise<Manifest | UnpackFailure> {
  return packFiles<UnpackFailure>(entriesOf(archive), (pack) =>
    putBlob(env, workspaceId, "checkouts", new TextEncoder().encode(JSON.stringify(pack))),
  );
}
