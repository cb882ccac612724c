package grains

import (
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/system/nixos"
	"pinch/internal/system/nixstore"
	"pinch/internal/value"
	"pinch/nix/builtins"
	"pinch/nix/store"
)

func addNix(g *value.Dict) {
	g.SetLazy("nix", func() value.Value {
		return value.NewDict().Set("version", value.String(builtins.Version)).Set("system", value.String(builtins.System())).
			Set("store", value.Bool(exists(nixstore.StateDir+"/db/schema"))).Set("daemon", value.Bool(daemonListens())).
			Set("profile", storePath(nixstore.StateDir+"/profiles/default"))
	})
	if !exists(nixos.CurrentLink) {
		return
	}
	g.SetLazy("nixos", func() value.Value {
		return value.NewDict().Set("system", storePath(nixos.CurrentLink)).Set("booted", storePath(nixos.BootedLink)).
			Set("next_boot", storePath(nixos.ProfileLink)).Set("version", value.String(read(nixos.CurrentLink+"/nixos-version")))
	})
}

// daemonListens does not connect, which would have systemd start the daemon.
func daemonListens() bool {
	const socket, listening = nixstore.StateDir + "/daemon-socket/socket", "00010000"
	for line := range strings.Lines(read("/proc/net/unix")) {
		if fields := strings.Fields(line); len(fields) == 8 && fields[3] == listening && fields[7] == socket {
			return exists(socket)
		}
	}
	return false
}

// storePath follows links as far as the store, and returns None if they lead elsewhere.
func storePath(link string) value.Value {
	for range 8 {
		target, err := os.Readlink(link)
		if err != nil {
			break
		}
		if store.Holder(target) != "" {
			return value.String(target)
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(link), target)
		}
		link = target
	}
	return value.None
}
