package mount

import (
	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/mounts"
)

type (
	entryArgs struct {
		Device string `arg:"name" doc:"The device."`
		Point  string `arg:"fs_file" doc:"The mount point."`
		By     string `arg:"mount_by=None" doc:"Name the device by its uuid, label, partuuid or partlabel."`
		configArgs
	}
	listedArgs struct {
		entryArgs
		Type    string       `arg:"fs_vfstype" doc:"The kind of file system."`
		Options []string     `arg:"fs_mntops='defaults'" doc:"The options."`
		Dump    string       `arg:"fs_freq=0" doc:"The fifth field."`
		Pass    string       `arg:"fs_passno=0" doc:"The sixth field."`
		Mount   bool         `arg:"mount=True" doc:"Also mount a new entry."`
		MatchOn []string     `arg:"match_on='auto'" doc:"The fields by which an entry is the same one."`
		Keep    bool         `arg:"not_change=False" doc:"Leave an entry that is the same one as it is."`
		_       call.Order   `arg:"name fs_file fs_vfstype fs_mntops fs_freq fs_passno"`
		_       call.Ignored `arg:"fs_mount=True"`
	}
)

// sentence is a result in which how, if set, says what became of the entry.
func sentence(how, format string, args ...any) state.Result {
	result := state.Done(format, args...)
	if how != "" {
		result.Changes = persisted(how)
	}
	return result
}

// open reads fstab, and spells the device as mount_by says.
func (a *entryArgs) open(c *state.Context) (f mounts.Fstab, err error) {
	if a.Device, err = mounts.Tagged(c.Host, a.Device, a.By); err != nil {
		return f, err
	}
	return mounts.OpenFstab(c.Host, a.Config)
}

func fstabPresent(c *state.Context, a *listedArgs) (state.Result, error) {
	f, err := a.open(c)
	if err != nil {
		return state.Result{}, err
	}
	e := mounts.Entry{Device: a.Device, Point: a.Point, Type: a.Type, Options: splitOptions(a.Options), Dump: a.Dump, Pass: a.Pass}
	switch replaced, err := f.Set(e, a.MatchOn...); {
	case err != nil || !f.Changed() || replaced && a.Keep:
		return sentence("", "%s entry was already in %s.", a.Point, a.Config), err
	case replaced:
		return c.Carry(f, sentence("", "%s entry will be updated in %s.", a.Point, a.Config), sentence("change", "%s entry updated in %s.", a.Point, a.Config))
	}
	return c.Change(state.Change{Comment: a.Point + " entry will be written in " + a.Config + ".", Expect: f.Expect, Apply: func(w system.Writer) (state.Result, error) {
		// Mounting comes first, so that a failure leaves no entry that would stop the boot.
		if active, _ := mounts.At(w.Host(), a.Point); a.Mount && active == nil && a.Type != "swap" && !c.Host.Unbooted {
			if err := files.MakeDirs(w, a.Point, files.Attrs{}); err != nil {
				return state.Result{}, err
			}
			if err := mounts.Mount(w, "", e); err != nil {
				return state.Result{}, err
			}
		}
		return sentence("new", "%s entry added in %s.", a.Point, a.Config), f.Apply(w)
	}})
}

func fstabAbsent(c *state.Context, a *entryArgs) (state.Result, error) {
	f, err := a.open(c)
	if err != nil {
		return state.Result{}, err
	}
	if !f.Remove(a.Point, a.Device) {
		result := sentence("", "%s entry is already missing in %s.", a.Point, a.Config)
		if f.Remove(a.Point, "") { // The draft is never written.
			result.Warnings = []string{a.Config + " still lists " + a.Point + ", under another device than " + a.Device + "."}
		}
		return result, nil
	}
	return c.Carry(f, sentence("", "%s entry will be removed from %s.", a.Point, a.Config), sentence("removed", "%s entry removed from %s.", a.Point, a.Config))
}
