# The tasks that make packages, into build/dist. docs/install.md describes them.
version: "3"
run: once

vars:
  DIST: build/dist
  STAGE: build/bin/stage
  FILE: "{{.DIST}}/deskbridge_{{.VERSION}}"
  # Windows and macOS take only the three numbers.
  NUMBERS: '{{regexFind "^[0-9]+[.][0-9]+[.][0-9]+" .VERSION}}'
  ICON: frontend/src/icon.svg
  NFPM: github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
  WINRES: github.com/tc-hib/go-winres@v0.3.3
  VULNCHECK: golang.org/x/vuln/cmd/govulncheck@v1.10.0

tasks:
  default:
    desc: Make the packages for Linux and Windows, or on a Mac the one for macOS, in build/dist
    platforms: [linux, darwin]
    cmds:
      - rm -rf {{.DIST}}
      - task: deb
      - task: tarballs
      - task: windows
      - task: macos
      - task: checksums
      - task: audit

  deb:
    desc: Make the Debian package, for this computer's processor
    platforms: [linux]
    vars:
      TO: "{{.STAGE}}/deb"
      MAINTAINER: { sh: 'echo "${DESKBRIDGE_MAINTAINER:-$(git log -1 --format="%an <%ae>")}"' }
    env:
      MAINTAINER: "{{.MAINTAINER}}"
      SOURCE_DATE_EPOCH: { sh: git log -1 --format=%ct }
    cmds:
      - build/packages dpkg-dev help2man librsvg2-bin
      - task: prepare
      - { task: ":app", vars: { SYSTEM: linux, CPU: "{{ARCH}}", TO: "{{.TO}}", RELEASE: yes } }
      - { task: ":command", vars: { SYSTEM: linux, CPU: "{{ARCH}}", TO: "{{.TO}}", RELEASE: yes } }
      - for: [48, 256]
        cmd: rsvg-convert --width {{.ITEM}} {{.ICON}} --output {{.TO}}/icon-{{.ITEM}}.png
      - build/linux/deb {{.TO}} {{.VERSION}} "$(build/tool {{.NFPM}})" {{.FILE}}_{{ARCH}}.deb

  tarballs:
    desc: Make the archives of the command line alone, for Linux
    platforms: [linux]
    cmds:
      - task: prepare
      - for: [amd64, arm64]
        task: tarball
        vars: { CPU: "{{.ITEM}}" }

  tarball:
    internal: true
    run: when_changed
    vars:
      NAME: "{{base .FILE}}_linux_{{.CPU}}"
    cmds:
      - { task: ":command", vars: { SYSTEM: linux, CPU: "{{.CPU}}", TO: "{{.STAGE}}/{{.NAME}}", RELEASE: yes } }
      - cp {{.STAGE}}/texts/* {{.STAGE}}/{{.NAME}}
      - tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX --file {{.DIST}}/{{.NAME}}.tar.gz -C {{.STAGE}} {{.NAME}}

  windows:
    desc: Make the Windows installer and zip
    platforms: [linux]
    vars:
      TO: "{{.STAGE}}/windows/Deskbridge"
    cmds:
      - build/packages nsis zip icoutils librsvg2-bin osslsigncode
      - task: prepare
      - { task: ":app", vars: { SYSTEM: windows, CPU: amd64, TO: "{{.TO}}", RELEASE: yes } }
      - { task: ":command", vars: { SYSTEM: windows, CPU: amd64, TO: "{{.TO}}", RELEASE: yes } }
      - for: [16, 24, 32, 48, 64, 256]
        cmd: rsvg-convert --width {{.ITEM}} {{.ICON}} --output {{dir .TO}}/icon-{{.ITEM}}.png
      - cd {{dir .TO}} && icotool --create --output icon.ico icon-??.png --raw icon-256.png
      - cp build/windows/winres.json {{dir .TO}}
      - for: [deskbridge.exe, deskbridge-app.exe]
        cmd: |
          "$(build/tool {{.WINRES}})" patch --no-backup --in {{dir .TO}}/winres.json --file-version {{.NUMBERS}} --product-version {{.VERSION}} {{.TO}}/{{.ITEM}}
          build/windows/sign {{.TO}}/{{.ITEM}}
      - cp {{.STAGE}}/texts/* {{.TO}}
      - rm -f {{.FILE}}_windows_amd64.zip && cd {{dir .TO}} && zip -qr9X "{{.ROOT_DIR}}/{{.FILE}}_windows_amd64.zip" Deskbridge
      - makensis -V2 -WX -NOCD -DSTAGE={{dir .TO}} -DVERSION={{.VERSION}} -DNUMBERS={{.NUMBERS}} -DOUTPUT={{.FILE}}_windows_amd64_setup.exe build/windows/installer.nsi

  macos:
    desc: Make the disk image with Deskbridge.app, on a Mac
    platforms: [darwin]
    preconditions:
      - { sh: command -v rsvg-convert, msg: "The icon needs rsvg-convert: brew install librsvg" }
    cmds:
      - task: prepare
      - for: [arm64, amd64]
        task: ":app"
        vars: { SYSTEM: darwin, CPU: "{{.ITEM}}", TO: "{{.STAGE}}/{{.ITEM}}", RELEASE: yes }
      - for: [arm64, amd64]
        task: ":command"
        vars: { SYSTEM: darwin, CPU: "{{.ITEM}}", TO: "{{.STAGE}}/{{.ITEM}}", RELEASE: yes }
      - build/darwin/bundle {{.STAGE}} {{.NUMBERS}} {{.ICON}} {{.FILE}}_macos.dmg

  checksums:
    desc: Write SHA256SUMS for the packages in build/dist
    cmds:
      - cd {{.DIST}} && {{if eq OS "darwin"}}shasum -a 256{{else}}sha256sum{{end}} deskbridge_* >SHA256SUMS

  audit:
    desc: Look for known vulnerabilities in the dependencies, where their databases can be reached
    cmds:
      - task: ":page"
      - build/audit "$(build/tool {{.VULNCHECK}})" {{.APP_TAGS}}

  prepare:
    internal: true
    cmds:
      - task: ":page"
      - rm -rf {{.STAGE}} && mkdir -p {{.STAGE}}/texts {{.DIST}}
      - cp LICENSE {{.STAGE}}/texts/LICENSE.txt
      - build/notices {{.APP_TAGS}} >{{.STAGE}}/texts/NOTICES.txt
