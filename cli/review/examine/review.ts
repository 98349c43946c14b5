import { join } from "node:path";
import type { Severity } from "../../../core/review/examine/observation.ts";
import { CliError, printable, printJson } from "../../platform/terminal.ts";
import { type ChangeOptions, readChange, readWork } from "./change.ts";
import type { ExamineOptions, LocalReview } from "./local.ts";
import { exitCodeOf, problemsOf, reportText } from "./report.ts";

/** Reviews a range of a repository in this process. It prints nothing and keeps nothing. */
export async function reviewRepository(
  repo: string,
  range: string | undefined,
  options: ExamineOptions & { staged?: boolean } = {},
): Promise<LocalReview> {
  // Git works while the examination is loaded.
  const [change, { reviewChange }] = await Promise.all([
    readChange(range, { repo, staged: options.staged }),
    import("./local.ts"),
  ]);
  return reviewChange(change, options);
}

export interface ReviewOptions extends ChangeOptions {
  format: "text" | "json" | "sarif";
  failOn: Severity;
  ignore?: string[];
  work?: boolean;
  quiet?: boolean;
  fix?: boolean;
  summary?: boolean;
}

export async function review(range: string | undefined, options: ReviewOptions): Promise<void> {
  const model = process.env.ASSAY_MODEL_NAME;
  if (model)
    console.error(`Reviewing with ${printable(model)}. This takes as long as its answers do.`);

  const { repo = "." } = options;
  if (!options.work) return print(await reviewRepository(repo, range, options), options);
  if (range !== undefined) throw new CliError("Give commits or --work, not both.");

  const { withChange } = await import("../../proof/change.ts");
  const { reviewChange } = await import("./local.ts");
  // A signal may simply end the process: the scratch folder is swept after it.
  await withChange({ repo, signal: new AbortController().signal }, async (work) => {
    // Uncommitted work is stored in the scratch folder, so that none of it enters the repository.
    process.env.GIT_ALTERNATE_OBJECT_DIRECTORIES = join(work.scratch.folder, "objects");
    await print(await reviewChange(await readWork(work.scratch.checkout, work), options), options);
  });
}

async function print(
  { change, heading, report, sarif }: LocalReview,
  options: ReviewOptions,
): Promise<void> {
  const summariser = options.summary ? await import("./summary.ts") : undefined;
  const summary = await summariser?.summarise(change, options);
  const fixer = options.fix ? await import("./fix.ts") : undefined;
  const fixes = await fixer?.applyFixes(change, problemsOf(report));

  const say = options.format === "text" ? console.log : console.error;
  if (summariser && summary && options.format !== "json") say(summariser.summaryText(summary));
  if (options.format === "text") {
    const clean = exitCodeOf(report, "trivial") === 0 && report.overruled.length === 0;
    if (!options.quiet || !clean) console.log(reportText(heading, report));
  } else if (options.format === "json") {
    printJson({ base: change.base, ...report, summary, fixes });
  } else {
    for (const { practice, detail } of report.overruled) console.error(`${practice}: ${detail}`);
    printJson(sarif());
  }
  if (fixer && fixes) say(fixer.fixesText(fixes, Boolean(options.staged)));
  process.exitCode = exitCodeOf(report, options.failOn);
}
