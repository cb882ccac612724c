package grains

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/value"
)

// distribution says what Salt calls the system with an os-release ID.
type distribution struct{ id, os, family string }

func distributions() []distribution {
	return []distribution{
		{"debian", "Debian", "Debian"}, {"ubuntu", "Ubuntu", "Debian"}, {"raspbian", "Raspbian", "Debian"},
		{"linuxmint", "Mint", "Debian"}, {"pop", "Pop", "Debian"}, {"devuan", "Devuan", "Debian"}, {"kali", "Kali", "Debian"},
		{"neon", "KDE neon", "Debian"},
		{"rhel", "RedHat", "RedHat"}, {"fedora", "Fedora", "RedHat"}, {"centos", "", "RedHat"}, {"rocky", "Rocky", "RedHat"},
		{"almalinux", "AlmaLinux", "RedHat"}, {"ol", "OEL", "RedHat"}, {"amzn", "Amazon", "RedHat"},
		{"cloudlinux", "CloudLinux", "RedHat"}, {"scientific", "ScientificLinux", "RedHat"}, {"alinux", "Alinux", "RedHat"},
		{"photon", "VMware Photon OS", "RedHat"}, {"openEuler", "openEuler", "RedHat"}, {"altlinux", "ALT", "RedHat"},
		{"suse", "SUSE", "Suse"}, {"opensuse", "SUSE", "Suse"}, {"sles", "SUSE", "Suse"}, {"sled", "SUSE", "Suse"},
		{"sles_sap", "SUSE", "Suse"}, {"opensuse-leap", "SUSE", "Suse"}, {"opensuse-tumbleweed", "SUSE", "Suse"},
		{"arch", "Arch", "Arch"}, {"archarm", "Arch ARM", "Arch"}, {"manjaro", "Manjaro", "Arch"},
		{"gentoo", "Gentoo", "Gentoo"}, {"void", "Void", "Void"},
	}
}

func findDistribution(id string) (distribution, bool) {
	known := distributions()
	i := slices.IndexFunc(known, func(d distribution) bool { return d.id == id })
	if i < 0 {
		return distribution{}, false
	}
	return known[i], true
}

// parseAssignments reads the NAME="value" lines of os-release and lsb-release.
func parseAssignments(text string) map[string]string {
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		if name, setting, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			if setting = strings.Trim(setting, `"'`); strings.Contains(setting, `\`) {
				setting = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`).Replace(setting)
			}
			fields[name] = setting
		}
	}
	return fields
}

// addRelease sets os, os_family, osrelease and their kin.
func addRelease(g *value.Dict, read func(path string) string) {
	text := read("/etc/os-release")
	if text == "" {
		text = read("/usr/lib/os-release")
	}
	release := parseAssignments(text)
	fullName := cmp.Or(strings.TrimSpace(release["NAME"]), "Linux")
	known, _ := findDistribution(release["ID"])
	os := cmp.Or(known.os, strings.TrimSpace(strings.NewReplacer(" GNU/Linux", "", " Linux", "").Replace(fullName)))
	family := known.family
	for like := range strings.FieldsSeq(release["ID_LIKE"]) {
		if parent, ok := findDistribution(like); ok && family == "" {
			family = parent.family
		}
	}
	lsb := lsbFields(release, parseAssignments(read("/etc/lsb-release")))
	number, codename := lsb["release"], lsb["codename"]
	switch {
	case release["ID"] == "opensuse-leap":
		fullName = "Leap"
	case os == "Rocky", os == "AlmaLinux":
		codename = cmp.Or(bracketed(codename), codename)
		lsb["codename"] = codename
	case strings.Contains(codename, "Red Hat"):
		codename = bracketed(release["VERSION"])
	case strings.HasPrefix(codename, "CentOS Linux"):
		// Its os-release has only the major version.
		_, rest, _ := strings.Cut(read("/etc/centos-release"), "release ")
		full, _, _ := strings.Cut(rest, " ")
		number = cmp.Or(full, number)
		delete(lsb, "release")
	case number == "" && os == "Debian":
		number = read("/etc/debian_version")
	}
	setText(g, "os", os)
	setText(g, "os_family", cmp.Or(family, os))
	setText(g, "osfullname", fullName)
	setText(g, "oscodename", codename)
	for _, name := range []string{"id", "release", "codename", "description"} {
		if text, ok := lsb[name]; ok {
			setText(g, "lsb_distrib_"+name, text)
		}
	}
	addReleaseNumber(g, number)
	cpu := g.Text("cpuarch")
	lazyText(g, "osarch", func() string { return packageArchitecture(family, cpu, read) })
}

// lsbFields prefers /etc/lsb-release, and else makes the same fields of os-release.
func lsbFields(release, lsb map[string]string) map[string]string {
	fields := map[string]string{}
	take := func(name string, from map[string]string, keys ...string) {
		for _, key := range slices.Backward(keys) {
			if text, ok := from[key]; ok {
				fields[name] = text
			}
		}
	}
	if lsb["DISTRIB_ID"] == "" {
		take("id", release, "NAME")
		take("codename", release, "VERSION_CODENAME", "PRETTY_NAME")
	}
	take("release", release, "VERSION_ID")
	for _, name := range []string{"id", "release", "codename", "description"} {
		take(name, lsb, "DISTRIB_"+strings.ToUpper(name))
	}
	if short, _, cut := strings.Cut(fields["description"], " ("); cut {
		fields["description"] = short
	}
	return fields
}

func bracketed(text string) string {
	_, rest, _ := strings.Cut(text, "(")
	inside, _, _ := strings.Cut(rest, ")")
	return inside
}

func addReleaseNumber(g *value.Dict, number string) {
	setText(g, "osrelease", number)
	if number == "" {
		return
	}
	parts := numbered(number)
	g.Set("osrelease_info", value.Tuple(parts))
	if value.IsNumber(parts[0]) {
		g.Set("osmajorrelease", parts[0])
	}
	os, name := g.Text("os"), g.Text("osfullname")
	if slices.Contains([]string{"Debian", "Raspbian", "AlmaLinux"}, os) {
		name = os
	}
	if !slices.Contains([]string{"Ubuntu", "Pop", "NixOS"}, os) {
		number = value.Str(parts[0])
	}
	setText(g, "osfinger", name+"-"+number)
}

// packageArchitecture is the package manager's name for the processor.
func packageArchitecture(family, cpu string, read func(string) string) string {
	if family != "Debian" {
		return cpu
	}
	native, _, _ := strings.Cut(read("/var/lib/dpkg/arch"), "\n")
	names := map[string]string{"x86_64": "amd64", "aarch64": "arm64", "i686": "i386", "armv7l": "armhf", "ppc64le": "ppc64el"}
	return cmp.Or(native, names[cpu], cpu)
}
