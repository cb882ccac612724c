package mounts

import (
	"os"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Details describes each mount point by the fields of /proc/self/mountinfo, and its device's tags.
func Details(h *system.Host) (*value.Dict, error) {
	data, err := os.ReadFile("/proc/self/mountinfo")
	all := value.NewDict()
	for line := range strings.Lines(string(data)) {
		f := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		dash := slices.Index(f, "-")
		if dash < 6 || len(f) < dash+4 {
			continue
		}
		major, minor, _ := strings.Cut(f[2], ":")
		device := files.UnescapeMountField(f[dash+2])
		one := value.NewDict()
		for pair := range slices.Chunk([]string{
			"mountid", f[0], "parentid", f[1], "major", major, "minor", minor, "root", f[3], "fstype", f[dash+1], "device", device, "alt_device", device,
		}, 2) {
			one.Set(pair[0], value.String(pair[1]))
		}
		one.Set("opts", value.StringList(strings.Split(f[5], ",")...)).Set("superopts", value.StringList(strings.Split(f[dash+3], ",")...))
		all.Set(files.UnescapeMountField(f[4]), one.Set("device_uuid", tagOf(h, device, "uuid")).Set("device_label", tagOf(h, device, "label")))
	}
	return all, err
}

func tagOf(h *system.Host, device, tag string) value.Value {
	if !strings.HasPrefix(device, "/dev/") {
		return value.None
	}
	tagged, err := Tagged(h, device, tag)
	if err != nil {
		return value.None
	}
	_, text, _ := strings.Cut(tagged, "=")
	if tag == "uuid" {
		text = strings.ToLower(text)
	}
	return value.String(text)
}
