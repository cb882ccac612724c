// Package blockdev holds the state that puts a file system on a device.
package blockdev

import (
	"cmp"
	"regexp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Functions returns the blockdev state.
func Functions() []*state.Function {
	return []*state.Function{state.Declare("blockdev.formatted", "Puts a file system on a device.", formatted)}
}

type args struct {
	Name      string           `arg:"name" doc:"The device."`
	Type      string           `arg:"fs_type='ext4'" doc:"The kind of file system."`
	Force     bool             `arg:"force=False" doc:"Destroy another file system or a partition table."`
	InodeSize string           `arg:"inode_size=None" doc:"Bytes for each inode on ext, and the size of one on XFS."`
	_         call.Unsupported `arg:"lazy_itable_init=None"`
	_         call.Unsupported `arg:"fat=None"`
}

// content names the file system or the partition table on a device, and is "" for a blank one.
func content(h *system.Host, device string) (string, error) {
	const blank = 2
	result, err := program.New("blkid", "util-linux").Query(h, "--probe", "--output=export", "--", device)
	if err != nil || result.Code == blank && result.Stderr == "" {
		return "", err
	}
	found := map[string]string{}
	for _, pair := range regexp.MustCompile(`(?m)^(\w+)=(.*)`).FindAllStringSubmatch(result.Stdout, -1) {
		found[pair[1]] = pair[2]
	}
	return cmp.Or(found["TYPE"], found["PTTYPE"]), result.Failure()
}

func formatted(c *state.Context, a *args) (state.Result, error) {
	if !files.Exists(c.Host, a.Name) {
		return state.Result{}, system.Missing("%s does not exist", a.Name)
	}
	have, err := content(c.Host, a.Name)
	if err != nil || have == a.Type {
		return state.Done("%s already formatted with %s", a.Name, a.Type), err
	}
	if have != "" && !a.Force {
		return state.Fail("%s holds %s. Only with 'force: True' is that destroyed.", a.Name, have), nil
	}
	debianPackage, force, inodes := a.Type+"-progs", "-f", ""
	switch {
	case strings.HasPrefix(a.Type, "ext"):
		debianPackage, force, inodes = "e2fsprogs", "-F", a.InodeSize
	case a.Type == "xfs":
		debianPackage, inodes = "xfsprogs", "size="+a.InodeSize
	case a.Type == "vfat":
		debianPackage, force = "dosfstools", "-I"
	}
	mkfs := program.New("mkfs."+a.Type, debianPackage, program.Options{}.Switch(force, a.Force).Switch("-i"+inodes, inodes != "" && a.InodeSize != "")...)
	if err := mkfs.Check(); err != nil {
		return state.Result{}, err
	}
	return c.Act(mkfs.ActionOn(a.Name), state.Done("Changes to %s will be applied ", a.Name), // Salt gives the new type as the old one too.
		state.Done("%s has been formatted with %s", a.Name, a.Type).With(state.OldNew(value.String(a.Type), value.String(a.Type))))
}
