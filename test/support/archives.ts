import { gzipSync } from "node:zlib";
import { createTarPacker, packTar } from "modern-tar";

/** A gzipped tar of `{path: content}`. */
export async function archiveOf(files, folder = "repo/") {
  const entries = Object.entries(files).map(([path, content]) => {
    const body = Buffer.from(content);
    return { header: { name: folder + path, size: body.length }, body };
  });
  return gzipSync(await packTar(entries), { level: 1 });
}

/** Uploads them as a checkout, and gives its id. */
export async function uploadFiles(api, files) {
  const headers = { "content-type": "application/gzip" };
  return (await api.post("/checkouts", await archiveOf(files), headers)).id;
}

/** The beginning of an archive whose first file is a gigabyte long. */
export async function oversizedArchive() {
  const { readable, controller } = createTarPacker();
  controller.add({ name: "repo/huge.txt", size: 2 ** 30 });
  const { value: header } = await readable.getReader().read();
  return gzipSync(Buffer.concat([header, Buffer.alloc(1024 * 1024)]));
}
