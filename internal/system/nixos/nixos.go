// Package nixos activates NixOS systems, as nixos-rebuild does.
package nixos

import (
	"errors"
	"fmt"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/nixstore"
	"pinch/internal/system/process"
	"pinch/internal/system/services"
	"pinch/internal/value"
)

// The links to the system of the next boot, the running one, and the one that booted.
const (
	ProfileLink = nixstore.StateDir + "/profiles/system"
	CurrentLink = "/run/current-system"
	BootedLink  = "/run/booted-system"
)

// unfinishedLink names a system whose activation has not succeeded. A failed one
// often leaves the other links as a good one would. It is also that system's root.
const unfinishedLink = nixstore.StateDir + "/gcroots/salt/.activating"

// Action is when a system takes effect.
type Action string

// Switch is now and from the next boot, Boot only the latter, and Test only the former.
const (
	Switch Action = "switch"
	Boot   Action = "boot"
	Test   Action = "test"
)

// Unpack reads an argument.
func (a *Action) Unpack(v value.Value) error {
	if *a = Action(value.Str(v)); *a != Switch && *a != Boot && *a != Test {
		return fmt.Errorf("must be switch, boot or test, not %s", value.Repr(v))
	}
	return nil
}

// Activation brings the host to a system.
type Activation struct {
	store   *nixstore.Store
	profile *nixstore.Profile
	Action  Action
	// Old and New are the systems. Generation is 0 for an action that leaves the profile alone.
	Old, New   string
	Generation int
	rollback   bool
}

func begin(h *system.Host, s *nixstore.Store, action Action) (a *Activation, err error) {
	if s.Root != "/" {
		return nil, fmt.Errorf("a system in the store under %s cannot be activated on this host", s.Root)
	}
	a = &Activation{store: s, Action: action}
	if a.profile, err = s.Profile(h, ProfileLink); err != nil {
		return nil, err
	}
	if a.Old = a.profile.Current.Path; action != Boot {
		a.Old, _ = files.Readlink(h, CurrentLink)
	}
	return a, nil
}

// To plans the activation of a system.
func To(h *system.Host, s *nixstore.Store, path string, action Action) (*Activation, error) {
	a, err := begin(h, s, action)
	if err != nil {
		return nil, err
	}
	switch a.New = path; {
	case action == Test:
	case a.profile.Current.Path == path:
		a.Generation = a.profile.Current.Number
	default:
		a.Generation = a.profile.Next(path).Number
	}
	return a, nil
}

// Back plans the activation of the generation before the current one. After a
// failed "test", which made no generation, it is the current one.
func Back(h *system.Host, s *nixstore.Store, action Action) (*Activation, error) {
	a, err := begin(h, s, action)
	if err != nil {
		return nil, err
	}
	previous := a.profile.Current
	if failed, _ := files.Readlink(h, unfinishedLink); failed == "" || failed == previous.Path || previous.Path == "" {
		previous, err = a.profile.Previous()
	}
	if a.New, a.rollback = previous.Path, true; action != Test {
		a.Generation = previous.Number
	}
	return a, err
}

func (a *Activation) movesProfile() bool {
	return a.Action != Test && a.Generation != a.profile.Current.Number
}

// Done reports whether there is nothing to do.
func (a *Activation) Done(h *system.Host) bool {
	return !a.rollback && a.Old == a.New && !a.movesProfile() && !files.IsLink(h, unfinishedLink)
}

// Changes describes the activation.
func (a *Activation) Changes() *value.Dict {
	changes := value.NewDict().Set("old", value.None).Set("new", value.String(a.New))
	if a.Old != "" {
		changes.Set("old", value.String(a.Old))
	}
	if a.Generation != 0 {
		changes.Set("generation", value.Int(a.Generation))
	}
	return changes
}

func (a *Activation) program() string { return a.New + "/bin/switch-to-configuration" }

// Check returns an error unless the path, which the store must have, is a system.
func (a *Activation) Check(h *system.Host) error {
	if !a.store.HasFile(h, a.program()) {
		return fmt.Errorf("%s is not a NixOS system: it has no bin/switch-to-configuration", a.New)
	}
	return nil
}

// Expect is the dry run's twin of Apply.
func (a *Activation) Expect(f *system.Forecast) {
	if a.movesProfile() {
		a.profile.Expect(f, nixstore.Generation{Number: a.Generation, Path: a.New})
	}
	if a.Action != Boot {
		files.ExpectSymlink(f, a.New, CurrentLink, files.Attrs{})
	}
	f.ExpectAnything()
}

// Preview returns what the system's own dry run says.
func (a *Activation) Preview(h *system.Host) (string, error) {
	if err := a.Check(h); err != nil || a.Action == Boot {
		return "", err
	}
	result, err := process.Query(h, a.command(h, "dry-activate"))
	return a.outcome("dry-activate", result, err)
}

// Apply sets the profile and activates the system, and returns what that printed.
// After a failure the profile stays, so that a rollback leads to the system before.
func (a *Activation) Apply(w system.Writer) (string, error) {
	err := a.store.SetRoot(w, unfinishedLink, a.New)
	switch {
	case err != nil || !a.movesProfile():
	case a.rollback:
		err = a.profile.Switch(w, nixstore.Generation{Number: a.Generation, Path: a.New})
	default:
		err = a.profile.Set(w, a.New)
		a.Generation = a.profile.Current.Number
	}
	if err != nil {
		return "", err
	}
	result, err := process.Run(w, a.command(w.Host(), string(a.Action)))
	output, err := a.outcome(string(a.Action), result, err)
	if err == nil {
		err = files.Remove(w, unfinishedLink)
	}
	return output, err
}

// command runs the activation as a unit, so it goes on although it restarts
// sshd or whatever else started pinch. The unit's name is nixos-rebuild's, so the two never overlap.
func (a *Activation) command(h *system.Host, verb string) process.Command {
	argv := []string{a.program(), verb}
	if files.IsDir(h, "/run/systemd/system") && !services.Offline() {
		argv = append(strings.Fields(`systemd-run --setenv=LOCALE_ARCHIVE --setenv=NIXOS_INSTALL_BOOTLOADER --collect --no-ask-password
			--pipe --quiet --service-type=exec --unit=nixos-rebuild-switch-to-configuration --wait --`), argv...)
	}
	return process.Command{Argv: argv, MergeStderr: true, KeepLocale: true}
}

func (a *Activation) outcome(verb string, result process.Result, err error) (string, error) {
	output := strings.TrimSpace(result.Stdout)
	if err == nil && result.Code != 0 {
		err = errors.New(strings.TrimSpace(fmt.Sprintf("%s %s exited with %d\n%s", a.program(), verb, result.Code, output)))
	}
	return output, err
}
