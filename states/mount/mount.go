// Package mount holds the states for mounts, swap areas and fstab.
package mount

import (
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/mounts"
	"pinch/internal/value"
)

// Functions returns the mount states.
func Functions() []*state.Function {
	return []*state.Function{
		state.DeclareWatched("mount.mounted", "Mounts a file system, and lists it in fstab. A watch remounts it.", mounted, watchMounted),
		state.Declare("mount.unmounted", "Frees a mount point.", unmounted),
		state.Declare("mount.fstab_present", "Lists a file system in fstab.", fstabPresent),
		state.Declare("mount.fstab_absent", "Takes an entry out of fstab.", fstabAbsent),
		state.Declare("mount.swap", "Activates a swap area, and lists it in fstab.", swap),
	}
}

type (
	configArgs struct {
		Config string `arg:"config='/etc/fstab'" doc:"The fstab file."`
	}
	pointArgs struct {
		Name string `arg:"name" doc:"The mount point."`
		User string `arg:"user=None" doc:"Who runs mount and umount."`
		configArgs
	}
	unmountedArgs struct {
		pointArgs
		Device  string     `arg:"device=None" doc:"Remove only this device's entry from fstab."`
		Persist bool       `arg:"persist=False" doc:"Take it out of fstab."`
		_       call.Order `arg:"name device config persist"`
	}
	swapArgs struct {
		Name    string `arg:"name" doc:"The device or file."`
		Persist bool   `arg:"persist=True" doc:"List it in fstab."`
		configArgs
	}
)

func splitOptions(options []string) []string {
	if len(options) == 0 {
		return []string{"defaults"}
	}
	return strings.Split(strings.Join(options, ","), ",")
}

// then joins the outcomes of two steps as sentences.
func then(first, second state.Result, err error) (state.Result, error) {
	first.Add(second, err)
	first.Comment = strings.Replace(first.Comment, "\n", ". ", 1)
	return first, nil
}

func persisted(how string) *value.Dict { return value.NewDict().Set("persist", value.String(how)) }

func persist(c *state.Context, config string, e mounts.Entry, matchOn []string, unchanged string) (state.Result, error) {
	f, err := mounts.OpenFstab(c.Host, config)
	if err != nil {
		return state.Result{}, err
	}
	replaced, err := f.Set(e, matchOn...)
	if err != nil || !f.Changed() {
		return state.Result{Comment: unchanged}, err
	}
	if replaced {
		return c.Carry(f, state.Done("The entry in the fstab would be updated."), state.Done("Updated the entry in the fstab.").With(persisted("update")))
	}
	return c.Carry(f, state.Done("A new entry would be added to the fstab."), state.Done("Added new entry to the fstab.").With(persisted("new")))
}

func unmounted(c *state.Context, a *unmountedArgs) (state.Result, error) {
	result := state.Done("Target was already unmounted")
	active, err := mounts.At(c.Host, a.Name)
	if active != nil {
		result, err = c.Change(state.Change{
			Comment: "Mount point " + a.Name + " is mounted but should not be",
			Expect:  func(f *system.Forecast) { mounts.Expect(f, a.Name, nil) },
			Apply: func(w system.Writer) (state.Result, error) {
				err := mounts.Unmount(w, a.User, a.Name, false)
				if err == nil {
					remember(w, c, a.Name, nil)
				}
				return state.Done("Target was successfully unmounted").With(value.NewDict().Set("umount", value.True)), err
			},
		})
	}
	if err != nil || !a.Persist {
		return result, err
	}
	f, err := mounts.OpenFstab(c.Host, a.Config)
	if err != nil || !f.Remove(a.Name, a.Device) {
		return then(result, state.Done("fstab entry not found"), err)
	}
	step, err := c.Carry(f, state.Done("It would be removed from %s", a.Config), state.Done("Removed target from fstab").With(persisted("purged")))
	return then(result, step, err)
}

func swap(c *state.Context, a *swapArgs) (result state.Result, err error) {
	if result = state.Done("Swap %s already active", a.Name); mounts.Swap(c.Host, a.Name) == nil && !c.Host.Unbooted {
		result, err = c.Change(state.Change{Comment: "Swap " + a.Name + " is set to be activated", Expect: state.NothingNew, Apply: func(w system.Writer) (state.Result, error) {
			err := mounts.SwapOn(w, a.Name, nil)
			return state.Done("Swap %s activated", a.Name).With(mounts.Swap(w.Host(), a.Name)), err
		}})
	}
	if err != nil || !a.Persist {
		return result, err
	}
	entry := mounts.Entry{Device: a.Name, Point: "none", Type: "swap", Options: splitOptions(nil), Dump: "0", Pass: "0"}
	step, err := persist(c, a.Config, entry, nil, "")
	return then(result, step, err)
}
