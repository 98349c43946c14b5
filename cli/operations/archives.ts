import { createReadStream, createWriteStream, existsSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import type { Command } from "commander";
import type { ArchiveHeader, ArchiveLine, StoredRow } from "../../core/operations/archive.ts";
import type { Page } from "../../core/platform/api/shapes.ts";
import type { ApiClient } from "../platform/client/client.ts";
import { type ClientOptions, clientCommand, clientFor, show } from "../platform/client/command.ts";
import { ahead } from "../platform/client/pace.ts";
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

  const pageOf = (table: string, query = ""): Promise<Page<StoredRow>> =>
    client.get(`${base}/tables/${table}${query}`);
  const starts = ahead(header.tables, async (table) => ({ table, first: await pageOf(table) }));
  for await (const { table, first } of starts) {
    for (let page: Page<StoredRow> | null = first; page; ) {
      if (page.data.length > 0) yield line({ table, rows: page.data });
      page = page.next ? await pageOf(table, `?cursor=${page.next}`) : null;
    }
  }

  const blobs = client.list<{ shelf: string; name: string }>(`${base}/blobs`);
  yield* ahead(blobs, async ({ shelf, name }) => {
    const bytes = await client.send("GET", `${base}/blobs/${shelf}/${name}`);
    return line({ shelf, name, base64: bytes.toString("base64") });
  });
  yield line({ end: true });
}

/** Writes the file only if the workspace stood still meanwhile, so that its tables agree. */
export async function exportWorkspace(client: ApiClient, file: string): Promise<void> {
  if (existsSync(file)) throw new CliError(`${file} exists already.`);
  if (!existsSync(dirname(file))) throw new CliError(`There is no folder ${dirname(file)}.`);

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
export async function importWorkspace(
  client: ApiClient,
  file: string,
  expectedSlug?: string,
): Promise<string> {
  if (!existsSync(file)) throw new CliError(`There is no file ${file}.`);

  const lines = linesOf(file);
  const { value: header } = await lines.next();
  const named = header?.workspace?.slug;
  if (named && expectedSlug && named !== expectedSlug)
    throw new CliError(
      `${file} holds "${named}", not "${expectedSlug}". A workspace keeps its slug.`,
    );
  const { id, slug } = await client.post<{ id: string; slug: string }>("/v1/imports", header);

  const base = `/v1/imports/${id}`;
  // Blobs can go side by side. Rows cannot, since a parent must come before its children.
  const parts = ahead(lines, async (part) => {
    if ("base64" in part) {
      const options = { contentType: "application/octet-stream" };
      const bytes = Buffer.from(part.base64, "base64");
      await client.call("PUT", `${base}/blobs/${part.shelf}/${part.name}`, bytes, options);
    }
    return part;
  });
  for await (const part of parts) {
    if ("rows" in part) {
      await client.call("PUT", `${base}/tables/${part.table}`, { rows: part.rows });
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
      show(options, { file }, () => [`Wrote ${file}.`]);
    },
  );

  clientCommand(
    workspace,
    "import <file>",
    "read an export into a deployment that lacks it",
  ).action(async (file: string, options: ClientOptions) => {
    // The archive names its own workspace, and an empty deployment has none to be signed in to.
    const slug = await importWorkspace(clientFor({ workspace: "-" }), file, options.workspace);
    show(options, { slug }, () => [
      `Imported "${slug}", with no credential or token, and with posting paused.`,
      "Run `assay connect` for its forges, and give its models their keys. Then turn off Pause posting in Settings.",
    ]);
  });
}
