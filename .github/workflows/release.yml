name: Release

# A tag makes a draft release. A run started by hand only builds the packages.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest system that has WebKitGTK 4.1, so that the .deb installs on Debian 12 too.
          - { os: ubuntu-22.04, files: dist/* }
          - { os: windows-2022, files: dist/*.exe }
          - { os: macos-15, files: dist/*.dmg }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          package-manager-cache: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95

      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        shell: bash
        run: npm run check:version -- "$GITHUB_REF_NAME"

      - run: npm run package

      - name: Install the .deb and use it
        if: runner.os == 'Linux'
        run: npm run check:install -- deb

      - name: Install and uninstall on Windows
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          function UserPath { [string] (Get-Item HKCU:\Environment).GetValue('Path', '', 'DoNotExpandEnvironmentNames') }
          $folder = "$env:LOCALAPPDATA\Programs\CodeDrop"
          $before = UserPath
          Start-Process (Get-Item dist\*.exe).FullName '/S' -Wait
          if ((UserPath) -split ';' -notcontains $folder) { throw 'The command line is not on the PATH.' }
          if (-not (Test-Path "$folder\extension\manifest.json")) { throw 'The extension is missing.' }
          & "$folder\codedrop.exe" --version
          if ($LASTEXITCODE) { throw 'The command line does not start.' }
          Start-Process "$folder\uninstall.exe" "/S _?=$folder" -Wait
          if ((UserPath) -cne $before) { throw 'The PATH is not as it was.' }

      - name: Open the disk image
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/image"
          codesign --verify --deep --strict "$RUNNER_TEMP/image/CodeDrop.app"
          "$RUNNER_TEMP/image/CodeDrop.app/Contents/MacOS/codedrop" --version

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: ${{ matrix.files }}
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: [test, package]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * > "$RUNNER_TEMP/SHA256SUMS"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./* "$RUNNER_TEMP/SHA256SUMS"
