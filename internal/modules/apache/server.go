package apache

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/apache"
	"pinch/internal/system/files"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

func server() []*minion.Function {
	return []*minion.Function{
		reading("version", "Gives the server's version, such as 'Apache/2.4.62 (Debian)'.", "-v", func(output string) value.Value {
			line, _, _ := strings.Cut(strings.TrimPrefix(output, "Server version: "), "\n")
			return value.String(line)
		}),
		reading("fullversion", "Describes how the server was built.", "-V", func(output string) value.Value {
			facts := value.NewDict().Set("compiled_with", matches(`(?m)^ +-D +(.*)`, output))
			for _, line := range program.Lines(output) {
				if key, text, found := strings.Cut(line, ": "); found {
					facts.Set(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), " ", "_"), value.String(strings.TrimSpace(text)))
				}
			}
			return facts
		}),
		reading("modules", "Lists the modules that are loaded, under `static` and `shared`.", "-M", func(output string) value.Value {
			return value.NewDict().Set("static", matches(`(\S+) \(static\)`, output)).Set("shared", matches(`(\S+) \(shared\)`, output))
		}),
		reading("servermods", "Lists the modules that are compiled in.", "-l", func(output string) value.Value { return matches(`(?m)(\S+\.c)$`, output) }),
		reading("directives", "Describes each directive.", "-L", func(output string) value.Value {
			all := value.NewDict()
			for _, found := range regexp.MustCompile(`(?m)^(\S.*)\n((?:\t.*\n?)*)`).FindAllStringSubmatch(output, -1) {
				all.Set(found[1], value.String(strings.TrimSpace(strings.ReplaceAll(found[2], "\t", ""))))
			}
			return all
		}),
		reading("vhosts", "Describes the virtual hosts of each address that has several.", "-S", vhosts),
		call.Declare("apache.server_status", "Gives the figures of mod_status, with the number of workers in each state under `Scoreboard`.", status),
		call.Declare("apache.signal", "Runs a command of apache2ctl, and gives its output.", signal),
		call.Declare("apache.config", "Gives the text of settings from data, and writes it to a file.", config),
	}
}

type (
	signalArgs struct {
		Command string `arg:"signal" doc:"start, stop, restart, graceful, graceful-stop, configtest, status or fullstatus."`
	}
	configArgs struct {
		apache.Config
		Edit bool `arg:"edit=True" doc:"Write the file."`
	}
)

func reading(name, doc, option string, read func(output string) value.Value) *minion.Function {
	return call.Declare("apache."+name, doc, func(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
		output, err := apache.Client().Output(c.Host, option)
		return read(output), err
	})
}

func matches(pattern, output string) value.Value {
	all := value.NewList()
	for _, found := range regexp.MustCompile(pattern).FindAllStringSubmatch(output, -1) {
		all.Append(value.String(found[1]))
	}
	return all
}

func vhosts(output string) value.Value {
	all, hosts := value.NewDict(), value.NewDict()
	describe := func(name, place string) *value.Dict {
		return value.NewDict().Set("vhost", value.String(name)).Set("conf", value.String(strings.Trim(place, "()")))
	}
	for _, line := range program.Lines(output) {
		switch f := append(strings.Fields(line), "", "", "", "", ""); {
		case f[3] == "NameVirtualHost":
			hosts = value.NewDict()
			all.Set(f[0], hosts)
		case f[0] == "default":
			hosts.Set("default", describe(f[2], f[3]))
		case f[0] == "port":
			hosts.Set(f[3], describe(f[3], f[4]).Set("port", value.String(f[1])))
		}
	}
	return all
}

func signal(c *minion.Context, a *signalArgs) (value.Value, error) {
	words := []string{a.Command}
	if slices.Contains([]string{"start", "stop", "restart", "graceful", "graceful-stop"}, a.Command) {
		words = []string{"-k", a.Command}
	} else if !slices.Contains([]string{"configtest", "status", "fullstatus"}, a.Command) {
		return nil, call.BadArgument("signal", "apache2ctl has no command '%s'", a.Command)
	}
	result, err := system.Write(c.Host, func(w system.Writer) (process.Result, error) { return apache.Client().Run(w, words...) })
	silent := `Command: "apache2ctl ` + strings.Join(words, " ") + `" completed successfully!`
	return value.String(cmp.Or(strings.TrimSpace(result.Stderr), strings.TrimSpace(result.Stdout), silent)), err
}

func config(c *minion.Context, a *configArgs) (value.Value, error) {
	text, err := a.Render()
	if err != nil || !a.Edit {
		return value.String(text), err
	}
	return c.Answer(func(w system.Writer) error {
		return files.Write(w, a.Name, files.Text("# This file is managed by Salt.\n"+text), files.Attrs{})
	}, value.String(text))
}
