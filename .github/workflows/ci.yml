name: CI

on:
  pull_request:
  push:
    branches: [main, 'release/*']

permissions:
  contents: read

# One run of a branch at a time, so that `dev` never moves backwards.
concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - run: npm run lint
      - run: npm run typecheck

  # It includes the tests of the chart, the alert rules and these workflows.
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - uses: mamba-org/setup-micromamba@v2
      - run: source .ci/tools && npm test && npm run test:package && npm run test:faults

  cluster:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - uses: azure/setup-helm@v4
      - uses: helm/kind-action@v1
        with: { cluster_name: kind }
      - run: npm run test:cluster

  images:
    if: github.event_name == 'push'
    needs: [lint, test, cluster]
    permissions: { contents: read, packages: write, id-token: write, attestations: write }
    uses: ./.github/workflows/images.yml
