import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Severity } from "../../../core/review/examine/observation.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { CliError, printJson } from "../../platform/terminal.ts";
import type { LocalPractice } from "../practices/files.ts";
import { changedUnder, type LocalChange, readCommits, readStaged, repositoryTop } from "./git.ts";
import { modelFromEnvironment } from "./model.ts";
import { exitCodeOf, reportText } from "./report.ts";
import { withScratchServer } from "./scratch.ts";
import { headingOf, submitChange } from "./submit.ts";

export interface ChangeOptions {
  repo?: string;
  staged?: boolean;
}

export interface ReviewOptions extends ChangeOptions {
  format: "text" | "json" | "sarif";
  failOn: Severity;
  ignore?: string[];
}

export const practicesFolder = join(".assay", "practices");

export async function readChange(
  range: string | undefined,
  { repo = ".", staged }: ChangeOptions,
): Promise<LocalChange> {
  if (staged && range !== undefined) throw new CliError("Give commits or --staged, not both.");
  const folder = await repositoryTop(repo);
  return staged ? readStaged(folder) : readCommits(folder, range ?? "HEAD");
}

/** Loads the readers of YAML and Markdown only for a repository that has practices of its own. */
async function ownPractices(repository: string): Promise<LocalPractice[]> {
  const folder = join(repository, practicesFolder);
  if (!existsSync(folder)) return [];
  return (await import("../practices/files.ts")).readPracticeFolder(folder);
}

/** An archive is slow to make, so it is made only if something could read it. */
async function needsCheckout(api: ApiClient, hasModel: boolean): Promise<boolean> {
  const { listPractices } = await import("../practices/remote.ts");
  return (await listPractices(api)).some(
    ({ enabled, definition: { reads, script, kinds } }) =>
      enabled && reads.checkout && kinds.includes("commit_range") && (script || hasModel),
  );
}

export async function review(range: string | undefined, options: ReviewOptions): Promise<void> {
  const model = modelFromEnvironment();
  const change = await readChange(range, options);
  const working = await ownPractices(change.folder);
  const edited = await changedUnder(change, ".assay");

  await withScratchServer(model, async (api) => {
    if (options.ignore) await api.call("PUT", "/review-scope", { ignorePaths: options.ignore });
    const { practices, overruled } =
      edited.length > 0
        ? await (await import("./own-practices.ts")).stricterPractices(api, change, working, edited)
        : { practices: working, overruled: [] };
    if (practices.length > 0) {
      await (await import("../practices/remote.ts")).pushPractices(api, practices);
    }
    const customised = model !== null || practices.length > 0;
    const withCheckout = customised && (await needsCheckout(api, model !== null));

    const reviewed = { ...(await submitChange(api, change, withCheckout)), overruled };
    if (options.format === "text") console.log(reportText(headingOf(change), reviewed));
    else if (options.format === "json") printJson({ base: change.base, ...reviewed });
    else {
      for (const { practice, detail } of overruled) console.error(`${practice}: ${detail}`);
      printJson(await api.get(`/reviews/${reviewed.id}/sarif`));
    }
    process.exitCode = exitCodeOf(reviewed, options.failOn);
  });
}
