// Package scenario plays the end-to-end tests under testdata, with pinch or
// with Salt. testdata/README.md describes their format.
package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// Scenario is a transcript, and the files that its commands start with.
type Scenario struct {
	// OnHost says that it runs as root on a throwaway host.
	OnHost bool
	// HostOptions are for scripts/host.
	HostOptions []string
	// OtherSuites are more Debian releases, on which it must give the same output.
	OtherSuites []string
	// Needs are the programs that this machine must have.
	Needs []string
	Steps []*Step
	Files []txtar.File
	// Examples are more files, from pages of the manual.
	Examples []txtar.File

	path     string
	epilogue string
}

// Step is one command of a transcript.
type Step struct {
	Command string
	// Own says that the output is pinch's own, and not recorded from Salt.
	Own bool
	// Output is in the form that show gives.
	Output string
	Line   int

	// source is the command as written, with the comments before it.
	source string
}

const indent = "  "

// Load reads a scenario's file.
func Load(path string) (*Scenario, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	archive, err := txtar.ParseFile(path)
	if err != nil {
		return nil, err
	}
	s := &Scenario{path: path, Files: archive.Files, OnHost: strings.Contains(path, "/testdata/hosts/")}
	lines := slices.Collect(strings.Lines(string(archive.Comment)))
	for i := 0; i < len(lines); {
		used, err := s.parse(lines[i:], i+1)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		i += used
	}
	if len(s.Steps) == 0 {
		return nil, fmt.Errorf("%s has no command", path)
	}
	return s, nil
}

// parse reads a step, a header or a comment, and returns how many lines it took.
func (s *Scenario) parse(lines []string, number int) (int, error) {
	line := lines[0]
	if strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "! ") {
		return s.parseStep(lines, number), nil
	}
	s.epilogue += line
	switch {
	case line[0] == '@':
		return 1, s.parseHeader(strings.Fields(line))
	case line[0] == '#', strings.TrimSpace(line) == "":
		return 1, nil
	}
	return 0, fmt.Errorf("expected a line that starts with $, !, # or @, got %q", line)
}

func (s *Scenario) parseStep(lines []string, number int) int {
	step := &Step{Command: lines[0][2:], Own: lines[0][0] == '!', Line: number}
	start := 1
	for ; start < len(lines) && strings.HasPrefix(lines[start], ">"); start++ {
		step.Command += strings.TrimPrefix(lines[start][1:], " ")
	}
	end := start
	for i := start; i < len(lines) && (lines[i] == "\n" || strings.HasPrefix(lines[i], indent)); i++ {
		if lines[i] != "\n" {
			end = i + 1
		}
	}
	step.source, s.epilogue = s.epilogue+strings.Join(lines[:start], ""), ""
	step.Output = strings.Join(lines[start:end], "")
	s.Steps = append(s.Steps, step)
	return end
}

func (s *Scenario) parseHeader(words []string) error {
	name, rest := words[0][1:], strings.Join(words[1:], " ")
	switch {
	case name == "salt" && rest == "3006": // scripts/record reads it.
	case name == "manual":
		return s.addExamples(words[1:])
	case name == "needs" && !s.OnHost:
		s.Needs = append(s.Needs, words[1:]...)
	case name == "systemd" && s.OnHost:
		s.HostOptions = append(s.HostOptions, "--systemd")
	case name == "suite" && s.OnHost && len(words) > 1:
		s.HostOptions, s.OtherSuites = append(s.HostOptions, "--suite", words[1]), words[2:]
	case slices.Contains([]string{"install", "offer", "conda", "folder"}, name) && s.OnHost:
		s.HostOptions = append(s.HostOptions, "--"+name, rest)
	default:
		return fmt.Errorf("%s is not a header for this kind of scenario", strings.Join(words, " "))
	}
	return nil
}

// Save writes the scenario back, with the steps' present output.
func (s *Scenario) Save() error {
	var transcript strings.Builder
	for _, step := range s.Steps {
		transcript.WriteString(step.source + step.Output)
	}
	transcript.WriteString(s.epilogue)
	return os.WriteFile(s.path, txtar.Format(&txtar.Archive{Comment: []byte(transcript.String()), Files: s.Files}), 0o644)
}
