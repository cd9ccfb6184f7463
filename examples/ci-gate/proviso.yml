# Copy to .github/workflows/ in a project that has Proviso among its npm dependencies.
# The job fails unless every contract under src/ is proved, and findings show in code scanning.
name: Contracts
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: npx --no proviso verify src --format sarif > proviso.sarif
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: proviso.sarif
