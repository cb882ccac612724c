package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pinch/internal/config"
	"pinch/internal/minion"
	"pinch/internal/output"
	"pinch/internal/value"
)

func checkCommand() command {
	return command{
		name: "check", arguments: "[SLS]... [saltenv=NAME] [pillar=DATA]", summary: "find the faults of a tree, without applying it",
		flags: func() []cli.Flag {
			return []cli.Flag{
				toggleFlag("all", "check every SLS, not only the named ones or the top file's"),
				textFlag("grains", "check for a host with the grains in `FILE`, YAML or JSON"),
				textFlag("out", "print in `FORMAT`: text, json or github (the default in GitHub Actions)", "output"),
				textFlag("out-file", "print to `FILE`", "output-file"),
				toggleFlag("out-file-append", "add to the end of that file", "output-file-append"),
				toggleFlag("no-color", "never print in colour", "no-colour"),
				toggleFlag("force-color", "print in colour even to a pipe", "force-colour"),
			}
		},
		run: checkTree,
	}
}

func checkTree(flags *cli.Context) error {
	format := flags.String("out")
	if format == "" && os.Getenv("GITHUB_ACTIONS") == "true" {
		format = "github"
	}
	if !slices.Contains([]string{"", "text", "json", "github"}, format) {
		return usageError("unknown output format '%s'; choose from text, json, github", format)
	}
	_ = flags.Set("out", "json") // The others are no formats of a call, and the flag exists.
	c, err := setUp(flags)
	if err != nil {
		return err
	}
	if err := pretendGrains(c, flags); err != nil {
		return err
	}
	to, err := openOutput(flags)
	if err != nil {
		return err
	}
	result, retcode, err := invokeAndClose(c, checkLine(flags), nil)
	if err != nil {
		return err
	}
	found, _ := result.(*value.Dict)
	text := output.Findings(found, output.Options{Color: useColor(c, flags, to)})
	switch format {
	case "json":
		text, err = output.JSON(found)
	case "github":
		folder, _ := os.Getwd() // Without it the paths stay absolute.
		text = output.Annotations(found, cmp.Or(os.Getenv("GITHUB_WORKSPACE"), folder))
	}
	if err == nil {
		err = printResult(to, text)
	}
	return cmp.Or(err, error(&exitError{code: retcode}))
}

func checkLine(flags *cli.Context) []string {
	var names []string
	line := []string{"state.check"}
	for _, word := range flags.Args().Slice() {
		if isKeyword(word) {
			line = append(line, word)
		} else {
			names = append(names, word)
		}
	}
	if len(names) > 0 {
		line = append(line, "mods="+value.Repr(value.StringList(strings.Split(strings.Join(names, ","), ",")...)))
	}
	return append(line, "all="+value.Str(value.Bool(flags.Bool("all"))))
}

// pretendGrains lays a file's grains over this host's. The file may be what
// "grains.items" printed on the other host.
func pretendGrains(c *minion.Context, flags *cli.Context) error {
	path := flags.String("grains")
	if path == "" {
		return nil
	}
	if _, err := os.Stat(path); err != nil {
		return usageError("--grains: %w", err)
	}
	grains, _, err := config.ReadDict(path, c.Log)
	if err != nil {
		return err
	}
	if grains.Len() == 1 && grains.Dict("local") != nil {
		grains = grains.Dict("local")
	}
	if flags.IsSet("id") {
		grains.Delete("id")
	} else if id := grains.Text("id"); id != "" {
		c.Opts.Set("id", value.String(id))
	}
	c.Config.Given.Set("grains", c.Config.Given.Dict("grains").Clone().Update(grains))
	return c.ReloadGrains()
}
