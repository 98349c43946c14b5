import {
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core.js";

const inThisThread = { useWebWorkers: false };

/** A zip of the files, each given as text or bytes. */
export async function zipOf(files) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), inThisThread);
  for (const [name, content] of Object.entries(files)) {
    await zip.add(name, new Uint8ArrayReader(new Uint8Array(Buffer.from(content))));
  }
  return zip.close();
}

export async function unzipped(bytes) {
  const zip = new ZipReader(new Uint8ArrayReader(new Uint8Array(bytes)), inThisThread);
  const files = {};
  for (const entry of await zip.getEntries()) {
    files[entry.filename] = await entry.getData(new Uint8ArrayWriter());
  }
  return files;
}
