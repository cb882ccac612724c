package scenario

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// trial holds one SLS to the contract of every state.
type trial struct {
	view
	out        io.Writer
	sls        string
	muteDryRun bool
	// silent states report no changes, and restless ones act on every run.
	silent, restless bool
	breaches         []string
}

func contract(out io.Writer, args []string) error {
	t := &trial{out: out}
	flags := t.flags("contract")
	flags.BoolVar(&t.muteDryRun, "mute-dry-run", false, "check the dry run, but leave out its results")
	flags.BoolVar(&t.silent, "silent", false, "the states report no changes, so dry runs must tell that they acted")
	flags.BoolVar(&t.restless, "restless", false, "the states act on every run, so ask for no second one")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if t.sls = flags.Arg(0); t.sls == "" {
		return errors.New("usage: contract SLS [DRIFT COMMAND]")
	}
	if err := t.run(strings.Join(flags.Args()[1:], " ")); err != nil || len(t.breaches) == 0 {
		return err
	}
	// What Salt gets wrong must not become what is expected of pinch.
	if os.Getenv(isSaltVariable) != "" {
		printBlock(os.Stderr, "Salt breaks the contract: ", strings.Join(t.breaches, "\n"))
		return nil
	}
	printBlock(out, "contract broken: ", strings.Join(t.breaches, "\n"))
	return exitCode(1)
}

func (t *trial) run(drift string) error {
	predicted, actual, err := t.converge("first run")
	if err != nil {
		return err
	}
	if !t.muteDryRun {
		t.show("dry run", predicted)
	}
	if t.show("first run", actual); t.restless {
		return nil
	}
	second, err := t.rest("second run")
	if err != nil {
		return err
	}
	if t.show("second run", second); drift == "" {
		return nil
	}
	if output, err := exec.Command("/bin/sh", "-ec", drift).CombinedOutput(); err != nil {
		return fmt.Errorf("the drift command failed: %w\n%s", err, output)
	}
	if _, actual, err = t.converge("run after drift"); err != nil {
		return err
	}
	actual.states = slices.DeleteFunc(actual.states, func(r *stateResult) bool { return !r.changed() && !r.failed() })
	t.show("changed after drift", actual)
	_, err = t.rest("run after the repair")
	return err
}

func (t *trial) show(title string, run *stateRun) {
	fmt.Fprintf(t.out, "== %s\n", title)
	t.print(t.out, run)
}

func (t *trial) breach(format string, args ...any) {
	t.breaches = append(t.breaches, fmt.Sprintf(format, args...))
}

// converge makes a dry run and a real one, which must change what was predicted.
func (t *trial) converge(title string) (predicted, actual *stateRun, err error) {
	if predicted, err = t.applyInVain("dry run before the "+title, "test=True"); err != nil {
		return nil, nil, err
	}
	if actual, err = t.apply(title); err != nil {
		return nil, nil, err
	}
	expected, changed := predicted.changed(), actual.changed()
	if t.silent {
		changed = slices.Compact(slices.Sorted(slices.Values(append(changed, expected...))))
	}
	if len(changed) == 0 {
		t.breach("the %s changed nothing", title)
	}
	if !slices.Equal(expected, changed) {
		t.breach("the %s changed %v, but the dry run predicted %v", title, changed, expected)
	}
	return predicted, actual, nil
}

// rest makes a run that must find nothing to do.
func (t *trial) rest(title string) (*stateRun, error) {
	if t.silent {
		if run, err := t.applyInVain("dry run before the "+title, "test=True"); err == nil && len(run.changed()) > 0 {
			t.breach("%v would still change before the %s", run.changed(), title)
		}
	}
	run, err := t.applyInVain(title)
	if err == nil && len(run.changed()) > 0 {
		t.breach("the %s changed %v", title, run.changed())
	}
	return run, err
}

func (t *trial) apply(title string, args ...string) (*stateRun, error) {
	run, err := applyStates(append([]string{t.sls}, args...)...)
	if err == nil && run.code != 0 {
		t.breach("the %s exited with %d", title, run.code)
	}
	return run, err
}

// applyInVain makes a run that must leave the disk as it is.
func (t *trial) applyInVain(title string, args ...string) (*stateRun, error) {
	before := takeSnapshot()
	run, err := t.apply(title, args...)
	if touched := before.differences(takeSnapshot()); len(touched) > 0 {
		t.breach("the %s touched %v", title, touched)
	}
	return run, err
}

func (run *stateRun) changed() []string {
	var keys []string
	for _, r := range run.states {
		if r.changed() {
			keys = append(keys, r.key)
		}
	}
	slices.Sort(keys)
	return keys
}
