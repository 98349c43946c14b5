import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdtempSync,
  renameSync,
  rmSync,
} from "node:fs";
import { join, resolve, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { packTar, unpackTar } from "modern-tar/fs";
import { CliError } from "../../platform/terminal.ts";
import { dataFolder, holdExistingState, holdState, readSecrets, secretsFile } from "./state.ts";

/** The server must be stopped: its databases are many, and agree with each other only at rest. */
export async function backUp(file: string, options: { state: string }): Promise<void> {
  const state = holdExistingState(options.state);
  const data = join(state.folder, dataFolder);
  if (existsSync(file)) throw new CliError(`${file} exists. Name a new file.`);
  if (resolve(file).startsWith(data + sep)) throw new CliError(`Name a file outside ${data}.`);

  const draft = `${file}.${process.pid}.part`;
  try {
    const archive = packTar([
      { type: "file", source: join(state.folder, secretsFile), target: secretsFile },
      { type: "directory", source: data, target: dataFolder },
    ]);
    await pipeline(archive, createGzip(), createWriteStream(draft, { mode: 0o600, flush: true }));
    renameSync(draft, file);
  } catch (error) {
    throw new CliError(`${file} could not be written: ${(error as Error).message}`);
  } finally {
    rmSync(draft, { force: true });
    state.release();
  }
  console.log(
    `Backed up to ${file}. It holds the key to every stored credential: keep it private.`,
  );
}

export async function restore(file: string, options: { state: string }): Promise<void> {
  if (!existsSync(file)) throw new CliError(`There is no file ${file}.`);
  const state = holdState(options.state);
  const parts = [dataFolder, secretsFile];
  if (parts.some((part) => existsSync(join(state.folder, part)))) {
    throw new CliError(`${state.folder} holds a server's state. Move it, or use another --state.`);
  }

  const draft = mkdtempSync(join(state.folder, "restoring-"));
  try {
    await pipeline(createReadStream(file), createGunzip(), unpackTar(draft, { strict: true }));
    if (!parts.every((part) => existsSync(join(draft, part)))) throw new Error("parts are missing");
    readSecrets({ folder: draft });
    for (const part of parts) renameSync(join(draft, part), join(state.folder, part));
  } catch (error) {
    throw new CliError(`${file} is not a whole Assay backup: ${(error as Error).message}`);
  } finally {
    rmSync(draft, { recursive: true, force: true });
    state.release();
  }
  console.log(`Restored to ${state.folder}. The admin token is the one from the backup.`);
}
