version: "2"

run:
  tests: true
  build-tags: [kafka, containers, storm]

linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - errorlint
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: error-strings
        - name: error-naming
        - name: receiver-naming
        - name: var-naming
        - name: indent-error-flow
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
