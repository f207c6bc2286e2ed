# Makes every package. For a tag, it also drafts a release with them. Each signature needs its secrets, which docs/install.md lists.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux-and-windows:
    runs-on: ubuntu-24.04
    # The package needs the libraries that it was built with, or newer ones.
    container: buildpack-deps:bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      - name: Make the packages
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}
          DESKBRIDGE_MAINTAINER: ${{ vars.DESKBRIDGE_MAINTAINER }}
        run: |
          if [ -n "$CERTIFICATE" ]; then
            export WINDOWS_CERTIFICATE=$RUNNER_TEMP/certificate.p12
            base64 --decode <<<"$CERTIFICATE" >"$WINDOWS_CERTIFICATE"
          fi
          build/task package
      - uses: actions/upload-artifact@v4
        with:
          name: linux-and-windows
          path: build/dist/deskbridge_*
          if-no-files-found: error

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    env:
      MACOSX_DEPLOYMENT_TARGET: "14.0"
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      - run: brew install librsvg
      - name: Make the disk image
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          NOTARY_KEY: ${{ secrets.MACOS_NOTARY_KEY }}
          MACOS_NOTARY_KEY_ID: ${{ secrets.MACOS_NOTARY_KEY_ID }}
          MACOS_NOTARY_KEY_ISSUER: ${{ secrets.MACOS_NOTARY_KEY_ISSUER }}
        run: |
          if [ -n "$CERTIFICATE" ]; then
            keychain=$RUNNER_TEMP/signing.keychain-db
            password=$(openssl rand -hex 16)
            base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
            security create-keychain -p "$password" "$keychain"
            security set-keychain-settings -t 3600 "$keychain"
            security unlock-keychain -p "$password" "$keychain"
            security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$CERTIFICATE_PASSWORD" -T /usr/bin/codesign
            security set-key-partition-list -S apple-tool:,apple: -k "$password" "$keychain" >/dev/null
            security list-keychains -d user -s "$keychain" login.keychain-db
            export MACOS_SIGNING_IDENTITY="Developer ID Application"
          fi
          if [ -n "$NOTARY_KEY" ]; then
            export MACOS_NOTARY_KEY=$RUNNER_TEMP/notary.p8
            printf '%s\n' "$NOTARY_KEY" >"$MACOS_NOTARY_KEY"
          fi
          build/task package
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: build/dist/deskbridge_*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [linux-and-windows, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum deskbridge_* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes deskbridge_* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
