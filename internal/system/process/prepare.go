package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
	"pinch/internal/system/nss"
)

// standardPath is searched after PATH, which cron and sudo leave without sbin.
const standardPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Which returns the path of a program, or "".
func Which(program string) string { return search(program, os.Getenv("PATH")) }

func search(program, path string) string {
	if strings.Contains(program, "/") {
		if isProgram(program) {
			return program
		}
		return ""
	}
	for _, dir := range filepath.SplitList(path + ":" + standardPath) {
		if candidate := filepath.Join(dir, program); filepath.IsAbs(dir) && isProgram(candidate) {
			return candidate
		}
	}
	return ""
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && unix.Access(path, unix.X_OK) == nil
}

func prepare(h *system.Host, c Command) (*exec.Cmd, error) {
	if len(c.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	child := &exec.Cmd{Path: c.Argv[0], Args: c.Argv, Dir: c.Dir, Stdin: c.Stdin, WaitDelay: 100 * time.Millisecond}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	child.Env = append(baseEnvironment(c), h.Env...)
	if err := becomeUser(h, child, c); err != nil {
		return nil, err
	}
	child.Env = append(child.Env, c.Env...)
	if c.Dir != "" {
		if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
			return nil, system.Missing("the working directory %s does not exist", c.Dir)
		}
	}
	if !strings.Contains(child.Path, "/") {
		if child.Path = search(child.Path, lastSetting(child.Env, "PATH")); child.Path == "" {
			return nil, system.Missing("the program '%s' was not found", c.Argv[0])
		}
	}
	if c.Umask == nil && !h.InheritsUmask() {
		c.Umask = &h.Umask
	}
	if c.Umask != nil {
		// The umask belongs to the process, and parallel states share ours.
		script := fmt.Sprintf(`umask %04o && exec "$@"`, uint32(*c.Umask))
		child.Path, child.Args = "/bin/sh", slices.Concat([]string{"sh", "-c", script, "sh", child.Path}, c.Argv[1:])
	}
	return child, nil
}

func baseEnvironment(c Command) []string {
	env := []string{}
	if !c.CleanEnv {
		env = os.Environ()
	}
	if !c.KeepLocale {
		for _, category := range []string{
			"CTYPE", "NUMERIC", "TIME", "COLLATE", "MONETARY", "MESSAGES", "PAPER", "NAME",
			"ADDRESS", "TELEPHONE", "MEASUREMENT", "IDENTIFICATION",
		} {
			env = append(env, "LC_"+category+"=C")
		}
		env = append(env, "LANGUAGE=C")
	}
	return env
}

func lastSetting(env []string, name string) string {
	for _, setting := range slices.Backward(env) {
		if text, ok := strings.CutPrefix(setting, name+"="); ok {
			return text
		}
	}
	return ""
}

func becomeUser(h *system.Host, child *exec.Cmd, c Command) error {
	if c.User == "" && c.Group == "" {
		return nil
	}
	who := &syscall.Credential{Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid()), NoSetGroups: c.User == ""}
	if c.User != "" {
		account, err := nss.Users(h).ByName(h, c.User)
		if err != nil {
			return err
		}
		if account == nil {
			return system.Missing("User '%s' is not available", c.User)
		}
		groups, err := nss.GroupIDs(h, account)
		if err != nil {
			return fmt.Errorf("cannot list the groups of '%s': %w", c.User, err)
		}
		who.Uid, who.Gid = uint32(account.UID), uint32(account.GID)
		for _, id := range groups {
			who.Groups = append(who.Groups, uint32(id))
		}
		child.Env = append(child.Env, "HOME="+account.Home, "USER="+account.Name, "LOGNAME="+account.Name)
	}
	if c.Group != "" {
		group, err := nss.Groups(h).ByName(h, c.Group)
		if err != nil {
			return err
		}
		if group == nil {
			return system.Missing("Group '%s' is not available", c.Group)
		}
		who.Gid = uint32(group.GID)
	}
	// Only root may set its groups, even to what they are.
	if os.Geteuid() == 0 || int(who.Uid) != os.Geteuid() || int(who.Gid) != os.Getegid() {
		child.SysProcAttr.Credential = who
	}
	return nil
}
