version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - depguard
    - errorlint
    - forcetypeassert
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - testifylint
    - unconvert
    - unparam
    - usetesting
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [require-error, go-require]
    depguard:
      rules:
        platform:
          files: ["**/platform/**"]
          deny:
            - { pkg: deskbridge/backend, desc: drivers know nothing of the product }
        capabilities:
          files: ["**/backend/{apps,browser,folders,shell,imaging,processes}/**"]
          deny:
            - { pkg: deskbridge/backend/mindroom, desc: capabilities import no door }
            - { pkg: deskbridge/backend/agent, desc: capabilities import no door }
            - { pkg: deskbridge/backend/peers, desc: capabilities import no door }
            - { pkg: deskbridge/backend/remote, desc: capabilities import no door }
            - { pkg: deskbridge/backend/matrix, desc: capabilities import no transport }
            - { pkg: deskbridge/backend/engine, desc: the engine calls capabilities }
        doors:
          files: ["**/backend/{mindroom,matrix,agentapi,agentmcp,peers,remote,lan}/**"]
          deny:
            - { pkg: deskbridge/backend/apps, desc: doors act through the engine }
            - { pkg: deskbridge/backend/browser, desc: doors act through the engine }
            - { pkg: deskbridge/backend/folders, desc: doors act through the engine }
            - { pkg: deskbridge/backend/shell, desc: doors act through the engine }
            - { pkg: deskbridge/backend/imaging, desc: doors act through the engine }
            - { pkg: deskbridge/backend/processes, desc: doors act through the engine }
            - { pkg: deskbridge/platform/, desc: doors touch no driver }
        consent:
          files: ["**/backend/consent/**", "!$test"]
          deny:
            - { pkg: os, desc: consent does no I/O }
            - { pkg: net, desc: consent does no I/O }
            - { pkg: deskbridge/backend/journal, desc: consent does no I/O }
        window:
          files: ["$all", "!**/backend/window/**"]
          deny:
            - { pkg: github.com/wailsapp, desc: the command line must build without cgo }
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: _test\.go, linters: [forcetypeassert] } # The panic fails the test.

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: deskbridge
    goimports:
      local-prefixes: [deskbridge]

issues:
  max-same-issues: 0
  max-issues-per-linter: 0
