// The Packer plugin provisions a guest with pinch. It carries pinch's Linux
// binaries, so the guest downloads nothing.
package main

import (
	"embed"
	"fmt"
	"os"

	"github.com/hashicorp/packer-plugin-sdk/plugin"
	"github.com/hashicorp/packer-plugin-sdk/version"
)

//go:embed binaries
var binaries embed.FS

// release is set by the linker.
var release = "0.0.0"

func main() {
	set := plugin.NewSet()
	set.RegisterProvisioner(plugin.DEFAULT_NAME, &provisioner{binaries: binaries})
	set.SetVersion(version.InitializePluginVersion(release, ""))
	if err := set.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
