package iptables

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// SaveFile gives the file from which the distribution loads rules at boot.
func (f Family) SaveFile(h *system.Host) (string, error) {
	switch value.Str(h.Grain("os_family")) {
	case "Debian":
		return "/etc/iptables/rules." + string(f[2:]), nil
	case "RedHat":
		return "/etc/sysconfig/" + f.program(), nil
	case "Arch", "Void":
		return "/etc/iptables/" + f.program() + ".rules", nil
	case "Alpine":
		return "/etc/iptables/rules" + strings.Trim(string(f), "ipv4") + "-save", nil
	case "Gentoo":
		return "/var/lib/" + f.program() + "/rules-save", nil
	}
	return "", errors.New("this distribution has no known file for saved rules; name one")
}

func (f Family) dump(h *system.Host) (string, error) {
	return program.New(f.program()+"-save", "iptables").Output(h)
}

// IsSaved reports whether a file holds the rules in force, whatever its comments and counters.
func (f Family) IsSaved(h *system.Host, path string) (bool, error) {
	essence := func(dump string) (lines []string) {
		for _, line := range program.Lines(dump) {
			if line[0] == ':' {
				line, _, _ = strings.Cut(line, " [")
			}
			lines = program.Options(lines).Switch(line, line[0] != '#')
		}
		return lines
	}
	saved, _ := files.ReadFile(h, path) // What cannot be read is written anew.
	dump, err := f.dump(h)
	return slices.Equal(essence(string(saved)), essence(dump)), err
}

// Save writes the rules in force to a file.
func (f Family) Save(path string) system.Action {
	return func(w system.Writer) error {
		dump, err := f.dump(w.Host())
		if err == nil {
			err = files.MakeDirs(w, filepath.Dir(path), files.Attrs{})
		}
		if err != nil {
			return err
		}
		return files.Write(w, path, files.Text(dump), files.Attrs{})
	}
}
