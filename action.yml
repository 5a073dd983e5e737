name: Cairn gate
description: Passes a pull request only if its required checks passed on its exact content, and writes the summary.

inputs:
  setup:
    description: A shell command that installs what the checks need. It runs only if they are rerun.
    default: ""
  wait:
    description: How many seconds to wait for the author's sync, before the checks are rerun.
    default: "60"
  remote:
    description: The URL of the repository that has the ledger, if that is not this one.
    default: ""
  token:
    description: The token that writes the comment. The checks do not get it in their environment.
    default: ${{ github.token }}
  working-directory:
    description: Where the repository is checked out.
    default: .

runs:
  using: composite
  steps:
    # From this commit and its lockfile, so that neither a registry nor the pull request chooses the gate's code.
    - name: Build Cairn
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run build
    - name: Sync, gate and report
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CAIRN_HOST_TOKEN: ${{ inputs.token }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_WAIT: ${{ inputs.wait }}
        INPUT_REMOTE: ${{ inputs.remote }}
      run: |
        node "$GITHUB_ACTION_PATH/dist/bin/cairn.cjs" ci --wait="$INPUT_WAIT" \
          ${INPUT_SETUP:+--setup="$INPUT_SETUP"} ${INPUT_REMOTE:+--remote="$INPUT_REMOTE"}
