name: Release

on:
  push:
    tags: ["v*"]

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
        # The older Ubuntu, so that the binary runs on older versions of glibc.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6

      - uses: actions/setup-node@v6
        with:
          node-version: 22

      - id: tools
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          rustup default stable
          pipx install maturin==1.16.0

      - id: build
        name: Build the binary, the wheel and the npm packages
        run: ci/pack

      - id: version
        name: Check the version
        run: |
          built=$(target/release/mcp-conform --version)
          if [[ $built != "mcp-conform ${GITHUB_REF_NAME#v}" ]]; then
            echo "::error::the tag is $GITHUB_REF_NAME, but the binary is $built"
            exit 1
          fi

      - name: Run the demo from each package
        run: |
          dist=$PWD/dist
          cd "$(mktemp -d)"
          python3 -m pip install --quiet --no-index --target wheel "$dist"/*.whl
          wheel/bin/mcp-conform demo
          npm install --offline --no-audit --prefix . "$dist"/*.tgz
          npx --offline mcp-conform demo

      # Every platform has packed the same launcher, and one copy is enough.
      - id: launcher
        if: matrix.os != 'ubuntu-22.04'
        run: rm "dist/mcp-conform-${GITHUB_REF_NAME#v}.tgz"

      - name: Pack the archive
        run: |
          name=mcp-conform-$GITHUB_REF_NAME-$(rustc -vV | sed -n 's/^host: //p')
          mkdir "$name"
          cp README.md LICENSE-APACHE LICENSE-MIT "$name"
          if [[ $RUNNER_OS == Windows ]]; then
            cp target/release/mcp-conform.exe "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp target/release/mcp-conform "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true

      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd dist
          sha256sum mcp?conform-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" ./* \
            --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes

  # It needs the secret NPM_TOKEN, and this workflow as a trusted publisher on PyPI.
  registries:
    if: vars.PUBLISH_PACKAGES == 'true'
    needs: publish
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true

      - name: Publish to npm, the binaries before the launcher that needs them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#*:}:_authToken" "$NPM_TOKEN"
          for tarball in ./dist/mcp-conform-[a-z]*.tgz ./dist/mcp-conform-[0-9]*.tgz; do
            npm publish "$tarball"
          done

      - run: mkdir wheels && cp dist/*.whl wheels

      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
