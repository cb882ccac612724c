package cmd

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"syscall"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/shell"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

type programArgs struct {
	Program shell.Line `arg:"cmd" doc:"The program's name."`
}

func which(c *minion.Context, a *programArgs) (value.Value, error) {
	return whichBin(c, &programsArgs{[]string{a.Program.Text}})
}

func hasExec(_ *minion.Context, a *programArgs) (value.Value, error) {
	return value.Bool(process.Which(a.Program.Text) != ""), nil
}

type programsArgs struct {
	Programs []string `arg:"cmds" doc:"The programs' names."`
}

func whichBin(_ *minion.Context, a *programsArgs) (value.Value, error) {
	for _, program := range a.Programs {
		if path := process.Which(program); path != "" {
			return value.String(path), nil
		}
	}
	return value.None, nil
}

func shells(*minion.Context, *call.NoArgs) (value.Value, error) {
	text, err := os.ReadFile("/etc/shells")
	found := value.NewList()
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			found.Append(value.String(line))
		}
	}
	return found, err
}

func shellInfo(c *minion.Context, a *struct {
	Shell string `arg:"shell" doc:"The shell's name."`
},
) (value.Value, error) {
	path := process.Which(a.Shell)
	info := value.NewDict().Set("installed", value.Bool(path != ""))
	if path == "" {
		return info.Set("error", value.String("The program '"+a.Shell+"' was not found")), nil
	}
	result, err := process.Query(c.Host, process.Command{Argv: []string{path, "--version"}})
	if version := regexp.MustCompile(`\d+\.[\w.]+(\(\d+\)-\w+)?`).FindString(result.Stdout); version != "" {
		info.Set("version", value.String(version))
	}
	return info.Set("path", value.String(path)), err
}

func tty(c *minion.Context, a *struct {
	Device string `arg:"device" doc:"Such as tty1 or pts3."`
	Text   string `arg:"echo=''" doc:"What to write."`
},
) (value.Value, error) {
	if !regexp.MustCompile(`^(tty\w*|pts/?\d+)$`).MatchString(a.Device) {
		return value.NewDict().Set("Error", value.String("The specified device is not a valid TTY")), nil
	}
	path := "/dev/" + strings.NewReplacer("pts/", "pts/", "pts", "pts/").Replace(a.Device)
	return c.Answer(func(system.Writer) error {
		device, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOCTTY, 0)
		if err != nil {
			return err
		}
		_, err = device.WriteString(a.Text)
		return errors.Join(err, device.Close())
	}, value.NewDict().Set("Success", value.String("Message was successfully echoed to "+path)))
}
