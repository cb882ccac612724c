// Package disk holds the functions that tell how full the file systems are, and what is on a device.
package disk

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return append(devices(),
		call.Declare("disk.usage", "Returns the use of each file system's space, as `df` gives it.", usage),
		call.Declare("disk.inodeusage", "Returns the use of each file system's inodes, as `df` gives it.", inodes),
		call.Declare("disk.percent", "Returns how full one file system is, or each.", percent),
	)
}

// df returns five named columns for each mount point.
func df(c *minion.Context, flags string, columns ...string) (*value.Dict, error) {
	// df fails if it may not read one file system, and still lists the others.
	result, err := process.Query(c.Host, process.Command{Argv: []string{"df", "-P" + flags}})
	if result.Stdout == "" {
		_, err = process.Output(result, err)
	}
	_, table, _ := strings.Cut(result.Stdout, "\n")
	all := value.NewDict()
	for line := range strings.Lines(table) {
		if words := strings.Fields(line); len(words) > len(columns) {
			entry := value.NewDict()
			for i, column := range columns {
				entry.Set(column, value.String(words[i]))
			}
			all.Set(strings.Join(words[len(columns):], " "), entry)
		}
	}
	return all, err
}

func space(c *minion.Context, flags string) (*value.Dict, error) {
	return df(c, "k"+flags, "filesystem", "1K-blocks", "used", "available", "capacity")
}

type flagArgs struct {
	Flags string `arg:"args=None" doc:"More flags of df, as letters."`
}

func usage(c *minion.Context, a *flagArgs) (value.Value, error) {
	return space(c, strings.TrimLeft(a.Flags, "-"))
}

func inodes(c *minion.Context, a *flagArgs) (value.Value, error) {
	all, err := df(c, "i"+strings.TrimLeft(a.Flags, "-"), "filesystem", "inodes", "used", "free", "use")
	for point := range all.Iterate() { // Salt gives the device last.
		entry := all.Dict(value.Str(point))
		entry.Set("filesystem", entry.Delete("filesystem"))
	}
	return all, err
}

type percentArgs struct {
	Point string `arg:"args=None" doc:"The mount point."`
}

func percent(c *minion.Context, a *percentArgs) (value.Value, error) {
	all, err := space(c, "")
	if a.Point != "" && err == nil {
		if !all.Has(a.Point) {
			return nil, call.BadArgument("args", "'%s' is no mount point", a.Point)
		}
		return all.Dict(a.Point).Get("capacity"), nil
	}
	shares := value.NewDict()
	for point := range all.Iterate() {
		shares.Put(point, all.Dict(value.Str(point)).Get("capacity"))
	}
	return shares, err
}
