package mount

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/mountcache"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/mounts"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type mountedArgs struct {
	pointArgs
	Device      string   `arg:"device" doc:"What to mount."`
	Type        string   `arg:"fstype" doc:"The type of file system."`
	MakePoint   bool     `arg:"mkmnt=False" doc:"Create the mount point."`
	Options     []string `arg:"opts='defaults'" doc:"The options: a list, or a text with commas."`
	Dump        string   `arg:"dump=0" doc:"The fifth field of fstab."`
	Pass        string   `arg:"pass_num=0" doc:"The sixth field of fstab."`
	Persist     bool     `arg:"persist=True" doc:"List it in fstab."`
	Mount       bool     `arg:"mount=True" doc:"Mount it now."`
	MatchOn     []string `arg:"match_on='auto'" doc:"The fields by which to find its entry in fstab."`
	DeviceNames []string `arg:"device_name_regex=None" doc:"Patterns for other names that the mounted device may have."`
	Invisible   []string `arg:"extra_mount_invisible_options=None" doc:"Options that the kernel does not show."`
	Keys        []string `arg:"extra_mount_invisible_keys=None" doc:"Keys of options that the kernel does not show."`
	Hidden      []string `arg:"hidden_opts=None" doc:"More options that the kernel does not show."`

	IgnoredKeys *value.Dict  `arg:"extra_mount_ignore_fs_keys=None" doc:"For each type of file system, keys of options not to compare."`
	Translated  *value.Dict  `arg:"extra_mount_translate_options=None" doc:"For an option, how the kernel shows it."`
	_           call.Ignored `arg:"bind_mount_copy_active_opts=True"`
	_           call.Order   `arg:"name device fstype mkmnt opts dump pass_num config persist mount user match_on device_name_regex extra_mount_invisible_options extra_mount_invisible_keys extra_mount_ignore_fs_keys extra_mount_translate_options"`
}

func (a *mountedArgs) entry() mounts.Entry {
	point := a.Name
	if point != "/" {
		point = strings.TrimRight(point, "/")
	}
	return mounts.Entry{Device: a.Device, Point: point, Type: a.Type, Options: splitOptions(a.Options), Dump: a.Dump, Pass: a.Pass}
}

func mounted(c *state.Context, a *mountedArgs) (state.Result, error) {
	if a.Name == "" || a.Device == "" || a.Type == "" {
		return state.Result{}, errors.New("name, device and fstype must not be empty")
	}
	active, err := mounts.At(c.Host, a.Name)
	var result state.Result
	switch {
	case err != nil:
	case !a.Mount:
		result, err = a.prepare(c)
	case active == nil:
		result, err = a.mount(c)
	default:
		result, err = a.correct(c, *active)
	}
	if err != nil || !a.Persist {
		return result, err
	}
	step, err := persist(c, a.Config, a.entry(), a.MatchOn, "Entry already exists in the fstab.")
	return then(result, step, err)
}

func (a *mountedArgs) prepare(c *state.Context) (state.Result, error) {
	switch {
	case files.Exists(c.Host, a.Name):
		return c.Unchanged("%s not mounted", "%s would not be mounted", a.Name), nil
	case !a.MakePoint:
		return state.Done("%s not present and not mounted", a.Name), nil
	}
	return c.Change(state.Change{
		Comment: a.Name + " would be created, but not mounted",
		Expect:  func(f *system.Forecast) { files.ExpectDirs(f, a.Name, files.Attrs{}) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done("%s was created, not mounted", a.Name), files.MakeDirs(w, a.Name, files.Attrs{})
		},
	})
}

func (a *mountedArgs) change(c *state.Context, pending string, done state.Result, apply func(system.Writer) error) (state.Result, error) {
	return c.Change(state.Change{
		Comment: pending,
		Expect:  func(f *system.Forecast) { mounts.Expect(f, a.Name, new(a.entry())) },
		Apply: func(w system.Writer) (state.Result, error) {
			if err := apply(w); err != nil {
				return done, err
			}
			e := a.entry()
			remember(w, c, e.Point, mountcache.Entry(e.Device, e.Type, a.MakePoint, value.StringList(e.Options...)))
			return done, nil
		},
	})
}

// remember only warns if it fails, since the mount itself has succeeded.
func remember(w system.Writer, c *state.Context, point string, entry *value.Dict) {
	if err := mountcache.Write(w, c.Config, filepath.Clean(point), entry); err != nil {
		c.Log.Warnf("Cannot note the options of %s: %v", point, err)
	}
}

// dropped returns the options of the last mount that the state no longer has.
func (a *mountedArgs) dropped(c *state.Context) []string {
	last, err := mountcache.Read(c.Config, filepath.Clean(a.Name))
	if err != nil {
		c.Log.Warnf("Cannot read the earlier options of %s: %v", a.Name, err)
	}
	wanted := a.entry().Options
	return slices.DeleteFunc(splitOptions(value.Strings(last.Get("opts"))), func(option string) bool {
		return option == "defaults" || slices.Contains(wanted, option)
	})
}

func (a *mountedArgs) mount(c *state.Context) (state.Result, error) {
	exists, pending := files.Exists(c.Host, a.Name), " would be mounted"
	if !exists && !a.MakePoint {
		return state.Result{}, system.Missing("Mount directory is not present")
	} else if !exists {
		pending = " would be created and mounted"
	}
	done := state.Done("Target was successfully mounted").With(value.NewDict().Set("mount", value.True))
	return a.change(c, a.Name+pending, done, func(w system.Writer) error {
		if !exists {
			if err := files.MakeDirs(w, a.Name, files.Attrs{}); err != nil {
				return err
			}
		}
		return mounts.Mount(w, a.User, a.entry())
	})
}

func (a *mountedArgs) sameDevice(h *system.Host, active mounts.Entry) (bool, error) {
	for _, pattern := range a.DeviceNames {
		if found, err := textedit.Search("^(?:"+pattern+")", 0, active.Device); found || err != nil {
			return found, err
		}
	}
	return a.entry().SameDevice(h, active)
}

func (a *mountedArgs) unmet(active mounts.Entry) []string {
	if strings.HasPrefix(active.Type, "fuse") { // Their options belong to a program, and the kernel shows few.
		return nil
	}
	e := a.entry()
	for i, option := range e.Options {
		if shown := a.Translated.Text(option); shown != "" {
			e.Options[i] = shown
		}
	}
	return e.Unmet(active, slices.Concat(a.Invisible, a.Keys, a.Hidden, value.Strings(a.IgnoredKeys.Get(a.Type))))
}

func (a *mountedArgs) correct(c *state.Context, active mounts.Entry) (state.Result, error) {
	same, err := a.sameDevice(c.Host, active)
	unmet, result := strings.Join(a.unmet(active), ","), state.Done("Target was already mounted")
	if unmet == "" {
		unmet = strings.Join(a.dropped(c), ",")
	}
	if err != nil || same && unmet == "" {
		return result, err
	}
	anew := func(w system.Writer) error {
		if err := mounts.Unmount(w, a.User, a.Name, false); err != nil {
			return err
		}
		return mounts.Mount(w, a.User, a.entry())
	}
	because := func(format string, args ...any) *value.Dict {
		return value.NewDict().Set("umount", value.String(fmt.Sprintf(format, args...)))
	}
	pending := "Remount would be forced because options (" + unmet + ") changed"
	switch {
	case !same:
		changes := because("Forced unmount because devices don't match. Wanted: %s, current: %s", a.Device, active.Device).Set("mount", value.True)
		pending = "An umount would have been forced because devices do not match.  Watched: " + a.Device
		return a.change(c, pending, state.Done("Target was successfully mounted").With(changes), anew)
	case strings.HasPrefix(a.Type, "nfs") || strings.HasPrefix(active.Type, "fuse"): // These cannot change their options in place.
		return a.change(c, pending, result.With(because("Forced unmount and mount because options (%s) changed", unmet)), anew)
	}
	return a.change(c, pending, result.With(because("Forced remount because options (%s) changed", unmet)), a.remount)
}

func (a *mountedArgs) remount(w system.Writer) error { return mounts.Remount(w, a.User, a.entry()) }

func watchMounted(c *state.Context, a *mountedArgs) (state.Result, error) {
	return a.change(c, a.Name+" would be remounted", state.Done("%s remounted", a.Name), a.remount)
}
