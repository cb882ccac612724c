package status

import (
	"os"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render/yaml"
)

// tables returns the functions that each read one file of /proc.
func tables() []*minion.Function {
	from := func(name, path, what string, parse func(string) value.Value) *minion.Function {
		return call.Declare("status."+name, "Returns "+what+", from `"+path+"`.", func(*minion.Context, *call.NoArgs) (value.Value, error) {
			text, err := os.ReadFile(path)
			return parse(string(text)), err
		})
	}
	return []*minion.Function{
		from("version", "/proc/version", "the kernel's version", func(text string) value.Value { return value.String(strings.TrimSpace(text)) }),
		from("loadavg", "/proc/loadavg", "the load averages", func(text string) value.Value { return named("1-min 5-min 15-min", strings.Fields(text)) }),
		from("meminfo", "/proc/meminfo", "the use of memory", memory),
		from("cpuinfo", "/proc/cpuinfo", "the last processor's description", processor),
		from("cpustats", "/proc/stat", "the use of the processors", processorTimes),
		from("vmstats", "/proc/vmstat", "the counters of virtual memory", counters),
		from("netstats", "/proc/net/netstat", "the counters of the network stack", networkCounters),
		from("netdev", "/proc/net/dev", "the counters of each interface", interfaceCounters),
		from("diskstats", "/proc/diskstats", "the counters of each disk", diskCounters),
	}
}

// rows returns the words of each line that has at least so many.
func rows(text string, least int) (all [][]string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) >= least {
			all = append(all, words)
		}
	}
	return all
}

// named pairs names with figures.
func named(names string, figures []string) *value.Dict {
	pairs := value.NewDict()
	for i, name := range strings.Fields(names) {
		if i < len(figures) {
			pairs.Set(name, yaml.Resolve(figures[i]))
		}
	}
	return pairs
}

func memory(text string) value.Value {
	all := value.NewDict()
	for _, row := range rows(text, 2) {
		entry := value.NewDict().Set("value", value.String(row[1]))
		if len(row) > 2 {
			entry.Set("unit", value.String(row[2]))
		}
		all.Set(strings.TrimSuffix(row[0], ":"), entry)
	}
	return all
}

func processor(text string) value.Value {
	all := value.NewDict()
	for line := range strings.Lines(text) {
		if name, setting, ok := strings.Cut(line, ":"); ok {
			all.Set(strings.TrimSpace(name), value.String(strings.TrimSpace(setting)))
		}
	}
	if all.Has("flags") {
		all.Set("flags", value.StringList(strings.Fields(all.Text("flags"))...))
	}
	return all
}

func counters(text string) value.Value {
	all := value.NewDict()
	for _, row := range rows(text, 2) {
		all.Update(named(row[0], row[1:]))
	}
	return all
}

func processorTimes(text string) value.Value {
	all := counters(text).(*value.Dict)
	for _, row := range rows(text, 2) {
		if row[0] == "cpu" {
			all.Set(row[0], named("user nice system idle iowait irq softirq steal", row[1:]))
		} else if parts := map[string]string{"intr": "irqs", "softirq": "softirqs"}[row[0]]; parts != "" {
			each := value.NewList()
			for _, figure := range row[2:] {
				each.Append(yaml.Resolve(figure))
			}
			all.Set(row[0], named("total", row[1:]).Set(parts, each))
		}
	}
	return all
}

// networkCounters reads lines of names, each followed by a line of figures.
func networkCounters(text string) value.Value {
	all := value.NewDict()
	for pair := range slices.Chunk(rows(text, 2), 2) {
		all.Set(strings.TrimSuffix(pair[0][0], ":"), named(strings.Join(pair[0][1:], " "), pair[len(pair)-1][1:]))
	}
	return all
}

func interfaceCounters(text string) value.Value {
	const names = "iface rx_bytes rx_packets rx_errs rx_drop rx_fifo rx_frame rx_compressed rx_multicast " +
		"tx_bytes tx_packets tx_errs tx_drop tx_fifo tx_colls tx_carrier tx_compressed"
	all := value.NewDict()
	for _, row := range rows(strings.ReplaceAll(text, ":", " "), len(strings.Fields(names))) {
		all.Set(row[0], named(names, row))
	}
	return all
}

func diskCounters(text string) value.Value {
	const names = "major minor device reads_issued reads_merged sectors_read ms_spent_reading writes_completed " +
		"writes_merged sectors_written ms_spent_writing io_in_progress ms_spent_in_io weighted_ms_spent_in_io"
	all := value.NewDict()
	for _, row := range rows(text, 3) {
		all.Set(row[2], named(names, row))
	}
	return all
}
