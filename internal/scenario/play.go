package scenario

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Cast names the programs of a performance.
type Cast struct {
	// Project is the root of the repository.
	Project string
	// Tool is the program in cmd/scenario.
	Tool string
	// Program is pinch, or with IsSalt Salt's salt-call.
	Program string
	IsSalt  bool
}

// Performance is what the steps of a scenario gave.
type Performance struct {
	// Outcomes has one entry for each step.
	Outcomes []Outcome
	// User and Group are who played a scenario that any user may play.
	User, Group string
}

// Outcome is what one step gave. Only Output is compared.
type Outcome struct{ Output, Stderr string }

// General returns output as it is stored, free of who played it.
func (p *Performance) General(output string) string {
	if p.User == "" {
		return output
	}
	output = regexp.MustCompile(`\b`+regexp.QuoteMeta(p.User)+`\b`).ReplaceAllString(output, "<user>")
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(p.Group)+`\b`).ReplaceAllString(output, "<group>")
}

// Particular undoes General. Comparing this way round is safe whatever word the user's name is.
func (p *Performance) Particular(output string) string {
	if p.User == "" {
		return output
	}
	return strings.NewReplacer("<user>", p.User, "<group>", p.Group).Replace(output)
}

// stepDeadline ends a step that hangs.
const stepDeadline = 5 * time.Minute

// play runs the steps in this process, which it may strip of root.
func play(s *Scenario, cast Cast) (*Performance, error) {
	syscall.Umask(0o022)
	performance := &Performance{Outcomes: make([]Outcome, len(s.Steps))}
	st, err := newStage(s, cast)
	if err != nil {
		return nil, err
	}
	defer st.strike()
	if !s.OnHost {
		if performance.User, performance.Group, err = becomeOrdinary(st.dir); err != nil {
			return nil, err
		}
		st.env = append(st.env, "USER="+performance.User, "LOGNAME="+performance.User, "GROUP="+performance.Group)
	}
	normalise := normaliser(st.dir)
	for i, step := range s.Steps {
		if step.Own && cast.IsSalt {
			continue
		}
		stdout, stderr, code, err := st.run(step.Command)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w\n%s", step.Line, err, stderr)
		}
		performance.Outcomes[i] = Outcome{show(normalise(stdout), code), stderr}
	}
	return performance, nil
}

// becomeOrdinary gives up root, so that a scenario means the same for every
// user, and cannot harm the machine.
func becomeOrdinary(dir string) (userName, groupName string, err error) {
	if os.Geteuid() == 0 {
		const nobody = 65534
		err := filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
			return errors.Join(err, os.Lchown(path, nobody, nobody))
		})
		if err := errors.Join(err, syscall.Setgroups(nil), syscall.Setgid(nobody), syscall.Setuid(nobody)); err != nil {
			return "", "", fmt.Errorf("cannot give up root: %w", err)
		}
	}
	userName, groupName = owners(os.Geteuid(), os.Getegid())
	return userName, groupName, nil
}

func owners(uid, gid int) (userName, groupName string) {
	userName, groupName = strconv.Itoa(uid), strconv.Itoa(gid)
	if u, err := user.LookupId(userName); err == nil {
		userName = u.Username
	}
	if g, err := user.LookupGroupId(groupName); err == nil {
		groupName = g.Name
	}
	return userName, groupName
}

// run takes the output in files, since a server that the step leaves running would hold a pipe open.
func (st *stage) run(command string) (stdout, stderr string, code int, err error) {
	var streams [2]*os.File
	for i := range streams {
		path := filepath.Join(st.dir, fmt.Sprintf("output-%d-%d", len(st.groups), i))
		if streams[i], err = os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644); err != nil {
			return "", "", 0, err
		}
		defer streams[i].Close()
	}
	ctx, cancel := context.WithTimeout(context.Background(), stepDeadline)
	defer cancel()
	shell := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	shell.Dir, shell.Env, shell.Stdout, shell.Stderr = st.work(), st.env, streams[0], streams[1]
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := shell.Start(); err != nil {
		return "", "", 0, err
	}
	st.groups = append(st.groups, shell.Process.Pid)
	_ = shell.Wait() // The exit code tells.
	out, outErr := os.ReadFile(streams[0].Name())
	log, logErr := os.ReadFile(streams[1].Name())
	return string(out), string(log), shell.ProcessState.ExitCode(), errors.Join(outErr, logErr, ctx.Err())
}
