// Pinch is masterless Salt in one static binary.
package main

import (
	"os"

	"pinch/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
