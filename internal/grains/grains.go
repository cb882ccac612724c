// Package grains gathers facts about the host from /proc, /sys and /etc.
//
// The cheap facts that a state can change (names, release, addresses) are read
// at once, so they hold still during a run. The rest wait for their first use.
// Only fqdns, fqdn_ip4 and fqdn_ip6 can use the network.
package grains

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/config"
	"pinch/internal/glob"
	"pinch/internal/nested"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/system/process"
	"pinch/internal/value"
	"pinch/internal/version"
)

// StaticFile is where grains.set stores grains.
func StaticFile(c *config.Config) string {
	if c.IsProxy() {
		return filepath.Join(c.Dir, "proxy.d", c.ID(), "grains")
	}
	return filepath.Join(c.Dir, "grains")
}

// Load returns the core grains, under those that addOwn adds, the file "grains" and the option of that name.
func Load(h *system.Host, c *config.Config, addOwn func(core *value.Dict)) (*value.Dict, error) {
	g := value.NewDictSized(112)
	g.Set("id", value.String(c.ID())).Set("master", c.Opts.Get("master"))
	addKernel(g)
	addRelease(g, read)
	addNetwork(g, h, c)
	addHardware(g)
	addVolumes(g, h)
	addInit(g, h)
	addProcess(g, h, c)
	addVersions(g)
	addNix(g)
	addOwn(g)
	static, _, err := config.ReadDict(StaticFile(c), h.Log)
	if err != nil {
		return nil, err
	}
	for _, layer := range []*value.Dict{static, c.Given.Dict("grains").DeepCopy()} {
		if value.Truth(c.Opts.Get("grains_deep_merge")) {
			nested.Update(g, layer, false)
		} else {
			g.Update(layer)
		}
	}
	for _, pattern := range value.Strings(c.Opts.Get("grains_blacklist")) {
		for _, name := range g.Keys() {
			if glob.Match(pattern, value.Str(name)) {
				g.Remove(name)
			}
		}
	}
	return g, nil
}

// read returns a file's text, or "": a host that lacks a file lacks its facts.
func read(path string) string {
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(data))
}

func exists(path string) bool { return unix.Access(path, unix.F_OK) == nil }

func setText(g *value.Dict, name, text string) { g.Set(name, value.String(text)) }

func lazyText(g *value.Dict, name string, compute func() string) {
	g.SetLazy(name, func() value.Value { return value.String(compute()) })
}

func addKernel(g *value.Dict) {
	var names unix.Utsname
	_ = unix.Uname(&names) // It fails only for a bad pointer.
	setText(g, "kernel", unix.ByteSliceToString(names.Sysname[:]))
	setText(g, "nodename", unix.ByteSliceToString(names.Nodename[:]))
	setText(g, "kernelrelease", unix.ByteSliceToString(names.Release[:]))
	setText(g, "kernelversion", unix.ByteSliceToString(names.Version[:]))
	setText(g, "cpuarch", unix.ByteSliceToString(names.Machine[:]))
	g.SetLazy("kernelparams", func() value.Value {
		parameters := value.NewList()
		for word := range strings.FieldsSeq(read("/proc/cmdline")) {
			if name, setting, set := strings.Cut(word, "="); set {
				parameters.Append(value.Tuple{value.String(name), value.String(strings.Trim(setting, `"`))})
			} else {
				parameters.Append(value.Tuple{value.String(name), value.None})
			}
		}
		return parameters
	})
	lazyText(g, "machine_id", func() string { return cmp.Or(read("/etc/machine-id"), read("/var/lib/dbus/machine-id")) })
}

func addProcess(g *value.Dict, h *system.Host, c *config.Config) {
	digest := sha256.Sum256([]byte(c.ID()))
	g.Set("server_id", value.Int(binary.BigEndian.Uint32(digest[len(digest)-4:])%(1<<31)))
	g.Set("pid", value.Int(os.Getpid())).Set("uid", value.Int(os.Geteuid())).Set("gid", value.Int(os.Getegid()))
	lazyText(g, "username", func() string {
		if user, _ := accounts.UserByID(h, os.Geteuid()); user != nil {
			return user.Name
		}
		return value.Str(value.Int(os.Geteuid()))
	})
	lazyText(g, "groupname", func() string {
		if group, _ := accounts.GroupByID(h, os.Getegid()); group != nil {
			return group.Name
		}
		return value.Str(value.Int(os.Getegid()))
	})
	lazyText(g, "cwd", func() string {
		folder, _ := os.Getwd()
		return folder
	})
	setText(g, "shell", cmp.Or(os.Getenv("SHELL"), "/bin/sh"))
	setText(g, "path", os.Getenv("PATH"))
	g.Set("systempath", value.StringList(filepath.SplitList(os.Getenv("PATH"))...))
	setText(g, "ps", "ps -efHww")
	g.SetLazy("locale_info", localeInfo)
}

func localeInfo() value.Value {
	var language, encoding value.Value = value.None, value.None
	name, charset, _ := strings.Cut(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")), ".")
	if charset != "" {
		language, encoding = value.String(name), value.String(strings.Replace(strings.ToUpper(charset), "UTF8", "UTF-8", 1))
	}
	zone, _ := time.Now().Zone()
	return value.NewDict().Set("defaultlanguage", language).Set("defaultencoding", encoding).
		Set("detectedencoding", value.String("utf-8")).Set("timezone", value.String(zone))
}

// addVersions gives the Salt and the Python whose behaviour pinch has.
func addVersions(g *value.Dict) {
	setText(g, "pinchversion", version.Pinch)
	setText(g, "saltversion", version.Salt)
	g.Set("saltversioninfo", value.NewList(numbered(version.Salt)...))
	g.Set("pythonversion", value.NewList(numbered(version.Python+".final.0")...))
	lazyText(g, "pythonexecutable", func() string { return process.Which("python3") })
	g.Set("pythonpath", value.NewList())
}

// numbered splits a version at its dots, and makes numbers of the parts that are.
func numbered(version string) []value.Value {
	var parts []value.Value
	for part := range strings.SplitSeq(version, ".") {
		number, ok := value.ParseInt(part, 10)
		if !ok {
			number = value.String(part)
		}
		parts = append(parts, number)
	}
	return parts
}
