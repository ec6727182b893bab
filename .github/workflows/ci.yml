name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains

      - name: Let bubblewrap make namespaces
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap apparmor-profiles
          sudo apparmor_parser -r /usr/share/apparmor/extra-profiles/bwrap-userns-restrict

      # Ubuntu's own Chromium is a snap, which cannot read the tests' scratch folders. The runner has one that can.
      - name: Test and lint
        if: runner.os == 'Linux'
        run: command -v chromium && .ci/run

      - name: Test
        if: runner.os != 'Linux'
        run: npm test

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest system that has WebKitGTK 4.1, so that the .deb installs on Debian 12 too.
          - { os: ubuntu-22.04, files: dist/* }
          - { os: windows-2022, files: dist/*_x64* }
          - { os: macos-15, files: dist/*.dmg }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains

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
          $setup = Start-Process (Get-Item dist\*.exe).FullName '/S' -Wait -PassThru
          if ($setup.ExitCode) { throw "The installer ended with status $($setup.ExitCode)." }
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
