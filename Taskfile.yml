version: "3"
run: once

includes:
  package: build/package.yml

vars:
  APP_PACKAGES: gcc pkg-config libgtk-3-dev libwebkit2gtk-4.1-dev libturbojpeg0 at-spi2-core tesseract-ocr tesseract-ocr-eng
  TEST_PACKAGES: >-
    xvfb xauth openbox xdotool x11-utils x11-xkb-utils x11-xserver-utils xkb-data dbus dbus-bin
    fonts-dejavu-core adwaita-icon-theme gnome-keyring wmctrl i3lock xcompmgr xterm
    mousepad gnome-text-editor libgtk-4-bin featherpad chromium firefox-esr xclip systemd libglib2.0-bin iproute2 util-linux
    sway swaylock mutter pipewire wireplumber xdg-desktop-portal xdg-desktop-portal-gnome
    wine wine64 binutils-mingw-w64-x86-64
  APP_TAGS: desktop,production,webkit2_41
  VERSION: { sh: sh build/version }
  STAMP: -X deskbridge/backend/host.version={{.VERSION}}
  LINTER: github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

tasks:
  run:
    desc: Build and open the window
    cmds:
      - task: build
      - build/bin/deskbridge-app {{.CLI_ARGS}}

  build:
    desc: Build build/bin/deskbridge and build/bin/deskbridge-app
    cmds:
      - { task: app, vars: { SYSTEM: "{{OS}}", CPU: "{{ARCH}}", TO: build/bin } }
      - { task: command, vars: { SYSTEM: "{{OS}}", CPU: "{{ARCH}}", TO: build/bin } }

  test:
    desc: Lint, build for all three systems, and run the tests
    cmds:
      - task: test-setup
      - task: lint
      - task: cross-build
      - go test -race -count=1 -timeout 20m -p 1 ./...

  bench:
    desc: Time every action through every door, beside cua-driver
    cmds:
      - task: test-setup
      - build/packages libreoffice-calc libreoffice-gtk3 imagemagick hsetroot mate-backgrounds
      - npm --prefix backend/e2e/cua ci --ignore-scripts --no-audit --no-fund --loglevel error
      - go test -run '^$' -bench '{{.CLI_ARGS | default "."}}' -benchtime 7x -timeout 0 -p 1 ./backend/...

  pictures:
    desc: Make the icon and the README's picture again
    cmds:
      - build/packages librsvg2-bin imagemagick
      - rsvg-convert --width 256 frontend/src/icon.svg --output backend/window/icon.png
      - task: test-setup
      - DESKBRIDGE_PICTURES="$PWD/build/bin/pictures" go test ./backend/e2e -count=1 -run TestWindowConnectsALocalAgent
      - convert build/bin/pictures/window-card.png build/bin/pictures/window-activity.png -bordercolor '#868d99' -border 1 -background none -splice 16x0 +append -chop 16x0 -strip docs/window.png

  reference:
    desc: Write the reference page, the OpenAPI document and the Postman collection from the catalogue
    cmds:
      - go test ./backend/reference -update

  lint:
    desc: Run the Go, front-end and workflow linters, and svelte-check
    cmds:
      - task: page
      - npm --prefix frontend run -s lint
      - npm --prefix frontend run -s check
      - for: [linux, darwin, windows]
        cmd: GOOS={{.ITEM}} CGO_ENABLED=0 "$(build/tool {{.LINTER}})" run
      - '"$(build/tool github.com/rhysd/actionlint/cmd/actionlint@v1.7.12)" .github/workflows/*.yml'

  format:
    desc: Format all code
    cmds:
      - task: modules
      - npm --prefix frontend run -s format -- --log-level warn
      - '"$(build/tool {{.LINTER}})" fmt'

  # These two build for SYSTEM and CPU into the folder TO. RELEASE leaves out symbols and the paths of this computer.
  command:
    internal: true
    run: when_changed
    cmds:
      - >-
        GOOS={{.SYSTEM}} GOARCH={{.CPU}} CGO_ENABLED=0
        go build {{if .RELEASE}}-trimpath -buildmode=pie {{end}}-ldflags "{{.STAMP}}{{if .RELEASE}} -s -w{{end}}" -o {{.TO}}/ ./backend/cmd/deskbridge

  app:
    internal: true
    run: when_changed
    vars:
      WINDOWS: '{{if eq .SYSTEM "windows"}}yes{{end}}'
    cmds:
      - task: page
      - >-
        GOOS={{.SYSTEM}} GOARCH={{.CPU}} CGO_ENABLED={{if .WINDOWS}}0{{else}}1{{end}}
        {{if eq .SYSTEM "darwin"}}CGO_LDFLAGS="-framework UniformTypeIdentifiers" {{end}}go build -tags {{.APP_TAGS}}
        {{if .RELEASE}}-trimpath -buildmode=pie {{end}}-ldflags "{{.STAMP}}{{if .RELEASE}} -s -w{{end}}{{if .WINDOWS}} -H=windowsgui{{end}}"
        -o {{.TO}}/deskbridge-app{{if .WINDOWS}}.exe{{end}} .

  # Without Apple's SDK the macOS window cannot be linked, so it is built without the Wails tags.
  cross-build:
    cmds:
      - task: page
      - GOOS=windows CGO_ENABLED=0 go build -tags {{.APP_TAGS}} . ./backend/cmd/deskbridge
      - GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go build . ./backend/cmd/deskbridge

  test-setup:
    cmds:
      - build/packages {{.APP_PACKAGES}} {{.TEST_PACKAGES}}
      - task: clients
      - task: build

  # The bindings tag makes Wails write frontend/wailsjs in place of opening a window.
  page:
    cmds:
      - { cmd: "build/packages {{.APP_PACKAGES}}", platforms: [linux] }
      - task: modules
      - tsoutputtype=interfaces go run -tags bindings . >/dev/null
      - npm --prefix frontend run -s build -- --logLevel warn

  modules:
    dir: frontend
    sources: [package.json, package-lock.json]
    generates: [node_modules/.package-lock.json]
    cmds:
      - npm ci --no-audit --no-fund --loglevel error

  clients:
    dir: backend/e2e/clients
    sources: [package.json, package-lock.json]
    generates: [node_modules/.package-lock.json]
    cmds:
      - npm ci --ignore-scripts --no-audit --no-fund --loglevel error

  soak:
    desc: Run the fault tests at full length and every fuzz target, and time Stop
    env: { DESKBRIDGE_SOAK: "1" }
    cmds:
      - task: test-setup
      - go test -count=1 -v -timeout 2h -p 1 -parallel 1 ./backend/consent ./backend/e2e -run 'NoOrderOfEvents|KillsAtRandom|HomeserverThatFails|NothingGrows|TwoHundredClients'
      - build/fuzz 10s
      - go test -run '^$' -bench Stop -benchtime 15x -timeout 30m ./backend/e2e
