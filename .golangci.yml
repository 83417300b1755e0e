version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - forcetypeassert
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gosec:
      excludes:
        - G101 # Takes names such as CLOUDFLARE_API_TOKEN for secrets.
        - G115 # Flags every integer conversion.
        - G404 # math/rand serves jitter and seeded tests; secrets come from crypto/rand.
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        everywhere:
          list-mode: lax
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: use terraform-plugin-framework and terraform-plugin-testing
            - pkg: github.com/cloudflare/cloudflare-go/v7$
              desc: the root package takes minutes to compile; import the service's own
        framework:
          list-mode: lax
          files: ["!$test", "**/internal/**", "!**/internal/provider/**", "!**/internal/acctest/**"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: only internal/provider knows Terraform's types
        provider:
          list-mode: lax
          files: ["!$test", "**/internal/provider/**"]
          deny:
            - pkg: terraform-provider-lakehouse/internal/sandbox
              desc: the sandbox is never linked into the provider
            - pkg: terraform-provider-lakehouse/internal/acctest
              desc: the test harness is never linked into the provider
        leaves:
          list-mode: lax
          files: ["!$test", "**/internal/tabledef/**", "**/internal/transport/**", "**/internal/engines/**"]
          deny: &ours
            - pkg: terraform-provider-lakehouse/
              desc: see the package map in CONTRIBUTING.md
        evolve:
          list-mode: lax
          files: ["!$test", "**/internal/evolve/**"]
          allow: [terraform-provider-lakehouse/internal/tabledef]
          deny: *ours
        inspect:
          list-mode: lax
          files: ["!$test", "**/internal/inspect/**"]
          allow:
            - terraform-provider-lakehouse/internal/evolve
            - terraform-provider-lakehouse/internal/inspect
            - terraform-provider-lakehouse/internal/tabledef
          deny: *ours
        clients:
          list-mode: lax
          files: ["!$test", "**/internal/catalog/**", "**/internal/cloudflare/**"]
          allow: [terraform-provider-lakehouse/internal/transport]
          deny: *ours
        sandbox:
          list-mode: lax
          files: ["!$test", "**/internal/sandbox/**", "**/internal/cmd/**"]
          allow: [terraform-provider-lakehouse/internal/sandbox]
          deny: *ours
  exclusions:
    presets: [comments, common-false-positives, std-error-handling]
    rules:
      # Tests and the demo run programs and open files at paths that they chose themselves.
      - path: _test\.go|internal/acctest/|internal/cmd/demo/
        linters: [gosec]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [terraform-provider-lakehouse]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
