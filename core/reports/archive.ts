import { type UnzipFileInfo, unzipSync } from "fflate";
import { type Refusal, refuse } from "../api/refusal.ts";
import { witnessLimits } from "../limits/witness.ts";

export interface ArchiveEntry {
  name: string;
  /** Unpacks this entry alone, so that an archive is never held unpacked. */
  read(): Uint8Array | Refusal;
}

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b && (bytes[2] === 3 || bytes[2] === 5);
}

function tooLarge(detail: string): Refusal {
  return refuse("too_large", "archive_too_large", `the archive ${detail}`);
}

const damaged = refuse("unprocessable", "archive_malformed", "the archive is cut short or damaged");

function unpack(archive: Uint8Array, { name, originalSize }: UnzipFileInfo): Uint8Array | Refusal {
  if (originalSize > witnessLimits.reportBytes) {
    return tooLarge(`holds ${name}, which is larger than ${witnessLimits.reportBytes} bytes`);
  }
  try {
    // fflate writes into a buffer of the declared size, so an entry that lies cannot outgrow it.
    return unzipSync(archive, { filter: (entry) => entry.name === name })[name] ?? damaged;
  } catch {
    return damaged;
  }
}

/** The wanted files of a zip. Limits are checked from its directory, before anything is unpacked. */
export function listArchive(
  archive: Uint8Array,
  wanted: (name: string) => boolean,
): ArchiveEntry[] | Refusal {
  const listed: UnzipFileInfo[] = [];
  try {
    unzipSync(archive, {
      filter(entry) {
        if (listed.push(entry) > witnessLimits.archiveEntries) throw new RangeError();
        return false;
      },
    });
  } catch {
    if (listed.length <= witnessLimits.archiveEntries) return damaged;
    return tooLarge(`has more than ${witnessLimits.archiveEntries} entries`);
  }

  const chosen = listed.filter(({ name }) => !name.startsWith("__MACOSX/") && wanted(name));
  if (new Set(chosen.map(({ name }) => name)).size < chosen.length) {
    return refuse("unprocessable", "archive_malformed", "the archive holds two files of one name");
  }
  if (chosen.reduce((sum, entry) => sum + entry.originalSize, 0) > witnessLimits.unpackedBytes) {
    return tooLarge(`unpacks to more than ${witnessLimits.unpackedBytes} bytes`);
  }
  return chosen.map((entry) => ({ name: entry.name, read: () => unpack(archive, entry) }));
}
