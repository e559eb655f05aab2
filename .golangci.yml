version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    errorlint:
      comparison: false # only a bare io.EOF is a clean end; a wrapped one is a failure
    misspell:
      ignore-rules: [comercial, historial, operacional, regiones]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
