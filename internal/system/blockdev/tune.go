package blockdev

import (
	"errors"
	"path/filepath"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

func client() program.Program { return program.New("blockdev", "util-linux") }

// Dump gives the kernel's figures for a device, as texts, by their names in blockdev. With no names it gives all.
func Dump(h *system.Host, device string, names ...string) (*value.Dict, error) {
	if len(names) == 0 {
		names = strings.Fields("getro getsz getss getpbsz getiomin getioopt getalignoff getmaxsect getsize getsize64 getra getfra")
	}
	p := client()
	for _, name := range names {
		if !strings.HasPrefix(name, "get") {
			return nil, errors.New("blockdev has no figure '" + name + "'")
		}
		p = p.With("--" + name)
	}
	if !filepath.IsAbs(device) || !files.Exists(h, device) {
		return nil, system.Missing("%s is not the path of a device", device)
	}
	output, err := p.Output(h, device)
	figures := value.NewDict()
	for i, line := range program.Lines(output) {
		figures.Set(names[min(i, len(names)-1)], value.String(line))
	}
	return figures, err
}

// Tuning holds the arguments that set how the kernel treats a device.
type Tuning struct {
	ReadAhead   string `arg:"read-ahead=None" doc:"Its read-ahead, in sectors of 512 bytes."`
	FSReadAhead string `arg:"filesystem-read-ahead=None" doc:"That of its file system."`
	ReadOnly    *bool  `arg:"read-only=None" doc:"Refuse writes."`
	ReadWrite   *bool  `arg:"read-write=None" doc:"Allow writes."`
}

// Setting is one argument of a Tuning. Figure is the name in Dump that will then give Want.
type Setting struct {
	Argument, Figure, Want string
	options                []string
}

// Settings gives those that are set.
func (t Tuning) Settings() (all []Setting) {
	if t.ReadAhead != "" {
		all = append(all, Setting{"read-ahead", "getra", t.ReadAhead, []string{"--setra", t.ReadAhead}})
	}
	if t.FSReadAhead != "" {
		all = append(all, Setting{"filesystem-read-ahead", "getfra", t.FSReadAhead, []string{"--setfra", t.FSReadAhead}})
	}
	access := func(argument string, readOnly bool) {
		if readOnly {
			all = append(all, Setting{argument, "getro", "1", []string{"--setro"}})
		} else {
			all = append(all, Setting{argument, "getro", "0", []string{"--setrw"}})
		}
	}
	if t.ReadOnly != nil {
		access("read-only", *t.ReadOnly)
	} else if t.ReadWrite != nil {
		access("read-write", !*t.ReadWrite)
	}
	return all
}

// Tune applies settings.
func Tune(device string, settings []Setting) system.Action {
	p := client()
	for _, s := range settings {
		p = p.With(s.options...)
	}
	return p.ActionOn(device)
}
