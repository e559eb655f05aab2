// Reparto groups, sorts and joins data files. See reparto --help.
package main

import (
	"os"

	"github.com/reparto/reparto/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
