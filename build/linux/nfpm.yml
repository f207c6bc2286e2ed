# build/linux/deb sets the variables, and makes the files that are named without a folder.
name: deskbridge
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: utils
priority: optional
maintainer: ${MAINTAINER}
description: |-
  let AI agents use this computer, on terms set here
  An agent can see the applications that you choose, operate them while you
  allow it, read folders that you choose, use a browser, and run commands that
  you approve. It connects over MCP or REST, or over encrypted Matrix.
  .
  This package has the window, deskbridge-app, and the command line, deskbridge.
depends: ["${LIBRARIES}", at-spi2-core, ca-certificates]
recommends: [libturbojpeg0 | libturbojpeg, tesseract-ocr]
suggests: [chromium, gnome-keyring, nodejs, npm]
umask: 0o022
deb:
  compression: xz
contents:
  - { src: deskbridge, dst: /usr/bin/deskbridge, file_info: { mode: 0o755 } }
  - { src: deskbridge-app, dst: /usr/bin/deskbridge-app, file_info: { mode: 0o755 } }
  - { src: "${ROOT}/build/linux/deskbridge-app.desktop", dst: /usr/share/applications/, expand: true }
  - { src: "${ROOT}/frontend/src/icon.svg", dst: /usr/share/icons/hicolor/scalable/apps/deskbridge-app.svg, expand: true }
  - { src: icon-48.png, dst: /usr/share/icons/hicolor/48x48/apps/deskbridge-app.png }
  - { src: icon-256.png, dst: /usr/share/icons/hicolor/256x256/apps/deskbridge-app.png }
  - { src: completion.bash, dst: /usr/share/bash-completion/completions/deskbridge }
  - { src: completion.zsh, dst: /usr/share/zsh/vendor-completions/_deskbridge }
  - { src: completion.fish, dst: /usr/share/fish/vendor_completions.d/deskbridge.fish }
  - { src: "*.1.gz", dst: /usr/share/man/man1/ }
  - { src: changelog.gz, dst: /usr/share/doc/deskbridge/ }
  - { src: NEWS.gz, dst: /usr/share/doc/deskbridge/ }
  - { src: NOTICES.txt.gz, dst: /usr/share/doc/deskbridge/ }
  - { src: "${ROOT}/build/linux/copyright", dst: /usr/share/doc/deskbridge/, expand: true }
  - { src: "${ROOT}/docs/*.md", dst: /usr/share/doc/deskbridge/manual/, expand: true }
