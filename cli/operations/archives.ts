import { createReadStream, createWriteStream, existsSync, renameSync, rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import type { Command } from "commander";
import type { ArchiveHeader, ArchiveLine, StoredRow } from "../../core/operations/archive.ts";
import type { Page } from "../../core/platform/api/shapes.ts";
import type { ApiClient } from "../platform/client/client.ts";
import { type ClientOptions, clientCommand, clientFor } from "../platform/client/command.ts";
import { CliError } from "../platform/terminal.ts";

const triesAtMost = 3;

/** JSON leaves Unicode's line and paragraph separators bare, and `readline` ends a line at them. */
function line(value: ArchiveHeader | ArchiveLine): string {
  return `${JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`;
}

async function* archiveLines(
  client: ApiClient,
  base: string,
  header: ArchiveHeader,
): AsyncGenerator<string> {
  yield line(header);

  for (const table of header.tables) {
    for (let query: string | null = ""; query !== null; ) {
      const page: Page<StoredRow> = await client.get(`${base}/tables/${table}${query}`);
      if (page.data.length > 0) yield line({ table, rows: page.data });
      query = page.next && `?cursor=${page.next}`;
    }
  }
  for await (const { shelf, name } of client.list<{ shelf: string; name: string }>(
    `${base}/blobs`,
  )) {
    const bytes = await client.send("GET", `${base}/blobs/${shelf}/${name}`);
    yield line({
      shelf,
      name,
      base64: bytes.toString("base64"),
    });
  }
  yield line({ end: true });
}

/** Writes the file only if the workspace stood still meanwhile, so that its tables agree. */
export async function exportWorkspace(client: ApiClient, file: string): Promise<void> {
  if (existsSync(file)) throw new CliError(`${file} exists already.`);

  const base = `/v1/exports/${client.login.workspace}`;
  const draft = `${file}.partial`;
  try {
    for (let tries = 0; tries < triesAtMost; tries++) {
      const header = await client.get<ArchiveHeader>(base);
      const output = createWriteStream(draft, { mode: 0o600 });
      await pipeline(archiveLines(client, base, header), createGzip(), output);
      const after = await client.get<ArchiveHeader>(base);
      if (after.revision === header.revision) return renameSync(draft, file);
    }
  } catch (error) {
    throw error instanceof CliError ? error : new CliError(`${file} cannot be written: ${error}`);
  } finally {
    rmSync(draft, { force: true });
  }
  throw new CliError(
    "The workspace kept changing. Stop its runners and webhooks, and export again.",
  );
}

async function* linesOf(file: string): AsyncGenerator<ArchiveHeader | ArchiveLine> {
  try {
    const input = createGunzip();
    // A failure anywhere in the pipeline destroys `input`, which fails the loop below.
    pipeline(createReadStream(file), input).catch(() => {});
    for await (const text of createInterface({ input })) yield JSON.parse(text);
  } catch (error) {
    throw new CliError(`${file} is not a whole export of a workspace: ${error}`);
  }
}

/** Gives the slug. The workspace stays shut until the archive's last line has been read. */
export async function importWorkspace(client: ApiClient, file: string): Promise<string> {
  const lines = linesOf(file);
  const { value: header } = await lines.next();
  const { id, slug } = await client.post<{ id: string; slug: string }>("/v1/imports", header);

  const base = `/v1/imports/${id}`;
  for await (const part of lines) {
    if ("rows" in part) {
      await client.call("PUT", `${base}/tables/${part.table}`, { rows: part.rows });
    } else if ("base64" in part) {
      const options = { contentType: "application/octet-stream" };
      const bytes = Buffer.from(part.base64, "base64");
      await client.call("PUT", `${base}/blobs/${part.shelf}/${part.name}`, bytes, options);
    } else if ("end" in part) {
      await client.post(`${base}/finish`);
      return slug;
    }
  }
  throw new CliError(`${file} is cut short. Import the whole file to finish.`);
}

export function archivesVerbs(program: Command): void {
  const workspace = program
    .command("workspace")
    .description("move a workspace between deployments, with the admin token");

  clientCommand(workspace, "export <file>", "write all of a workspace but its credentials").action(
    async (file: string, options: ClientOptions) => {
      await exportWorkspace(clientFor(options), file);
      console.log(`Wrote ${file}.`);
    },
  );

  clientCommand(
    workspace,
    "import <file>",
    "read an export into a deployment that lacks it",
  ).action(async (file: string) => {
    // The archive names its own workspace, and an empty deployment has none to be signed in to.
    const slug = await importWorkspace(clientFor({ workspace: "-" }), file);
    console.log(
      `Imported "${slug}", with delivery paused. Give it its credentials and tokens anew.`,
    );
  });
}
