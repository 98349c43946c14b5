# Reviews each pull request, checks what its tests prove, and posts one comment.
name: Assay

on: pull_request

permissions: {}

concurrency:
  group: assay-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  # Where npm installs Assay from.
  ASSAY_PACKAGE: ${{ vars.ASSAY_PACKAGE }}

jobs:
  # The only job that runs the repository's code. Give it no secret.
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      # Before the checkout, since this action runs package managers that obey a repository's settings.
      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: 24
      - name: Install Assay
        run: |
          : "${ASSAY_PACKAGE:?is empty. Set it to the git URL or tarball that Assay is installed from.}"
          mkdir -p "$RUNNER_TEMP/assay"
          (cd "$RUNNER_TEMP/assay" && npm install --prefix . --omit=optional --no-audit --no-fund "$ASSAY_PACKAGE")
      - uses: actions/checkout@34e114876b0b11c390a56381ad16ebd13914f8d5 # v4.3.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - name: Install what the tests need
        run: |
          npm ci
      - name: Run the tests
        run: |
          "$RUNNER_TEMP/assay/node_modules/.bin/assay" ci --write-proof "$RUNNER_TEMP/assay-proof/proof.json"
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: assay-proof
          path: ${{ runner.temp }}/assay-proof/proof.json
          retention-days: 7
          overwrite: true

  # Reads the change and posts. It runs none of the repository's code.
  review:
    needs: tests
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    steps:
      # Before the checkout, since this action runs package managers that obey a repository's settings.
      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: 24
      - name: Install Assay
        run: |
          : "${ASSAY_PACKAGE:?is empty. Set it to the git URL or tarball that Assay is installed from.}"
          mkdir -p "$RUNNER_TEMP/assay"
          (cd "$RUNNER_TEMP/assay" && npm install --prefix . --omit=optional --no-audit --no-fund "$ASSAY_PACKAGE")
      - uses: actions/checkout@34e114876b0b11c390a56381ad16ebd13914f8d5 # v4.3.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # With no proof, the comment says that the tests did not run, and this job fails.
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        continue-on-error: true
        with:
          name: assay-proof
          path: ${{ runner.temp }}/assay-proof
      - name: Review and post
        run: |
          "$RUNNER_TEMP/assay/node_modules/.bin/assay" ci --proof "$RUNNER_TEMP/assay-proof/proof.json" --fail-on major
        env:
          ASSAY_FORGE_TOKEN: ${{ github.token }}
          # Optional. All are secrets, so that a fork's job, which gets none, goes without a model.
          ASSAY_MODEL_BASE_URL: ${{ secrets.ASSAY_MODEL_BASE_URL }}
          ASSAY_MODEL_NAME: ${{ secrets.ASSAY_MODEL_NAME }}
          ASSAY_MODEL_API_KEY: ${{ secrets.ASSAY_MODEL_API_KEY }}
          ASSAY_MODEL_PROTOCOL: ${{ secrets.ASSAY_MODEL_PROTOCOL }}
