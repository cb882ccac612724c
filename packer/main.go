// The Packer plugin provisions a guest with pinch. It carries pinch's Linux
// binaries, so the guest downloads nothing.
package main

import (
	"cmp"
	"embed"
	"fmt"
	"os"

	"github.com/hashicorp/packer-plugin-sdk/plugin"
	"github.com/hashicorp/packer-plugin-sdk/version"
)

//go:embed binaries
var binaries embed.FS

func main() {
	release, _ := binaries.ReadFile("binaries/pinch-version") // A plain "go build" has none.
	set := plugin.NewSet()
	set.RegisterProvisioner(plugin.DEFAULT_NAME, &provisioner{binaries: binaries})
	set.SetVersion(version.InitializePluginVersion(cmp.Or(string(release), "0.0.0"), ""))
	if err := set.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
