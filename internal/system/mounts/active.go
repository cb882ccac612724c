package mounts

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/system/program"
)

// Active returns what is mounted. A later entry hides an earlier one at the same point.
func Active() ([]Entry, error) {
	data, err := os.ReadFile("/proc/self/mounts")
	return parseAll(strings.Split(string(data), "\n")), err
}

func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path) // What does not exist keeps its name.
	return cmp.Or(resolved, filepath.Clean(path))
}

// At returns what is mounted at a point, or nil.
func At(h *system.Host, point string) (*Entry, error) {
	point = realPath(point)
	if e, ok := system.Expected[*Entry](h.Forecast, point); ok {
		return e, nil
	}
	entries, err := Active()
	for _, e := range slices.Backward(entries) {
		if e.Point == point {
			return &e, nil
		}
	}
	return nil, err
}

// Holding returns the mount on which a path lies.
func Holding(h *system.Host, path string) (*Entry, error) {
	for path = realPath(path); ; path = filepath.Dir(path) {
		if e, err := At(h, path); e != nil || err != nil {
			return e, err
		} else if path == filepath.Dir(path) {
			return nil, system.Missing("nothing is mounted at %s", path)
		}
	}
}

// Expect records what a dry run would leave at a point, or nil. A mount may bring any file.
func Expect(f *system.Forecast, point string, e *Entry) {
	f.ExpectAnything()
	system.Expect(f, realPath(point), e)
}

// IsBind reports whether it shows a folder at a second place.
func (e Entry) IsBind() bool {
	return slices.Contains(e.Options, "bind") || slices.Contains(e.Options, "rbind")
}

// devicePath resolves links, and tags such as UUID=.
func devicePath(h *system.Host, device string) (string, error) {
	if tag, _, ok := strings.Cut(device, "="); ok && slices.Contains([]string{"UUID", "LABEL", "PARTUUID", "PARTLABEL"}, tag) {
		found, err := process.Output(process.Query(h, process.Command{Argv: []string{"findfs", device}}))
		return realPath(strings.TrimSpace(found)), system.Unforeseen(err)
	}
	if filepath.IsAbs(device) {
		return realPath(device), nil
	}
	return strings.TrimRight(device, "/"), nil
}

// Tagged spells a device by a tag such as "uuid", or with "" or "device" as it is.
func Tagged(h *system.Host, device, tag string) (string, error) {
	if tag = strings.ToUpper(tag); tag == "" || tag == "DEVICE" {
		return device, nil
	}
	path, err := devicePath(h, device)
	if err != nil {
		return "", err
	}
	found, err := program.New("blkid", "util-linux").Query(h, "--output=value", "--match-tag="+tag, "--", path)
	if text := strings.TrimSpace(found.Stdout); text != "" || err != nil {
		return tag + "=" + text, err
	}
	return "", system.Missing("the device %s has no %s", device, tag)
}

// SameDevice reports whether the active mount is of e's device.
func (e Entry) SameDevice(h *system.Host, active Entry) (bool, error) {
	if e.Device == active.Device {
		return true, nil
	}
	if e.IsBind() {
		from, err := os.Stat(e.Device)
		to, _ := os.Stat(e.Point)
		return err == nil && os.SameFile(from, to), err
	}
	wanted, err := devicePath(h, e.Device)
	actual, _ := devicePath(h, active.Device) // The kernel's list has no tags.
	backing, _ := os.ReadFile("/sys/block/" + filepath.Base(actual) + "/loop/backing_file")
	return wanted == actual || wanted == strings.TrimSpace(string(backing)), err
}

// Unmet returns the options of e that the active mount lacks, but for those
// that the kernel never shows, and the options or keys in hidden.
func (e Entry) Unmet(active Entry, hidden []string) (unmet []string) {
	hidden = append(strings.Fields(`_netdev actimeo async atime auto bg bind comment credentials defaults delay_connect dev direct-io-mode
		diratime exec fg group intr iversion loop noauto nobootwait nofail nointr nonempty nouser owner pass password port rbind
		reconnect retry secretfile soft suid transform_symlinks user users backup-volfile-servers`), hidden...)
	shown := make([]string, len(active.Options))
	for i, option := range active.Options {
		shown[i] = canonical(option)
	}
	for _, option := range e.Options {
		key, text, _ := strings.Cut(option, "=")
		// The kernel leaves out an owner that is the default, and shows a share of memory or a name as a number.
		_, notNumber := strconv.Atoi(text)
		converted := strings.HasSuffix(text, "%") || (key == "uid" || key == "gid") && (text == "0" || notNumber != nil) || option == "mode=1777"
		invisible := slices.Contains(hidden, key) || slices.Contains(hidden, option) || strings.HasPrefix(key, "x-")
		if !converted && !invisible && !slices.Contains(shown, canonical(option)) {
			unmet = append(unmet, option)
		}
	}
	slices.Sort(unmet)
	return unmet
}

// canonical gives size=1m and size=1024k one form, and likewise mode=0755 and mode=755.
func canonical(option string) string {
	key, text, _ := strings.Cut(strings.ToLower(option), "=")
	digits := strings.TrimRight(text, "kmgt")
	n, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return option
	}
	if unit := text[len(digits):]; unit != "" {
		n <<= 10 * (strings.Index("kmgt", unit) + 1)
	}
	return key + "=" + strconv.FormatUint(n, 10)
}

func run(w system.Writer, user string, argv ...string) error {
	return process.Do(w, process.Command{Argv: argv, User: user})
}

// Mount mounts an entry, as a user unless that is "".
func Mount(w system.Writer, user string, e Entry) error {
	return run(w, user, "mount", "-o", strings.Join(e.Options, ","), "-t", e.Type, "--", e.Device, e.Point)
}

// Remount gives a mount the options of an entry.
func Remount(w system.Writer, user string, e Entry) error {
	e.Options = append([]string{"remount"}, e.Options...)
	return Mount(w, user, e)
}

// Unmount frees a mount point, with lazy even while it is in use.
func Unmount(w system.Writer, user, point string, lazy bool) error {
	return run(w, user, slices.Concat([]string{"umount"}, program.When(lazy, "--lazy"), []string{"--", point})...)
}
