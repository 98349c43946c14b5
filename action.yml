name: Assay
description: Reviews a pull request, checks what its tests prove, and posts one comment. See docs/ci.md.

inputs:
  write-proof:
    description: Only run the tests, and save what they show to this file. The step then gets no token.
  proof:
    description: A file that another job saved, or `none` to post the review alone.
  fail-on:
    description: The mildest finding that fails the step, of critical, major, minor, trivial and never.
    default: major
  test:
    description: A shell command that runs the tests, if Assay does not find their tool.
  reproduce:
    description: Set to true to have the model write a test for each defect and unnoticed break.
  token:
    description: The token that posts.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install Assay
      shell: bash
      run: |
        # Only a practice with a script of its own needs the tools that build its engine.
        dev=--omit=dev
        if [ -d .assay/practices ]; then dev=--include=dev; fi
        cd "$GITHUB_ACTION_PATH"
        npm ci "$dev" --omit=optional --no-audit --no-fund
    # A step that has the token runs tests only in a sandbox. No machine is changed but a disposable one.
    - name: Allow a sandbox
      if: inputs.write-proof == '' && (inputs.proof == '' || inputs.reproduce == 'true') && runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: |
        sudo apt-get update -qq
        sudo apt-get install -y -qq bubblewrap
        sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
    - name: Run Assay
      shell: bash
      run: |
        options=(--fail-on "$FAIL_ON")
        if [ -n "$WRITE_PROOF" ]; then options+=(--write-proof "$WRITE_PROOF"); fi
        if [ "$PROOF" = none ]; then options+=(--no-proof); elif [ -n "$PROOF" ]; then options+=(--proof "$PROOF"); fi
        if [ -n "$TEST_COMMAND" ]; then options+=(--test "$TEST_COMMAND"); fi
        if [ "$REPRODUCE" = true ]; then options+=(--reproduce); fi
        exec node "$GITHUB_ACTION_PATH/cli/platform/launch/assay.cjs" ci "${options[@]}"
      env:
        ASSAY_FORGE_TOKEN: ${{ inputs.write-proof == '' && inputs.token || '' }}
        FAIL_ON: ${{ inputs.fail-on }}
        PROOF: ${{ inputs.proof }}
        REPRODUCE: ${{ inputs.reproduce }}
        TEST_COMMAND: ${{ inputs.test }}
        WRITE_PROOF: ${{ inputs.write-proof }}
