version: "2"

linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    lll:
      line-length: 120
    misspell:
      ignore-rules: [mosquitto, cancelled]
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layers are described in docs/architecture.md. Patterns start at ${config-path},
    # because `**/web/**` would match all of a checkout inside a directory named web.
    depguard:
      rules:
        hooks:
          files:
            - "${config-path}/hooks/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/relay$
            - pkg: github.com/agentic-workflow-viewer/awv/relay/
        wasm:
          files:
            - "${config-path}/wasm/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/relay$
            - pkg: github.com/agentic-workflow-viewer/awv/relay/
            - pkg: github.com/agentic-workflow-viewer/awv/hooks
            - pkg: github.com/agentic-workflow-viewer/awv/app/native
        web:
          files:
            - "${config-path}/web/**"
            - "!${config-path}/web/e2e/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/relay$
            - pkg: github.com/agentic-workflow-viewer/awv/relay/
            - pkg: github.com/agentic-workflow-viewer/awv/hooks
            - pkg: github.com/agentic-workflow-viewer/awv/wasm
        site:
          files:
            - "${config-path}/web/*.go"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/native
        build-tools:
          files:
            - "${config-path}/**"
            - "!${config-path}/web/build/**"
            - "!${config-path}/web/e2e/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/web/build
        app:
          files:
            - "${config-path}/app/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/relay$
            - pkg: github.com/agentic-workflow-viewer/awv/relay/
            - pkg: github.com/agentic-workflow-viewer/awv/hooks
            - pkg: github.com/agentic-workflow-viewer/awv/wasm
            - pkg: github.com/agentic-workflow-viewer/awv/web
        portable:
          files:
            - "${config-path}/app/**"
            - "!${config-path}/app/native/**"
            - "!${config-path}/app/tui/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
            - "!${config-path}/app/fixture/**"
          deny:
            - pkg: os$
            - pkg: os/
            - pkg: net$
            - pkg: net/http
            - pkg: syscall
            - pkg: github.com/agentic-workflow-viewer/awv/app/native
        no-dom:
          files:
            - "${config-path}/app/**"
            - "!${config-path}/app/ui/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/ui
            - pkg: github.com/maxence-charriere/go-app
        # The terminal's libraries must stay out of the wasm.
        no-terminal:
          files:
            - "${config-path}/app/**"
            - "${config-path}/wasm/**"
            - "!${config-path}/app/tui/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/tui
            - pkg: charm.land
            - pkg: github.com/charmbracelet
        # Each layer of app/ may import only the layers before it.
        layer-text:
          files:
            - "${config-path}/app/text/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/run
            - pkg: github.com/agentic-workflow-viewer/awv/app/price
            - pkg: github.com/agentic-workflow-viewer/awv/app/format$
            - pkg: github.com/agentic-workflow-viewer/awv/app/format/
            - pkg: github.com/agentic-workflow-viewer/awv/app/loader
            - pkg: github.com/agentic-workflow-viewer/awv/app/analysis
            - pkg: github.com/agentic-workflow-viewer/awv/app/relayapi
            - pkg: github.com/agentic-workflow-viewer/awv/app/view/
            - pkg: github.com/agentic-workflow-viewer/awv/app/export
            - pkg: github.com/agentic-workflow-viewer/awv/app/flow
            - pkg: github.com/agentic-workflow-viewer/awv/app/builtin
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        layer-run:
          files:
            - "${config-path}/app/run/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/price
            - pkg: github.com/agentic-workflow-viewer/awv/app/format$
            - pkg: github.com/agentic-workflow-viewer/awv/app/format/
            - pkg: github.com/agentic-workflow-viewer/awv/app/loader
            - pkg: github.com/agentic-workflow-viewer/awv/app/analysis
            - pkg: github.com/agentic-workflow-viewer/awv/app/relayapi
            - pkg: github.com/agentic-workflow-viewer/awv/app/view/
            - pkg: github.com/agentic-workflow-viewer/awv/app/export
            - pkg: github.com/agentic-workflow-viewer/awv/app/flow
            - pkg: github.com/agentic-workflow-viewer/awv/app/builtin
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        layer-price:
          files:
            - "${config-path}/app/price/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/format$
            - pkg: github.com/agentic-workflow-viewer/awv/app/format/
            - pkg: github.com/agentic-workflow-viewer/awv/app/loader
            - pkg: github.com/agentic-workflow-viewer/awv/app/analysis
            - pkg: github.com/agentic-workflow-viewer/awv/app/relayapi
            - pkg: github.com/agentic-workflow-viewer/awv/app/view/
            - pkg: github.com/agentic-workflow-viewer/awv/app/export
            - pkg: github.com/agentic-workflow-viewer/awv/app/flow
            - pkg: github.com/agentic-workflow-viewer/awv/app/builtin
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        layer-format:
          files:
            - "${config-path}/app/format/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/loader
            - pkg: github.com/agentic-workflow-viewer/awv/app/analysis
            - pkg: github.com/agentic-workflow-viewer/awv/app/relayapi
            - pkg: github.com/agentic-workflow-viewer/awv/app/view/
            - pkg: github.com/agentic-workflow-viewer/awv/app/export
            - pkg: github.com/agentic-workflow-viewer/awv/app/flow
            - pkg: github.com/agentic-workflow-viewer/awv/app/builtin
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        layer-loader:
          files:
            - "${config-path}/app/loader/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/analysis
            - pkg: github.com/agentic-workflow-viewer/awv/app/relayapi
            - pkg: github.com/agentic-workflow-viewer/awv/app/view/
            - pkg: github.com/agentic-workflow-viewer/awv/app/export
            - pkg: github.com/agentic-workflow-viewer/awv/app/flow
            - pkg: github.com/agentic-workflow-viewer/awv/app/builtin
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        layer-analysis:
          files:
            - "${config-path}/app/analysis/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/relayapi
            - pkg: github.com/agentic-workflow-viewer/awv/app/view/
            - pkg: github.com/agentic-workflow-viewer/awv/app/export
            - pkg: github.com/agentic-workflow-viewer/awv/app/flow
            - pkg: github.com/agentic-workflow-viewer/awv/app/builtin
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        layer-relayapi:
          files:
            - "${config-path}/app/relayapi/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/view/
            - pkg: github.com/agentic-workflow-viewer/awv/app/export
            - pkg: github.com/agentic-workflow-viewer/awv/app/flow
            - pkg: github.com/agentic-workflow-viewer/awv/app/builtin
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        layer-view:
          files:
            - "${config-path}/app/view/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/export
            - pkg: github.com/agentic-workflow-viewer/awv/app/flow
            - pkg: github.com/agentic-workflow-viewer/awv/app/builtin
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        layer-export:
          files:
            - "${config-path}/app/export/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/flow
            - pkg: github.com/agentic-workflow-viewer/awv/app/builtin
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        layer-flow:
          files:
            - "${config-path}/app/flow/**"
            - "!$test"
            - "!${config-path}/app/**/*test/**"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/builtin
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        layer-builtin:
          files:
            - "${config-path}/app/builtin/**"
            - "!$test"
          deny:
            - pkg: github.com/agentic-workflow-viewer/awv/app/viewer
        # The loader receives its formats and prices as arguments.
        loader-dependencies:
          files:
            - "${config-path}/app/loader/**"
            - "!$test"
          allow:
            - $gostd
            - github.com/agentic-workflow-viewer/awv/app/format$
            - github.com/agentic-workflow-viewer/awv/app/format/jsonl
            - github.com/agentic-workflow-viewer/awv/app/loader/source
            - github.com/klauspost/compress
            - golang.org/x/text
            - github.com/agentic-workflow-viewer/awv/app/run
            - github.com/agentic-workflow-viewer/awv/app/text/
            - github.com/agentic-workflow-viewer/awv/app/timeslice

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/agentic-workflow-viewer/awv]
