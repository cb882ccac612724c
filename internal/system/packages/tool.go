package packages

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/glob"
	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// tool runs a manager's programs, and waits while another process has their locks.
type tool struct {
	env []string
	// busy are the words with which the programs give up on a lock.
	busy []string
	// scriptFailed are the words with which they blame a package's script or a hook.
	scriptFailed []string
	// locks are files that the holder keeps open, or ending in ".pid" that name it.
	locks    []string
	patience time.Duration
	// root is the root file system to work on, or "". Every program must then know --root.
	root string
}

func (t *tool) rooted(argv []string) []string {
	return slices.Concat(argv[:1], program.When(t.root != "", "--root", t.root), argv[1:])
}

const lockPollTime = 500 * time.Millisecond

// run runs a program that changes something, and fails if the program does.
func (t *tool) run(w system.Writer, o *Options, argv ...string) error {
	_, err := process.Output(t.try(w, o, argv...))
	return err
}

// feed is run for a program that reads its orders.
func (t *tool) feed(w system.Writer, input string, argv ...string) error {
	_, err := process.Output(t.patiently(w.Host(), func() (process.Result, error) {
		return process.Run(w, process.Command{Argv: argv, Env: t.env, Stdin: strings.NewReader(input)})
	}))
	return err
}

// try leaves the exit status to the caller.
func (t *tool) try(w system.Writer, o *Options, argv ...string) (process.Result, error) {
	command := process.Command{Argv: t.rooted(argv), Env: slices.Concat(o.Env, t.env, []string{"LANGUAGE=C"})} // Whatever the locale, busy must be found.
	return t.patiently(w.Host(), func() (process.Result, error) { return process.Run(w, command) })
}

// ask runs a program that only observes.
func (t *tool) ask(h *system.Host, argv ...string) (process.Result, error) {
	return t.patiently(h, func() (process.Result, error) {
		return process.Query(h, process.Command{Argv: t.rooted(argv), Env: t.env})
	})
}

func (t *tool) patiently(h *system.Host, attempt func() (process.Result, error)) (process.Result, error) {
	deadline, announced, wasHeld := time.Now().Add(t.patience), "", false
	for {
		result, err := attempt()
		says := func(words string) bool { return strings.Contains(result.Stderr+result.Stdout, words) }
		if err != nil || result.Code == 0 || !slices.ContainsFunc(t.busy, says) {
			return result, err
		}
		// A script may run into the lock of the very manager that runs it, and no waiting frees that.
		holder, isHeld := t.lockHolder()
		if !isHeld && !wasHeld && slices.ContainsFunc(t.scriptFailed, says) {
			return result, nil
		}
		wasHeld = isHeld
		if !time.Now().Before(deadline) {
			return result, fmt.Errorf("gave up after %s (the option %s) because %s\n%w", t.patience, lockTimeoutOption, holder, result.Failure())
		}
		if holder != announced {
			h.Log.Warnf("Waiting up to %s because %s", time.Until(deadline).Round(time.Second), holder)
			announced = holder
		}
		if err := h.Sleep(lockPollTime); err != nil {
			return result, err
		}
	}
}

func (t *tool) lockHolder() (description string, found bool) {
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // The pattern is sound.
	for _, descriptor := range descriptors {
		if path, _ := os.Readlink(descriptor); slices.Contains(t.locks, path) {
			if holder := describeHolder(strings.Split(descriptor, "/")[2], path); holder != "" {
				return holder, true
			}
		}
	}
	for _, path := range t.locks {
		if !strings.HasSuffix(path, ".pid") {
			continue
		}
		pid, _ := os.ReadFile(path) // A missing file names nobody.
		if holder := describeHolder(strings.TrimSpace(string(pid)), path); holder != "" {
			return holder, true
		}
	}
	return "an unknown process holds " + strings.Join(t.locks, " or "), false
}

func describeHolder(pid, lock string) string {
	name, err := os.ReadFile("/proc/" + pid + "/comm")
	if _, notNumber := strconv.Atoi(pid); err != nil || notNumber != nil {
		return ""
	}
	return fmt.Sprintf("process %s (%s) holds %s", pid, strings.TrimSpace(string(name)), lock)
}

// spell gives each target as a manager's argument: its file, or its name and version with glue between.
func spell(targets []Target, glue string) []string {
	words := Names(targets)
	for i, t := range targets {
		if t.File != "" {
			words[i] = t.File
		} else if t.Version != "" {
			words[i] += glue + t.Version
		}
	}
	return words
}

// rows returns the words of each line of a program's output that has at least so many.
func rows(output string, least int) [][]string {
	var table [][]string
	for line := range strings.Lines(output) {
		if words := strings.Fields(line); len(words) >= least {
			table = append(table, words)
		}
	}
	return table
}

// isAmong reports whether a name is one of these, or matches one that is a glob.
func isAmong(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Match(pattern, name) })
}
