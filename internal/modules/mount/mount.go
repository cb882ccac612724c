// Package mount holds the functions that read the tables of file systems.
package mount

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("mount.active", "Describes what is mounted on each mount point.", active),
		call.Declare("mount.is_mounted", "Reports whether a path is a mount point.", isMounted),
		call.Declare("mount.fstab", "Describes each entry of an fstab, by its mount point.", fstab),
		call.Declare("mount.swaps", "Describes each swap area that is in use.", swaps),
	}
}

// rows returns the words of each line that is no comment. A missing file has none.
func rows(c *minion.Context, path string) (all [][]string, _ error) {
	data, err := files.ReadFile(c.Host, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(string(data)) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			all = append(all, words)
		}
	}
	return all, err
}

func options(list string) value.Value { return value.StringList(strings.Split(list, ",")...) }

type activeArgs struct {
	_ call.Unsupported `arg:"extended=False"`
}

func active(c *minion.Context, _ *activeArgs) (value.Value, error) { return mounted(c) }

func mounted(c *minion.Context) (*value.Dict, error) {
	table, err := rows(c, "/proc/self/mounts")
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	all := value.NewDict()
	for _, row := range table {
		if len(row) >= 4 {
			device := value.String(row[0])
			all.Set(unescape.Replace(row[1]), value.NewDict().Set("device", device).Set("alt_device", device).
				Set("fstype", value.String(row[2])).Set("opts", options(row[3])))
		}
	}
	return all, err
}

type pointArgs struct {
	Path string `arg:"name" doc:"The path."`
}

func isMounted(c *minion.Context, a *pointArgs) (value.Value, error) {
	all, err := mounted(c)
	return value.Bool(all.Has(filepath.Clean(a.Path))), err
}

type fstabArgs struct {
	Path string `arg:"config=/etc/fstab" doc:"The file."`
}

func fstab(c *minion.Context, a *fstabArgs) (value.Value, error) {
	table, err := rows(c, a.Path)
	all := value.NewDict()
	for _, row := range table {
		if len(row) < 4 || len(row) > 6 {
			continue
		}
		row = append(row, "0", "0")
		point := row[1]
		for all.Has(point) { // Swap areas share the mount point "none".
			point += "_"
		}
		all.Set(point, value.NewDict().Set("device", value.String(row[0])).Set("fstype", value.String(row[2])).
			Set("opts", options(row[3])).Set("dump", value.String(row[4])).Set("pass", value.String(row[5])))
	}
	return all, err
}

func swaps(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	table, err := rows(c, "/proc/swaps")
	all := value.NewDict()
	for _, row := range table {
		if len(row) == 5 && row[0] != "Filename" {
			all.Set(row[0], value.NewDict().Set("type", value.String(row[1])).Set("size", value.String(row[2])).
				Set("used", value.String(row[3])).Set("priority", value.String(row[4])))
		}
	}
	return all, err
}
