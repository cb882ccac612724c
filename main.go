// Pinch is masterless Salt in one static binary.
//
// Appliances make certificates with a negative serial number, which OpenSSL accepts.
//
//go:debug x509negativeserial=1
package main

import (
	"os"

	"pinch/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
