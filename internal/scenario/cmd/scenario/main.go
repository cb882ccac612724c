// Command scenario plays and records the scenarios under testdata. Called as
// apply, contract or tree, it is that step.
package main

import (
	"os"

	"pinch/internal/scenario"
)

func main() { os.Exit(scenario.Main(os.Args)) }
