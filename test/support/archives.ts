import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";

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
