name: Toolchains
description: Installs the oldest Node and Rust that CodeDrop supports

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v5
      with:
        node-version: 20
        package-manager-cache: false
    - run: rustup toolchain install 1.95 --profile default --no-self-update && rustup default 1.95
      shell: bash
