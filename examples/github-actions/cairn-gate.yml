# Copy this to .github/workflows/. Authors run `cairn sync` after their checks pass.
name: Cairn gate

on:
  pull_request:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The head itself, so that a rerun tests it and not a trial merge.
          ref: ${{ github.event.pull_request.head.sha }}
          # The policy is read from the base.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # Not from the project's lockfile, which the pull request could change.
      # If your registry lacks the package, give the address of a tarball from `npm pack`.
      - run: npm install --global cairnlog@0.1
      - run: cairn sync --pull-only
      # To trust no receipt, install the project's dependencies first and add --rerun.
      - run: cairn audit gate
