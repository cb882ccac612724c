package havsorm

import (
	"fmt"
	"strings"

	"pinch/internal/nixhost"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/nixos"
)

type systemArgs struct {
	Name   string       `arg:"name" doc:"The system's store path."`
	Action nixos.Action `arg:"action='switch'" doc:"switch, boot or test, as in nixos-rebuild."`
}

func activated(j *job, a *systemArgs) error {
	activation, err := nixos.To(j.c.Host, j.store, a.Name, a.Action)
	if err == nil {
		err = j.substitute(a.Name)
	}
	if err != nil || activation.Done(j.c.Host) {
		j.otherwise("The system is already %s", a.Name)
		return err
	}
	return j.activate(activation)
}

type rolledBackArgs struct {
	Name   string       `arg:"name" doc:"Not used."`
	Action nixos.Action `arg:"action='switch'" doc:"switch, boot or test, as in nixos-rebuild."`
}

func rolledBack(j *job, a *rolledBackArgs) error {
	activation, err := nixos.Back(j.c.Host, j.store, a.Action)
	if err != nil {
		return err
	}
	return j.activate(activation)
}

func (j *job) activate(a *nixos.Activation) error {
	summary := func(verb, output string) string {
		return strings.TrimSpace(fmt.Sprintf("%s %s (%s)\n%s", verb, a.New, a.Action, output))
	}
	return j.change(state.Change{
		Expect: a.Expect,
		Preview: func() (state.Result, error) {
			output, err := "It cannot say what it would restart until it is in the store", error(nil)
			if files.Exists(j.c.Host, a.New) {
				output, err = a.Preview(j.c.Host)
			}
			return state.Result{Status: state.Pending, Comment: summary("Would activate", output), Changes: a.Changes()}, err
		},
		Apply: func(w system.Writer) (state.Result, error) {
			if err := a.Check(w.Host()); err != nil {
				return state.Result{}, err
			}
			output, err := nixhost.Activate(j.c.Context, w, a)
			if err != nil {
				return state.Fail("The activation failed: %v", err).With(a.Changes()), nil
			}
			return state.Done("%s", summary("Activated", output)).With(a.Changes()), nil
		},
	})
}
