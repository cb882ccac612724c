// Package ini holds the execution functions for INI files.
package ini

import (
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/ini"
	"pinch/internal/value"
)

// Functions returns the ini module.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("ini.get_ini", "Gives all options and sections of a file.", getINI),
		call.Declare("ini.get_section", "Gives the options of a section.", getSection),
		call.Declare("ini.get_option", "Gives the value of an option, or None.", getOption),
		call.Declare("ini.set_option", "Sets options, and gives what changed.", setOption),
		call.Declare("ini.remove_option", "Removes an option, and gives its value.", removeOption),
		call.Declare("ini.remove_section", "Removes a section, and gives its options.", removeSection),
	}
}

type (
	file struct {
		Path string `arg:"file_name" doc:"The file."`
	}
	section struct {
		file
		Section string `arg:"section" doc:"The section, or None for what precedes all sections."`
	}
	fileArgs struct {
		file
		ini.Format
	}
	sectionArgs struct {
		section
		ini.Format
	}
	optionArgs struct {
		section
		Option string `arg:"option" doc:"The key."`
		ini.Format
	}
	setArgs struct {
		file
		Sections *value.Dict `arg:"sections=None" doc:"Options, and a dict of options for each section."`
		ini.Format
		NoSpaces bool `arg:"no_spaces=False" doc:"Write no spaces around the separator."`
	}
)

// with reads a file, and writes it if use changed it.
func with(c *minion.Context, path string, format ini.Format, use func(*ini.File) (value.Value, error)) (value.Value, error) {
	f, err := ini.Open(c.Host, path, format)
	if err != nil {
		return nil, err
	}
	result, err := use(f)
	if err != nil || !f.Changed() {
		return value.OrNone(result), err
	}
	return c.Carry(f, result)
}

func getINI(c *minion.Context, a *fileArgs) (value.Value, error) {
	return with(c, a.Path, a.Format, func(f *ini.File) (value.Value, error) { return f.Data(), nil })
}

func getSection(c *minion.Context, a *sectionArgs) (value.Value, error) {
	return with(c, a.Path, a.Format, func(f *ini.File) (value.Value, error) { return f.Data().Dict(a.Section).Clone(), nil })
}

func getOption(c *minion.Context, a *optionArgs) (value.Value, error) {
	return with(c, a.Path, a.Format, func(f *ini.File) (value.Value, error) { return f.Option(a.Section, a.Option), nil })
}

func setOption(c *minion.Context, a *setArgs) (value.Value, error) {
	return with(c, a.Path, a.Format, func(f *ini.File) (value.Value, error) {
		f.NoSpaces = a.NoSpaces
		return f.Update(a.Sections)
	})
}

func removeOption(c *minion.Context, a *optionArgs) (value.Value, error) {
	return with(c, a.Path, a.Format, func(f *ini.File) (value.Value, error) { return f.RemoveOption(a.Section, a.Option), nil })
}

func removeSection(c *minion.Context, a *sectionArgs) (value.Value, error) {
	return with(c, a.Path, a.Format, func(f *ini.File) (value.Value, error) {
		if options := f.RemoveSection(a.Section); options != nil {
			return options, nil
		}
		return value.None, nil
	})
}
