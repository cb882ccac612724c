package grains

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pinch/internal/value"
)

const dmi = "/sys/class/dmi/id/"

// fields returns the values of the "name: value" lines with that name.
func fields(text, name string) []string {
	var found []string
	for line := range strings.Lines(text) {
		if key, setting, ok := strings.Cut(line, ":"); ok && strings.TrimSpace(key) == name {
			found = append(found, strings.TrimSpace(setting))
		}
	}
	return found
}

func field(text string, names ...string) string {
	for _, name := range names {
		if found := fields(text, name); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

func addHardware(g *value.Dict) {
	cpus := sync.OnceValue(func() string { return read("/proc/cpuinfo") })
	flags := func() []string { return strings.Fields(field(cpus(), "flags", "Features")) }
	g.SetLazy("num_cpus", func() value.Value { return value.Int(cmp.Or(len(fields(cpus(), "processor")), runtime.NumCPU())) })
	lazyText(g, "cpu_model", func() string { return cmp.Or(field(cpus(), "model name", "Processor"), "Unknown") })
	g.SetLazy("cpu_flags", func() value.Value { return value.StringList(flags()...) })
	g.SetLazy("mem_total", func() value.Value { return mebibytes("MemTotal") })
	g.SetLazy("swap_total", func() value.Value { return mebibytes("SwapTotal") })
	g.SetLazy("disks", func() value.Value { return disks("1") })
	g.SetLazy("ssds", func() value.Value { return disks("0") })
	graphics := sync.OnceValue(gpus)
	g.SetLazy("gpus", func() value.Value { return graphics() })
	g.SetLazy("num_gpus", func() value.Value { return value.Int(graphics().Len()) })
	g.SetLazy("efi", func() value.Value { return value.Bool(exists("/sys/firmware/efi")) })
	g.SetLazy("efi-secure-boot", func() value.Value {
		return value.Bool(strings.HasSuffix(read("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"), "\x01"))
	})
	if exists(dmi) {
		for _, pair := range [][2]string{
			{"biosversion", "bios_version"}, {"biosvendor", "bios_vendor"}, {"biosreleasedate", "bios_date"}, {"boardname", "board_name"},
			{"productname", "product_name"}, {"manufacturer", "sys_vendor"}, {"serialnumber", "product_serial"}, {"uuid", "product_uuid"},
		} {
			lazyText(g, pair[0], func() string { return read(dmi + pair[1]) })
		}
	}
	if engine := containerEngine(); engine != "" {
		setText(g, "virtual", "container")
		setText(g, "virtual_subtype", engine)
	} else {
		lazyText(g, "virtual", func() string { return hypervisor(read(dmi+"sys_vendor")+" "+read(dmi+"product_name"), flags()) })
	}
}

func mebibytes(name string) value.Value {
	kibibytes, _ := strconv.Atoi(strings.TrimSuffix(field(read("/proc/meminfo"), name), " kB")) // Without /proc it is 0.
	return value.Int(kibibytes / 1024)
}

func disks(rotational string) value.Value {
	names := value.NewList()
	devices, _ := filepath.Glob("/sys/block/*")
	for _, device := range devices {
		if link, _ := os.Readlink(device); !strings.Contains(link, "/virtual/") && read(device+"/queue/rotational") == rotational {
			names.Append(value.String(filepath.Base(device)))
		}
	}
	return names
}

// gpus names each display controller's vendor, and its model by PCI number.
func gpus() *value.List {
	vendors := map[string]string{"0x10de": "nvidia", "0x1002": "amd", "0x8086": "intel", "0x1013": "cirrus logic", "0x15ad": "vmware"}
	found := value.NewList()
	devices, _ := filepath.Glob("/sys/bus/pci/devices/*")
	for _, device := range devices {
		if strings.HasPrefix(read(device+"/class"), "0x03") {
			found.Append(value.NewDict().
				Set("vendor", value.String(cmp.Or(vendors[read(device+"/vendor")], "unknown"))).
				Set("model", value.String("Device "+strings.TrimPrefix(read(device+"/device"), "0x"))))
		}
	}
	return found
}

func containerEngine() string {
	switch {
	case exists("/run/.containerenv"):
		return "Podman"
	case exists("/.dockerenv"):
		return "Docker"
	}
	name := read("/run/systemd/container")
	return cmp.Or(map[string]string{"docker": "Docker", "podman": "Podman", "lxc": "LXC", "lxc-libvirt": "LXC"}[name], name)
}

func hypervisor(firmware string, cpuFlags []string) string {
	for _, sign := range [][2]string{
		{"VMware", "VMware"}, {"VirtualBox", "VirtualBox"}, {"innotek", "VirtualBox"}, {"Parallels", "Parallels"}, {"Xen", "xen"},
		{"Microsoft Corporation Virtual", "VirtualPC"}, {"Google", "gce"}, {"QEMU", "kvm"}, {"KVM", "kvm"},
	} {
		if strings.Contains(firmware, sign[0]) {
			return sign[1]
		}
	}
	switch {
	case !slices.Contains(cpuFlags, "hypervisor") && !strings.Contains(firmware, "Amazon EC2"), strings.HasSuffix(firmware, ".metal"):
		return "physical"
	case strings.Contains(firmware, "Amazon EC2"):
		return "Nitro"
	}
	return "kvm"
}
