# Builds every package, and for a tag drafts a release with them. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest runners, as a Linux program needs the glibc that it was built on.
        include:
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2022, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      PLATFORM: ${{ matrix.platform }}
      NAME: forewarn${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Rust
        run: |
          rustup toolchain install 1.95.0 --profile minimal
          rustup default 1.95.0
      - name: Build the wheel, whose program goes into every other package
        run: |
          python -m pip install maturin==1.17.2
          maturin build --release --out dist
          python -m pip install --no-index dist/*.whl
          mkdir program
          cp "$(python -c 'import sysconfig; print(sysconfig.get_path("scripts"), end="")')/$NAME" LICENSE program
      - name: Try it on the example
        run: |
          "program/$NAME" check --all --format json examples/shop >report.json || (($? == 1))
          grep -q table-rewrite report.json
      - name: Hold the tag to the program's version
        if: github.ref_type == 'tag'
        run: test "$("program/$NAME" --version)" = "forewarn ${GITHUB_REF_NAME#v}"
      - name: Make the archive and the extension
        run: |
          tar -czf "dist/forewarn-$PLATFORM.tar.gz" -C program "$NAME" LICENSE
          (cd editors/vscode && npm ci --ignore-scripts)
          node editors/vscode/bundle.mjs "program/$NAME" dist
      - uses: actions/upload-artifact@v4
        with:
          name: platform-${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  collect:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          pattern: platform-*
          merge-multiple: true
          path: dist
      - name: Pack for npm
        run: |
          programs=()
          for archive in dist/forewarn-*.tar.gz; do
            platform=$(basename "${archive#dist/forewarn-}" .tar.gz)
            mkdir -p "programs/$platform"
            tar -xzf "$archive" -C "programs/$platform"
            programs+=("$platform=$(echo "programs/$platform"/forewarn*)")
          done
          node packaging/npm/pack.mjs dist "${programs[@]}"
      - name: Add the config's schema and the checksums
        run: |
          cp docs/forewarn.schema.json dist
          (cd dist && sha256sum -- *) >SHA256SUMS
          mv SHA256SUMS dist
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: collect
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
