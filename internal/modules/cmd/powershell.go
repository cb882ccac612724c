package cmd

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system/process"
	"pinch/internal/textedit"
	"pinch/internal/value"
	"pinch/render/json"
)

type powershellArgs struct {
	runArgs
	Depth  *int `arg:"depth=None" doc:"How many levels of the result to convert."`
	Encode bool `arg:"encode_cmd=False" doc:"Pass the command in base64."`
}

// run has PowerShell print the result as JSON. frame puts more around the command.
func (a *powershellArgs) run(c *minion.Context, frame string) (*value.Dict, error) {
	if a.Shell != "" && a.Shell != "powershell" && a.Shell != "pwsh" {
		return nil, call.BadArgument("shell", "the shell must be powershell or pwsh, not '%s'", a.Shell)
	}
	if err := a.Render(c, &a.Command); err != nil {
		return nil, err
	}
	script := cmp.Or(a.Command.Text, strings.Join(a.Command.Argv, " ")) + " | ConvertTo-JSON"
	if a.Depth != nil {
		script += " -Depth " + strconv.Itoa(*a.Depth)
	}
	script, option := fmt.Sprintf(frame, script), "-Command"
	if a.Encode {
		wide, err := textedit.Encode("$ProgressPreference='SilentlyContinue'; "+script, "utf-16-le", "")
		if err != nil {
			return nil, err
		}
		script, option = base64.StdEncoding.EncodeToString([]byte(wide)), "-EncodedCommand"
	}
	program := cmp.Or(process.Which(cmp.Or(a.Shell, "powershell")), "pwsh")
	a.Command = shell.Line{Argv: []string{program, "-NonInteractive", "-NoProfile", "-ExecutionPolicy", "Bypass", option, script}}
	a.Shell, a.Template = "", ""
	ran, err := view(all).run(func(*shell.Options) {})(c, &a.runArgs)
	result, _ := ran.(*value.Dict)
	return result, err
}

// printedData leaves a number or a truth value as text, as Salt does.
func printedData(printed string) (value.Value, error) {
	if printed == "" || !strings.Contains(`"{[`, printed[:1]) {
		return value.String(printed), nil
	}
	return json.Load(&diag.Source{Name: "the output of PowerShell", Text: printed})
}

func powershell(c *minion.Context, a *powershellArgs) (value.Value, error) {
	ran, err := a.run(c, "try { %s } catch { Write-Error $_ }")
	if err != nil {
		return nil, err
	}
	return printedData(ran.Text("stdout"))
}

func powershellAll(c *minion.Context, a *struct {
	powershellArgs
	AsList bool         `arg:"force_list=False" doc:"Make a list even of one result, or of none."`
	_      call.Ignored `arg:"quiet=False"`
},
) (value.Value, error) {
	ran, err := a.run(c, "%s")
	if err != nil {
		return nil, err
	}
	if strings.Contains(ran.Text("stderr"), "CLIXML") && value.Equal(ran.Get("retcode"), value.Int(0)) { // It tells only of progress.
		ran.Set("stderr", value.String(""))
	}
	var result value.Value
	if printed := value.Str(ran.Delete("stdout")); printed != "" {
		result, err = printedData(printed)
	}
	if a.AsList {
		result = value.NewList(value.Items(result)...)
	}
	if result != nil {
		ran.Set("result", result)
	}
	return ran, err
}
