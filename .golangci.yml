version: "2"
run:
  build-tags: [eve, postgres]
  timeout: 10m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - (io.Closer).Close
        - (*os.File).Close
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    misspell:
      ignore-rules: [cancelled, cancelling, labelled]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way, down the table in docs/architecture.md.
    depguard:
      rules:
        everything:
          list-mode: lax
          files: ["$all"]
          deny:
            - {pkg: unsafe, desc: "the module uses no unsafe"}
        fold:
          list-mode: lax
          files: ["$all", "!**/view/*.go", "!**/reducer/*.go"]
          deny:
            - {pkg: github.com/evestore/evestore/internal/fold, desc: "only view and reducer see the tables; add a selector"}
        evetest:
          list-mode: lax
          files: ["**/evetest/*.go", "!$test"]
          allow: [github.com/evestore/evestore/event, github.com/evestore/evestore/view, github.com/evestore/evestore/internal/]
          deny: &others
            - {pkg: github.com/evestore/evestore/, desc: "imports point one way; see docs/architecture.md"}
        event:
          list-mode: lax
          files: ["**/event/*.go", "**/internal/fold/*.go", "!$test"]
          allow: [github.com/evestore/evestore/event, github.com/evestore/evestore/internal/]
          deny: *others
        view:
          list-mode: lax
          files: ["**/view/*.go", "!$test"]
          allow: [github.com/evestore/evestore/event, github.com/evestore/evestore/internal/]
          deny: *others
        above-view:
          list-mode: lax
          files: ["**/reducer/*.go", "**/client/*.go", "!$test"]
          allow: [github.com/evestore/evestore/event, github.com/evestore/evestore/view, github.com/evestore/evestore/internal/]
          deny: *others
        trace:
          list-mode: lax
          files: ["**/trace/*.go", "!$test"]
          allow: [github.com/evestore/evestore/event, github.com/evestore/evestore/view, github.com/evestore/evestore/reducer, github.com/evestore/evestore/internal/]
          deny: *others
        observe:
          list-mode: lax
          files: ["**/observe/*.go", "!$test"]
          allow: [github.com/evestore/evestore/event, github.com/evestore/evestore/view, github.com/evestore/evestore/reducer, github.com/evestore/evestore/client, github.com/evestore/evestore/internal/]
          deny: *others
        storage:
          list-mode: lax
          files: ["**/storage/*.go", "!$test"]
          allow: [github.com/evestore/evestore/internal/]
          deny: *others
        store:
          list-mode: lax
          files: ["**/store/*.go", "!$test"]
          deny:
            - {pkg: github.com/evestore/evestore/trace, desc: "it stands above store"}
            - {pkg: github.com/evestore/evestore/patch, desc: "it stands above store"}
            - {pkg: github.com/evestore/evestore/ui, desc: "it stands above store"}
            - {pkg: github.com/evestore/evestore/evetest, desc: "it is for tests"}
            - {pkg: github.com/evestore/evestore/storage/, desc: "a program chooses its own driver"}
        ui:
          list-mode: lax
          files: ["**/ui/*.go", "!$test"]
          deny:
            - {pkg: github.com/evestore/evestore/ui/, desc: "ui is for any toolkit"}
        viewer:
          list-mode: lax
          files: ["**/ui/viewer/*.go", "!$test"]
          deny:
            - {pkg: github.com/evestore/evestore/ui/, desc: "the viewer's model is for any toolkit"}
        terminal:
          list-mode: lax
          files: ["$all", "!**/ui/tui/*.go", "!**/cmd/evetrace/*.go"]
          deny:
            - {pkg: charm.land/, desc: "only a program that imports ui/tui links Bubble Tea"}
            - {pkg: github.com/charmbracelet/, desc: "only a program that imports ui/tui links Bubble Tea"}
        programs:
          list-mode: lax
          files: ["**/cmd/**/*.go", "**/examples/**/*.go", "**/bench/worker/*.go", "!$test"]
          deny:
            - {pkg: github.com/evestore/evestore/internal/, desc: "programs use the public API only"}
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests use package fixture's helpers on nearly every line.
      - {path: _test\.go, text: "dot-imports|ST1001"}
issues:
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/evestore/evestore]
