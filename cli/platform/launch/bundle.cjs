const fs = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { Script } = require("node:vm");

/** The folder that holds Assay's own source. */
const root = join(__dirname, "../../../");

/** Beside the source, unless that belongs to someone else, as after `sudo npm install --global`. */
function folderForBuilds() {
  try {
    const beside = join(root, ".build");
    fs.accessSync(fs.existsSync(beside) ? beside : root, fs.constants.W_OK);
    return beside;
  } catch {
    const cache = process.env.XDG_CACHE_HOME || join(require("node:os").homedir(), ".cache");
    return join(cache, "assay");
  }
}
const buildsFolder = folderForBuilds();

/** Names the latest bundle of the command line, and the files that went into it. */
const recordFile = join(buildsFolder, "cli.json");

/**
 * Differs after any write, even one that puts the old modification time back.
 * @param {string} path
 */
function stampOf(path) {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  return stats ? stats.ctimeMs + stats.mtimeMs + stats.size : 0;
}

/**
 * Commands that start together never see half of the file.
 * @param {string} path
 * @param {string | Buffer} content
 */
function writeWhole(path, content) {
  const draft = `${path}-${process.pid}`;
  fs.writeFileSync(draft, content, { flush: true });
  fs.renameSync(draft, path);
}

/**
 * The latest bundle's folder, if nothing in it has changed. A new source file needs no check: it
 * matters only once one of these imports it.
 * @returns {string | undefined}
 */
function freshBundle() {
  if (!fs.existsSync(recordFile)) return undefined;

  /** @type {{root: string, folder: string, stamps: [string, number][]}} */
  const record = JSON.parse(fs.readFileSync(recordFile, "utf8"));
  const fresh =
    record.root === root && record.stamps.every(([path, stamp]) => stampOf(root + path) === stamp);
  const folder = join(buildsFolder, record.folder);
  return fresh && fs.existsSync(join(folder, "main.cjs")) ? folder : undefined;
}

/**
 * Runs the bundle, from the bytecode that this verb's first run left. Node's own compile cache is
 * taken before any function has run, so it would leave nearly all of them to be compiled again.
 * @param {string} folder
 */
function runBundle(folder) {
  const filename = join(folder, "main.cjs");
  const [verb = "", ...rest] = process.argv.slice(2);
  const name = rest.includes("--help") || !/^[a-z-]{1,20}$/.test(verb) ? "help" : verb;
  const bytecode = join(folder, `${name}-${process.version}-${process.arch}.bytecode`);

  const cachedData = fs.existsSync(bytecode) ? fs.readFileSync(bytecode) : undefined;
  // Decoding a buffer takes half as long as reading the file as text.
  const script = new Script(fs.readFileSync(filename).toString(), { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    process.once("exit", (code) => {
      try {
        // A verb that could not run has compiled little of itself.
        if (code < 2) writeWhole(bytecode, script.createCachedData());
      } catch {
        // A full disk costs the next run some time, and must not change this one's result.
      }
    });
  }
  script.runInThisContext()(createRequire(__filename), pathToFileURL(filename).href);
}

module.exports = { root, buildsFolder, recordFile, stampOf, writeWhole, freshBundle, runBundle };
