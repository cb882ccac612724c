package sshclient

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/glob"
	"pinch/internal/words"
)

// Options are OpenSSH's, by their names in lower case. The first of a name counts.
type Options map[string][]string

// Add reads "Name=value" or "Name value", and returns the name.
func (o Options) Add(line string) (name string) {
	name, setting := cutOption(line)
	o[name] = append(o[name], setting)
	return name
}

func cutOption(line string) (name, setting string) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line+" ", " \t=")
	return strings.ToLower(line[:end]), strings.TrimLeft(line[end:], " \t=")
}

// Text returns an option as written, or "" if it is unset or "none".
func (o Options) Text(name string) string {
	if len(o[name]) == 0 || o[name][0] == "none" {
		return ""
	}
	return o[name][0]
}

// Words returns an option's words, without their quotes.
func (o Options) Words(name string) []string { return split(o.Text(name)) }

// Word returns the first of them, or "".
func (o Options) Word(name string) string { return append(o.Words(name), "")[0] }

func split(setting string) []string {
	if all, err := words.Split(setting); err == nil {
		return all
	}
	return strings.Fields(setting)
}

// ConfigFile is an OpenSSH client's configuration. Its Match sections never apply.
type ConfigFile []section

type section struct{ patterns, lines []string }

// ReadConfig reads a file such as ~/.ssh/config, with its includes.
func ReadConfig(path string) (ConfigFile, error) {
	return readConfig(ExpandHome(path), []string{"*"}, 0)
}

func readConfig(path string, patterns []string, depth int) (ConfigFile, error) {
	const deepest = 16
	if depth > deepest {
		return nil, fmt.Errorf("%s includes itself", path)
	}
	source, err := diag.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file := ConfigFile{{patterns: patterns}}
	for line := range strings.FieldsFuncSeq(source.Text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		current := &file[len(file)-1]
		switch name, setting := cutOption(line); name {
		case "host":
			setting, _, _ = strings.Cut(setting, " #")
			file = append(file, section{patterns: split(setting)})
		case "match":
			file = append(file, section{})
		case "include":
			outer := current.patterns
			for _, pattern := range split(setting) {
				if pattern = ExpandHome(pattern); !filepath.IsAbs(pattern) {
					pattern = filepath.Join(ExpandHome("~/.ssh"), pattern)
				}
				paths, _ := filepath.Glob(pattern) // A malformed pattern matches nothing.
				for _, path := range paths {
					more, err := readConfig(path, outer, depth+1)
					if err != nil && !errors.Is(err, fs.ErrNotExist) {
						return nil, err
					}
					file = append(file, more...)
				}
			}
			file = append(file, section{patterns: outer})
		default:
			current.lines = append(current.lines, line)
		}
	}
	return file, nil
}

// Hosts returns the names that Host lines spell out.
func (f ConfigFile) Hosts() (names []string) {
	for _, s := range f {
		for _, name := range s.patterns {
			if !strings.ContainsAny(name, "*?!") && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Fill adds the options of a host, beneath those that are there.
func (f ConfigFile) Fill(options Options, host string) Options {
	for _, s := range f {
		matched, excluded := false, false
		for _, pattern := range s.patterns {
			if pattern, negated := strings.CutPrefix(pattern, "!"); glob.Match(pattern, host) {
				matched, excluded = true, excluded || negated
			}
		}
		if matched && !excluded {
			for _, line := range s.lines {
				options.Add(line)
			}
		}
	}
	return options
}
