// Package status holds the functions that read the kernel's figures.
package status

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/call"
	"pinch/internal/glob"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/render/filters"
)

// Functions returns the module.
func Functions() []*minion.Function {
	return append(tables(),
		call.Declare("status.uptime", "Returns how long the host has been up.", uptime),
		call.Declare("status.nproc", "Returns the number of processors.", func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
			return c.Grains.Get("num_cpus"), nil
		}),
		call.Declare("status.time", "Returns the time of day.", now),
		call.Declare("status.diskusage", "Returns the size and the free space of file systems, in bytes.", diskUsage),
		call.Declare("status.procs", "Returns the user and the command line of each process.", processes),
		call.Declare("status.w", "Describes each login, with the program `w`.", logins),
		call.Declare("status.all_status", "Returns what the other functions do, by their names.", everything),
		call.Declare("status.custom", "Returns the figures that options such as `status.meminfo.custom` list.", custom),
		call.Declare("status.pid", "Returns the IDs of the processes whose command line holds a text, one on each line.", pid),
	)
}

func uptime(*minion.Context, *call.NoArgs) (value.Value, error) {
	var info unix.Sysinfo_t
	err := unix.Sysinfo(&info)
	seconds := int64(info.Uptime) //nolint:unconvert // It has 32 bits on some processors.
	booted := time.Now().UTC().Add(-time.Duration(seconds) * time.Second)
	return value.NewDict().Set("seconds", value.Int(seconds)).
		Set("since_iso", value.String(booted.Format("2006-01-02T15:04:05.000000"))).Set("since_t", value.Int(booted.Unix())).
		Set("days", value.Int(seconds/86400)).Set("time", value.String(fmt.Sprintf("%d:%d", seconds%86400/3600, seconds%3600/60))), err
}

type timeArgs struct {
	Format value.Value `arg:"format='%A, %d. %B %Y %I:%M%p'" doc:"The layout, as for strftime."`
}

func now(_ *minion.Context, a *timeArgs) (value.Value, error) {
	return filters.Apply("strftime", value.None, a.Format)
}

type diskArgs struct {
	Wanted []string `arg:"*args" doc:"Paths, and globs for the types of file system. With none, all."`
}

func diskUsage(_ *minion.Context, a *diskArgs) (value.Value, error) {
	isPath := func(wanted string) bool { return strings.HasPrefix(wanted, "/") }
	paths := slices.DeleteFunc(slices.Clone(a.Wanted), func(wanted string) bool { return !isPath(wanted) })
	mounts, err := os.ReadFile("/proc/mounts")
	for _, mount := range rows(string(mounts), 3) {
		if len(a.Wanted) == 0 || slices.ContainsFunc(a.Wanted, func(wanted string) bool { return glob.Match(wanted, mount[2]) }) {
			paths = append(paths, mount[1])
		}
	}
	usage := value.NewDict()
	for _, path := range paths {
		var size unix.Statfs_t
		if unix.Statfs(path, &size) == nil {
			block := uint64(size.Bsize)
			usage.Set(path, value.NewDict().Set("available", value.Int(size.Bavail*block)).Set("total", value.Int(size.Blocks*block)))
		}
	}
	return usage, err
}

func everything(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	all := value.NewDict()
	for name := range strings.FieldsSeq("cpuinfo cpustats diskstats diskusage loadavg meminfo netdev netstats uptime vmstats w") {
		part, err := c.Call("status."+name, call.Args{})
		if err != nil {
			c.Log.Warnf("status.%s failed: %v", name, err)
		}
		all.Set(name, part)
	}
	return all, nil
}

func custom(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	picked := value.NewDict()
	for option, wanted := range c.Opts.All() {
		if function, ok := strings.CutSuffix(value.Str(option), ".custom"); ok && strings.HasPrefix(function, "status.") {
			figures, err := c.Call(function, call.Args{})
			if err != nil {
				return nil, err
			}
			picked.Update(nested.Pick(figures, value.Items(wanted), value.String("UNKNOWN"), ""))
		}
	}
	return picked, nil
}
