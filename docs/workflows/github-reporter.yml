# Copy to .github/workflows/assay-report.yml, and set four repository variables:
# ASSAY_URL, ASSAY_WORKSPACE, ASSAY_PROJECT, and ASSAY_PACKAGE (where npm installs Assay from).
name: Assay report

on: pull_request

permissions: {}

env:
  ASSAY_URL: ${{ vars.ASSAY_URL }}
  ASSAY_WORKSPACE: ${{ vars.ASSAY_WORKSPACE }}
  ASSAY_PROJECT: ${{ vars.ASSAY_PROJECT }}
  ASSAY_PACKAGE: ${{ vars.ASSAY_PACKAGE }}

jobs:
  # Asks which checks the requirement names. A fork gets no OIDC token, and goes without the list.
  named-checks:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: 24
      - run: npm install --global "$ASSAY_PACKAGE"
      # An Assay that is down must not turn CI red.
      - run: assay report checks > checks.txt || true
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: assay-checks
          path: checks.txt
          overwrite: true

  # The only job that runs the repository's code. It holds no credential.
  test:
    needs: named-checks
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@34e114876b0b11c390a56381ad16ebd13914f8d5 # v4.3.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: 24
      - run: npm install --global "$ASSAY_PACKAGE"
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        if: needs.named-checks.result == 'success'
        with:
          name: assay-checks
          path: ${{ runner.temp }}
      # Replace --setup and --test with your project's own commands.
      - run: |
          touch "$RUNNER_TEMP/checks.txt"
          assay report run --checks "$RUNNER_TEMP/checks.txt" \
            --setup 'npm ci' \
            --test 'npx vitest run --reporter=junit --outputFile="$ASSAY_JUNIT"'
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        if: ${{ !cancelled() }}
        with:
          name: assay-report
          path: assay-report
          overwrite: true

  # Checks nothing out. For a fork, Assay reads the artifact itself.
  upload:
    needs: test
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          name: assay-report
          path: ${{ runner.temp }}/assay-report
      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: 24
      - run: npm install --global "$ASSAY_PACKAGE"
      - run: assay report upload "$RUNNER_TEMP/assay-report"
        continue-on-error: true
