# Copy this to .github/workflows/, and make "gate" a required check.
name: Cairn gate

on:
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write # Only for the comment.

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
      # Put in the repository that you got Cairn from, and the full id of a commit there.
      - uses: OWNER/cairn@0000000000000000000000000000000000000000
        with:
          setup: npm ci
