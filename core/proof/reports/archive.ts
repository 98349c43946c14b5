import { basename } from "node:path/posix";
import { crc32, inflateRawSync } from "node:zlib";
import {
  type FileEntry,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
} from "@zip.js/zip.js/lib/zip-core.js";
import { type Refusal, refuse } from "../../platform/api/refusal.ts";
import { witnessLimits } from "../../platform/limits.ts";

interface ArchiveEntry {
  name: string;
  bytes: number;
  /** Unpacks this entry alone, so that an archive is never held unpacked. */
  read(): Promise<Uint8Array | Refusal>;
}

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b && (bytes[2] === 3 || bytes[2] === 5);
}

function tooLarge(detail: string): Refusal {
  return refuse("too_large", "archive_too_large", `the archive ${detail}`);
}

const damaged = refuse("unprocessable", "archive_malformed", "the archive is cut short or damaged");

/** zlib does the inflating, because it stops as soon as an entry outgrows the size that it declared. */
async function unpack(entry: FileEntry, name: string): Promise<Uint8Array | Refusal> {
  const { uncompressedSize, compressionMethod, signature } = entry;
  if (uncompressedSize > witnessLimits.reportBytes) {
    return tooLarge(`holds ${name}, which is larger than ${witnessLimits.reportBytes} bytes`);
  }

  const packed = await entry.getData(new Uint8ArrayWriter(), {
    passThrough: true,
    useWebWorkers: false,
  });
  const room = { maxOutputLength: uncompressedSize + 1, chunkSize: uncompressedSize + 64 };
  const bytes = compressionMethod === 0 ? packed : inflateRawSync(packed, room);
  return bytes.length === uncompressedSize && crc32(bytes) === signature ? bytes : damaged;
}

async function list(
  archive: Uint8Array,
  wanted: (name: string) => boolean,
): Promise<ArchiveEntry[] | Refusal> {
  const entries: ArchiveEntry[] = [];
  let listed = 0;
  let unpacked = 0;

  for await (const entry of new ZipReader(new Uint8ArrayReader(archive)).getEntriesGenerator()) {
    if (++listed > witnessLimits.archiveEntries)
      return tooLarge(`has more than ${witnessLimits.archiveEntries} entries`);
    const name = entry.filename.replaceAll("\\", "/").slice(-300);
    if (entry.directory || name.startsWith("__MACOSX/") || !wanted(name)) continue;

    unpacked += entry.uncompressedSize;
    if (unpacked > witnessLimits.unpackedBytes)
      return tooLarge(`unpacks to more than ${witnessLimits.unpackedBytes} bytes`);
    entries.push({
      name,
      bytes: entry.uncompressedSize,
      read: () => unpack(entry, name).catch(() => damaged),
    });
  }
  return entries;
}

/** The wanted files of a zip. Limits are checked from its directory, before anything is unpacked. */
export function listArchive(
  archive: Uint8Array,
  wanted: (name: string) => boolean,
): Promise<ArchiveEntry[] | Refusal> {
  return list(archive, wanted).catch(() => damaged);
}

export const previewFileName = "preview-url.txt";

/** Whether a file in an archive may be evidence. A coverage site's icons are not screenshots. */
export function mayBeEvidence(path: string): boolean {
  if (/\.(?:png|jpe?g|gif|webp)$/i.test(path)) return /screen|shot|snap|result|picture/i.test(path);
  if (/\.(?:out|txt)$/i.test(path) && /cover|^c\.out$/i.test(basename(path))) return true;
  return (
    /\.(?:xml|json|sarif|info|lcov|dat|trx|cov|coverprofile)$/i.test(path) ||
    path.endsWith(previewFileName)
  );
}

/** Archives hold other XML and JSON too. A file that is refused matters if it was meant as a report. */
export function wentUnread(path: string, { code }: Refusal): boolean {
  if (code === "report_unknown")
    return /(?:junit|ctrf|results?)[^/]{0,255}\.(?:xml|json)$|\.trx$/i.test(path);
  return /\.(?:xml|info|lcov|trx|out|cov|coverprofile)$|junit|ctrf|report|result|mutation|probe/i.test(
    path,
  );
}
