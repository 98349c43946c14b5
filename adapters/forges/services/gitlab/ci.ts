import {
  askForSource,
  type CiJob,
  type CiSystem,
  installCommands,
  setupCommands,
  type Workflow,
  type WorkflowPlan,
} from "../../ci.ts";
import type { Environment } from "../../service.ts";
import { gitlab } from "./index.ts";

function pipelineJob(env: Environment, readFile: (path: string) => string): CiJob | null {
  const repository = env.CI_MERGE_REQUEST_PROJECT_PATH || env.CI_PROJECT_PATH || env.CI_PROJECT_ID;
  const apiUrl = env.CI_API_V4_URL;
  if (!repository || !apiUrl) return null;

  const source = env.CI_MERGE_REQUEST_SOURCE_PROJECT_ID;
  return {
    ...gitlab.ciContext?.(env, readFile),
    site: env.CI_SERVER_URL || new URL(apiUrl).origin,
    apiUrl,
    repository,
    pullRequest: Number(env.CI_MERGE_REQUEST_IID) || undefined,
    fork: Boolean(source) && source !== env.CI_MERGE_REQUEST_PROJECT_ID,
    defaultBranch: env.CI_DEFAULT_BRANCH,
    before: env.CI_COMMIT_BEFORE_SHA,
    url: env.CI_JOB_URL,
  };
}

const path = ".gitlab/assay.yml";
const mainFile = ".gitlab-ci.yml";
const assay = "/tmp/assay/node_modules/.bin/assay ci";
const script = (lines: string[]): string => ["\n    - |", ...lines].join("\n      ");

const newPipeline = `include:
  - local: ${path}

# One pipeline for each change of a merge request, and one for each push to the default branch.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
`;

function testJob(tests: NonNullable<WorkflowPlan["tests"]>): string {
  return `# The only job that runs the repository's code. Give it no secret.
assay-tests:
  extends: .assay
  script:${script([...setupCommands(tests, ""), `${assay} --write-proof assay-proof.json`])}
  artifacts:
    paths: [assay-proof.json]
    expire_in: 1 week

`;
}

function workflow({ source, tests }: WorkflowPlan): Workflow {
  const after = tests ? "needs: [assay-tests]\n  when: always" : "needs: []";
  const proof = tests ? "--proof assay-proof.json" : "--no-proof";
  const text = `# Reviews each merge request, checks what its tests prove, and posts one comment.
#
# Set the CI/CD variable ASSAY_FORGE_TOKEN to an access token with the scope \`api\`: masked, not
# protected, and for the environment \`assay\` alone. Do the same with any ASSAY_MODEL_* variable.
#
# The jobs have no \`rules\`, so they join the pipelines that the project already has.
.assay:
  image: node:24-trixie
  stage: test
  interruptible: true
  except:
    variables:
      - $CI_COMMIT_TAG
      - $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: 0${source ? `\n    ASSAY_PACKAGE: ${JSON.stringify(source)}` : ""}
  before_script:${script(installCommands("/tmp/assay"))}

${tests ? testJob(tests) : ""}# Reads the change and posts. It runs none of the repository's code.
assay-review:
  extends: .assay
  ${after}
  cache: []
  resource_group: assay-$CI_COMMIT_REF_SLUG
  environment:
    name: assay
    action: prepare
  script:${script([`${assay} ${proof} --fail-on major`])}
`;

  return {
    files: [
      { path, text },
      { path: mainFile, text: newPipeline },
    ],
    steps: (existing) => [
      ...(existing.includes(mainFile)
        ? [`Add \`- local: ${path}\` to \`include\` in ${mainFile}.`]
        : []),
      "Set the CI/CD variable ASSAY_FORGE_TOKEN to an access token with the scope `api`: masked, not protected, and for the environment `assay` alone.",
      ...(source ? [] : [askForSource]),
    ],
  };
}

export const gitlabCi: CiSystem = {
  forge: "gitlab",
  job: pipelineJob,
  tokenVariables: ["GITLAB_TOKEN"],
  cloneTokenVariable: "CI_JOB_TOKEN",
  workflow,
};
