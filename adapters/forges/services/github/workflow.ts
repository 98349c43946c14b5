import {
  askForSource,
  installCommands,
  setupCommands,
  type Workflow,
  type WorkflowPlan,
} from "../../ci.ts";

/** Where two forges that both run Actions differ. */
interface Dialect {
  path: string;
  /** The expression for a token that may post. */
  token: string;
  upload: string;
  download: string;
  /** Whether a job that is run again must ask to replace its artifact. */
  overwrite: boolean;
}

const expression = (text: string): string => `\${{ ${text} }}`;
const script = (lines: string[]): string => ["|", ...lines].join("\n          ");
const assay = '"$RUNNER_TEMP/assay/node_modules/.bin/assay" ci';
const proofFile = "assay-proof/proof.json";

const start = `      # Before the checkout, since this action runs package managers that obey a repository's settings.
      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: 24
      - name: Install Assay
        run: ${script(installCommands("$RUNNER_TEMP/assay"))}
      - uses: actions/checkout@34e114876b0b11c390a56381ad16ebd13914f8d5 # v4.3.1
        with:
          ref: ${expression("github.event.pull_request.head.sha")}
          fetch-depth: 0
          persist-credentials: false`;

function testJob(
  tests: NonNullable<WorkflowPlan["tests"]>,
  { upload, overwrite }: Dialect,
): string {
  const setup = setupCommands(tests, "sudo ");
  return `  # The only job that runs the repository's code. Give it no secret.
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
${start}
      - name: Install what the tests need
        run: ${script(setup.length > 0 ? setup : ["echo Nothing to install."])}
      - name: Run the tests
        run: ${script([`${assay} --write-proof "$RUNNER_TEMP/${proofFile}"`])}
      - uses: ${upload}
        with:
          name: assay-proof
          path: ${expression("runner.temp")}/${proofFile}
          retention-days: 7${overwrite ? "\n          overwrite: true" : ""}

`;
}

function reviewJob({ tests }: WorkflowPlan, { token, download }: Dialect): string {
  const after = `
    needs: tests
    if: ${expression("!cancelled()")}`;
  const fetched = `
      # With no proof, the comment says that the tests did not run, and this job fails.
      - uses: ${download}
        continue-on-error: true
        with:
          name: assay-proof
          path: ${expression("runner.temp")}/assay-proof`;
  const proof = tests ? `--proof "$RUNNER_TEMP/${proofFile}"` : "--no-proof";

  return `  # Reads the change and posts. It runs none of the repository's code.
  review:${tests ? after : ""}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    steps:
${start}${tests ? fetched : ""}
      - name: Review and post
        run: ${script([`${assay} ${proof} --fail-on major`])}
        env:
          ASSAY_FORGE_TOKEN: ${expression(token)}
          # Optional. All are secrets, so that a fork's job, which gets none, goes without a model.
${["BASE_URL", "NAME", "API_KEY", "PROTOCOL"]
  .map((name) => `          ASSAY_MODEL_${name}: ${expression(`secrets.ASSAY_MODEL_${name}`)}`)
  .join("\n")}
`;
}

export function actionsWorkflow(plan: WorkflowPlan, dialect: Dialect): Workflow {
  const text = `# Reviews each pull request, checks what its tests prove, and posts one comment.
name: Assay

on: pull_request

permissions: {}

concurrency:
  group: assay-${expression("github.event.pull_request.number")}
  cancel-in-progress: true

env:
  # Where npm installs Assay from.
  ASSAY_PACKAGE: ${plan.source ? JSON.stringify(plan.source) : expression("vars.ASSAY_PACKAGE")}

jobs:
${plan.tests ? testJob(plan.tests, dialect) : ""}${reviewJob(plan, dialect)}`;
  return {
    files: [{ path: dialect.path, text }],
    steps: () => (plan.source ? [] : [askForSource]),
  };
}
