name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        node: [20, current]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/proviso/target
            ~/.cargo/registry
          key: test-${{ runner.os }}-${{ hashFiles('Cargo.lock', 'scripts/lib/setup.mjs') }}
          restore-keys: test-${{ runner.os }}-
      - run: bash .ci/run
