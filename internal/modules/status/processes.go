package status

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/accounts"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

func processes(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	all := value.NewDict()
	folders, err := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		line, _ := os.ReadFile(folder + "/cmdline")
		name, _ := os.ReadFile(folder + "/comm")
		info, ended := os.Stat(folder)
		if ended != nil {
			continue
		}
		uid := int(info.Sys().(*syscall.Stat_t).Uid)
		owner := strconv.Itoa(uid)
		if user, _ := accounts.UserByID(c.Host, uid); user != nil {
			owner = user.Name
		}
		command := cmp.Or(strings.TrimSpace(strings.ReplaceAll(string(line), "\x00", " ")), "["+strings.TrimSpace(string(name))+"]")
		all.Set(filepath.Base(folder), value.NewDict().Set("user", value.String(owner)).Set("cmd", value.String(command)))
	}
	return all, err
}

type pidArgs struct {
	Text string `arg:"sig" doc:"The text."`
}

func pid(c *minion.Context, a *pidArgs) (value.Value, error) {
	var found []string
	all, err := processes(c, nil)
	for id, process := range all.(*value.Dict).All() {
		if value.Str(id) != strconv.Itoa(os.Getpid()) && strings.Contains(process.(*value.Dict).Text("cmd"), a.Text) {
			found = append(found, value.Str(id))
		}
	}
	return value.String(strings.Join(found, "\n")), err
}

func logins(c *minion.Context, _ *call.NoArgs) (value.Value, error) {
	output, err := program.New("w", "procps").Output(c.Host, "--no-header", "--from")
	all := value.NewList()
	for _, row := range rows(output, 7) {
		login := value.NewDict()
		for i, column := range strings.Fields("user tty login idle jcpu pcpu") {
			login.Set(column, value.String(row[i]))
		}
		all.Append(login.Set("what", value.String(strings.Join(row[6:], " "))))
	}
	return all, err
}
