import { mask } from "../../../core/platform/masking/masking.ts";
import type { JobReview } from "../../../core/review/feedback/ci/pieces.ts";
import type { Observed } from "../../../core/review/feedback/problems.ts";
import { CliError } from "../../platform/terminal.ts";
import { readCommits } from "../examine/change.ts";
import { type ExamineOptions, type LocalReview, reviewChange } from "../examine/local.ts";
import type { Job } from "./job.ts";

function jobReviewOf({ report, versions, readFingerprints }: LocalReview): JobReview {
  const digests = new Map(versions.map(({ practice, reviewDigest }) => [practice, reviewDigest]));
  const observations = report.observations.map(
    (observation): Observed => ({
      ...observation,
      reviewDigest: digests.get(observation.practice) ?? "",
      readFingerprints: readFingerprints[observation.practice] ?? {},
      developerId: null,
      developerLogin: null,
    }),
  );
  return {
    facts: new Map(
      versions.map(({ practice, group, definition: { title } }) => [
        practice,
        { title, group, guidance: "", off: false },
      ]),
    ),
    practices: report.practices.map((entry) => ({
      ...entry,
      reviewDigest: digests.get(entry.practice) ?? "",
    })),
    observations,
    unexamined: report.unexamined,
  };
}

/** Reviews the range under the pull request's own words. If the model fails, the scripts still speak. */
export async function reviewInJob(
  folder: string,
  range: string,
  job: Job | null,
  options: ExamineOptions,
  onFault: (fault: string) => void,
): Promise<JobReview> {
  const commits = await readCommits(folder, range);
  const words = job?.title && { title: mask(job.title), body: job.body ?? "" };
  const change = { ...commits, ...words, byStranger: job?.fork };
  try {
    return jobReviewOf(await reviewChange(change, options));
  } catch (error) {
    if (!(error instanceof CliError)) throw error;

    const scripted = jobReviewOf(
      await reviewChange(change, { ignore: options.ignore, model: null }),
    );
    onFault(error.message);
    const practices = scripted.practices.map((entry) =>
      entry.reason === "no_model" ? { ...entry, reason: "model_failed" } : entry,
    );
    return { ...scripted, practices };
  }
}
