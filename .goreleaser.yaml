# The release archives. scripts/test-install builds them and tries one.
version: 2
project_name: reparto

builds:
  - main: ./cmd/reparto
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: -s -w -X {{ .ModulePath }}/internal/cli.version=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - README*.md
      - CHANGELOG*.md
      - LICENSE
      - docs
      - examples/data

checksum:
  name_template: checksums.txt

# CHANGELOG.md is written by hand.
changelog:
  disable: true
