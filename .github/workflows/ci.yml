name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          package-manager-cache: false
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      # Ubuntu's own Chromium is a snap, which cannot read the tests' scratch folders. The runner has one that can.
      - run: command -v chromium
      - run: .ci/run
