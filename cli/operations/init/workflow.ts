import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ciSystems } from "../../../adapters/forges/services/ci.ts";
import { forgeOfClone } from "../../forges/remote.ts";
import { gitLine } from "../../platform/git.ts";
import { root } from "../../platform/launch/bundle.cjs";
import { CliError } from "../../platform/terminal.ts";
import { testsOf } from "./ecosystems.ts";
import type { Offer } from "./offer.ts";

/** The address that npm took this copy from, or that of the clone which it is. */
async function originOfAssay(): Promise<string | null> {
  const home = resolve(root);
  if (existsSync(join(home, ".git"))) {
    const [url, commit] = await Promise.all([
      gitLine(home, "remote", "get-url", "origin"),
      gitLine(home, "merge-base", "HEAD", "origin/HEAD"),
    ]);
    return `git+${url}#${commit}`;
  }
  const lock = JSON.parse(readFileSync(join(dirname(home), ".package-lock.json"), "utf8"));
  return lock.packages[`node_modules/${basename(home)}`].resolved;
}

/** Null unless a CI job could fetch it, with no credential. */
async function sourceOfAssay(): Promise<string | null> {
  const url = URL.parse((await originOfAssay().catch(() => null)) ?? "");
  const open = url && /^(?:git\+)?https:$/.test(url.protocol) && !url.username && !url.password;
  return open ? url.href : null;
}

/** npm downloads an address as a tarball unless it starts with `git+`, and knows no bare `ssh:`. */
function asNpmReadsIt(source: string): string {
  if (/^[\w.-]+@[\w.-]+:/.test(source)) return `git+ssh://${source}`;
  const { protocol = "", pathname = "" } = URL.parse(source) ?? {};
  const isGit = protocol === "ssh:" || (/^https?:$/.test(protocol) && /\.git\/?$/.test(pathname));
  return isGit ? `git+${source}` : source;
}

/** A repository's page and a download can have addresses of one shape. */
function doubtsAbout(source: string | null): string[] {
  const url = URL.parse(source ?? "");
  if (!url || !/^https?:$/.test(url.protocol) || /\.(?:tgz|tar|gz)$/.test(url.pathname)) return [];
  return [`If ${source} is a repository and no tarball, put git+ before it in the workflow.`];
}

function checkedSource(given: string): string {
  const source = asNpmReadsIt(given);
  if (/[$\s]/.test(source) || !/^[\w+]+:|^\//.test(source))
    throw new CliError("--from: give a git URL, or the address or full path of a tarball.");
  if (URL.parse(source)?.password)
    throw new CliError("--from: it holds a password, which would be committed with the workflow.");
  return source;
}

export const workflowOffer: Offer = {
  name: "workflow",
  subject: "a CI workflow that comments on each pull request",
  byDefault: true,
  async propose(folder, { forge, from }) {
    const source = from === undefined ? await sourceOfAssay() : checkedSource(from);
    const { system } = forge
      ? { system: ciSystems.find((one) => one.forge === forge) }
      : await forgeOfClone(folder).catch((error: Error) => {
          throw new CliError(`${error.message} Name the forge with --forge.`);
        });
    if (!system) throw new CliError(`Assay has no workflow for ${forge}.`);

    const tests = await testsOf(folder);
    const { files, steps } = system.workflow({ source, tests });
    const written = [
      ...doubtsAbout(source),
      ...(tests
        ? []
        : [
            "No tests were recognised, so it only reviews. Assay's docs/ci.md says how to add them.",
          ]),
      "Commit the workflow, and open a pull request.",
    ];
    return {
      files,
      steps: (existing) =>
        existing.includes(files[0]?.path ?? "") ? [] : [...steps(existing), ...written],
    };
  },
};
