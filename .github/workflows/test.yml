name: Test

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        # On Windows this is Git's, which brings the small tools that tests use as checks, such as `true`.
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Install and build
        run: npm ci
        shell: pwsh
      - run: npm run lint && npm run typecheck
      - run: npm test
      - if: ${{ !cancelled() && runner.os != 'Windows' }}
        run: npm ci --prefix test/runners && npm run test:long
      - if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: npm run test:windows
        shell: pwsh
