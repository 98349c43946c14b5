import type { CiContext, Environment } from "./service.ts";

/** A CI job, as its environment describes it. It leaves out what the job does not know. */
export interface CiJob extends CiContext {
  site: string;
  apiUrl: string;
  repository: string;
  pullRequest?: number;
  /** The change comes from another repository, so the job may have no right to post. */
  fork: boolean;
  defaultBranch?: string;
  /** Where the branch stood before the push that started the job. */
  before?: string;
  /** The job's own page. */
  url?: string;
  /** A file whose Markdown is shown on that page. */
  summaryFile?: string;
}

export interface Annotation {
  level: "error" | "warning" | "notice";
  title: string;
  message: string;
  place?: { path: string; startLine: number; endLine: number };
}

/** What a repository's workflow has to do, whichever CI runs it. */
export interface WorkflowPlan {
  /** Where npm installs Assay from. Null leaves it to the variable `ASSAY_PACKAGE`. */
  source: string | null;
  /** Null if no test is to be run. */
  tests: {
    /** Debian packages, each to be installed if its `probe` command fails. */
    tools: { probe: string; packages: string }[];
    /** Shell commands that install what the tests need. */
    setup: string[];
  } | null;
}

export interface Workflow {
  /** The first is the workflow itself. Any other is needed only to make the CI read it. */
  files: { path: string; text: string }[];
  /** What a person has still to do, given the files that were there already. */
  steps(existing: string[]): string[];
}

/** All that `assay ci` and `assay init` know of one forge's CI. */
export interface CiSystem {
  /** The name of its `ForgeService`. */
  forge: string;
  /** Null outside this CI. */
  job(env: Environment, readFile: (path: string) => string): CiJob | null;
  /** Where a token that may post is usually kept, the likeliest first. */
  tokenVariables: string[];
  /** Holds a token that every job has, and that cannot post. */
  cloneTokenVariable?: string;
  /** The login under which a job's own token posts. Such a token may not ask who it is. */
  jobAccount?: string;
  /** A line for the log, which the CI shows beside the code. */
  annotate?(annotation: Annotation): string;
  /** Text that the runner will not take for a command when it is printed. */
  forLog?(text: string): string;
  workflow(plan: WorkflowPlan): Workflow;
}

/** Installs into a folder of its own, where no `.npmrc` of the repository's is read. */
export function installCommands(folder: string): string[] {
  return [
    `: "\${ASSAY_PACKAGE:?is empty. Set it to the git URL or tarball that Assay is installed from.}"`,
    `mkdir -p "${folder}"`,
    `(cd "${folder}" && npm install --prefix . --omit=optional --no-audit --no-fund "$ASSAY_PACKAGE")`,
  ];
}

export function setupCommands(tests: NonNullable<WorkflowPlan["tests"]>, asRoot: string): string[] {
  const apt = `${asRoot}apt-get`;
  const tools = tests.tools.map(
    ({ probe, packages }) => `${probe} || { ${apt} update && ${apt} install -y ${packages}; }`,
  );
  return [...tools, ...tests.setup];
}

export const askForSource =
  "Set the CI variable ASSAY_PACKAGE to the git URL or tarball that npm installs Assay from.";
