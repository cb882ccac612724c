package archive

import (
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type runArgs struct {
	Template string `arg:"template=None" doc:"The engine that renders the paths themselves."`
	Runas    string `arg:"runas=None" doc:"The user to run as."`
}

// run returns the lines that a program prints. Its failure is the call's.
func (a *runArgs) run(c *minion.Context, folder string, argv ...[]string) ([]string, error) {
	words := slices.Concat(argv...)
	for i := range words {
		if err := c.RenderPaths(a.Template, nil, &words[i]); err != nil {
			return nil, err
		}
	}
	output, err := system.Write(c.Host, func(w system.Writer) (string, error) {
		return process.Output(process.Run(w, process.Command{Argv: words, Dir: folder, User: a.Runas, MergeStderr: true}))
	})
	return textedit.SplitLines(strings.TrimRight(output, " \n")), err
}

func asList(lines []string, err error) (value.Value, error) { return value.StringList(lines...), err }

// option returns a flag with its argument, or nothing if that is empty.
func option(flag string, arguments ...string) []string {
	if strings.Join(arguments, "") == "" {
		return nil
	}
	return append([]string{flag}, arguments...)
}

func expand(c *minion.Context, patterns []string) (paths []string) {
	for _, pattern := range patterns {
		matches := files.Glob(c.Host, strings.TrimSpace(pattern))
		if len(matches) == 0 {
			matches = []string{strings.TrimSpace(pattern)}
		}
		paths = append(paths, matches...)
	}
	return paths
}

type packArgs struct {
	Sources  shell.CommaList `arg:"sources" doc:"The paths or globs to put in."`
	Template string          `arg:"template=None" doc:"The engine that renders the paths themselves."`
	Cwd      string          `arg:"cwd=None" doc:"The folder from which names are taken."`
	Runas    string          `arg:"runas=None" doc:"The user to run as."`
}

func (a *packArgs) renderAll(c *minion.Context, archive *string) error {
	texts := []*string{archive}
	for i := range a.Sources {
		texts = append(texts, &a.Sources[i])
	}
	return c.RenderPaths(a.Template, nil, texts...)
}

func (a *packArgs) pack(c *minion.Context, argv ...string) (value.Value, error) {
	return asList((&runArgs{a.Template, a.Runas}).run(c, a.Cwd, argv, expand(c, a.Sources)))
}

func tar(c *minion.Context, a *struct {
	Options string          `arg:"options" doc:"The options, ending in f."`
	Tar     string          `arg:"tarfile" doc:"The archive's path."`
	Sources shell.CommaList `arg:"sources=None" doc:"The paths or globs to put in or take out."`
	Dest    string          `arg:"dest=None" doc:"The folder to extract into."`
	Cwd     string          `arg:"cwd=None" doc:"The folder to run in."`
	runArgs
},
) (value.Value, error) {
	if a.Options == "" {
		return nil, call.BadArgument("options", "Tar options can not be empty")
	}
	return asList(a.run(c, a.Cwd, strings.Fields("tar "+a.Options), []string{a.Tar}, option("-C", a.Dest), expand(c, a.Sources)))
}

type gzipArgs struct {
	runArgs
	Options string `arg:"options=None" doc:"Options for the program."`
}

func gzip(c *minion.Context, a *struct {
	Path string `arg:"sourcefile" doc:"The file."`
	gzipArgs
},
) (value.Value, error) {
	return asList(a.run(c, "", strings.Fields("gzip "+a.Options), []string{"--", a.Path}))
}

func gunzip(c *minion.Context, a *struct {
	Path string `arg:"gzipfile" doc:"The file."`
	gzipArgs
},
) (value.Value, error) {
	return asList(a.run(c, "", strings.Fields("gunzip "+a.Options), []string{"--", a.Path}))
}

func cmdZip(c *minion.Context, a *struct {
	Zip string `arg:"zip_file" doc:"The archive's path."`
	packArgs
},
) (value.Value, error) {
	return a.pack(c, "zip", "-r", a.Zip)
}

func rar(c *minion.Context, a *struct {
	Rar string `arg:"rarfile" doc:"The archive's path."`
	packArgs
},
) (value.Value, error) {
	return a.pack(c, "rar", "a", "-idp", a.Rar)
}

func cmdUnzip(c *minion.Context, a *unzipArgs) (value.Value, error) {
	return a.trimmed(a.run(c, "", strings.Fields("unzip "+a.Options), option("-P", a.Password), []string{a.Zip, "-d", a.Dest}, option("-x", a.Excludes...)))
}

func unrar(c *minion.Context, a *struct {
	Rar      string          `arg:"rarfile" doc:"The archive's path."`
	Dest     string          `arg:"dest" doc:"The folder to extract into."`
	Excludes shell.CommaList `arg:"excludes=None" doc:"Names to leave out."`
	runArgs
	trimArgs
},
) (value.Value, error) {
	argv := []string{"unrar", "x", "-idp", a.Rar}
	for _, name := range a.Excludes {
		argv = append(argv, "-x"+name)
	}
	return a.trimmed(a.run(c, "", argv, []string{a.Dest}))
}
