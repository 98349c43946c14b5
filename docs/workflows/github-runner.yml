# Copy to .github/workflows/assay-runner.yml.
# Variables: ASSAY_URL, ASSAY_WORKSPACE, ASSAY_PROJECT, and ASSAY_PACKAGE (where npm installs Assay from).
# Secrets: ASSAY_RUNNER_TOKEN, ASSAY_FORGE_TOKEN and ANTHROPIC_API_KEY.
name: Assay runner

on:
  schedule:
    - cron: "*/15 * * * *"
  workflow_dispatch:

permissions: {}

concurrency: assay-runner

jobs:
  build:
    runs-on: ubuntu-latest
    # Longer than any envelope's time, so that the runner ends an attempt before the job ends it.
    timeout-minutes: 90
    steps:
      # What GITHUB_TOKEN pushes or opens starts no CI, so both use a token of your own.
      - uses: actions/checkout@34e114876b0b11c390a56381ad16ebd13914f8d5 # v4.3.1
        with:
          token: ${{ secrets.ASSAY_FORGE_TOKEN }}
          fetch-depth: 0
      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: 24
      - run: npm install --global "$ASSAY_PACKAGE" @anthropic-ai/claude-code
        env:
          ASSAY_PACKAGE: ${{ vars.ASSAY_PACKAGE }}
      # Bubblewrap keeps the agent away from this job's tokens.
      - run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # `exec` lets a cancelled job's signal reach the runner, which then hands its work back.
      - run: exec assay runner --once --preset claude --project "$ASSAY_PROJECT" --name github-actions
        env:
          ASSAY_URL: ${{ vars.ASSAY_URL }}
          ASSAY_WORKSPACE: ${{ vars.ASSAY_WORKSPACE }}
          ASSAY_PROJECT: ${{ vars.ASSAY_PROJECT }}
          ASSAY_TOKEN: ${{ secrets.ASSAY_RUNNER_TOKEN }}
          ASSAY_FORGE_TOKEN: ${{ secrets.ASSAY_FORGE_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
