version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [comercial, historial, operacional, regiones]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
