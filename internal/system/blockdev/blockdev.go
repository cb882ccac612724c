// Package blockdev reads what is on a device, and puts a file system on it.
package blockdev

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

// Tags gives what blkid finds, such as TYPE and UUID, by device.
func Tags(h *system.Host, args ...string) (*value.Dict, error) {
	const nothingFound = 2
	result, err := program.New("blkid", "util-linux", "--output=export").Query(h, args...)
	devices, tags := value.NewDict(), value.NewDict()
	if err != nil || result.Code == nothingFound && result.Stderr == "" {
		return devices, err
	}
	for _, line := range program.Lines(regexp.MustCompile(`\\(.)`).ReplaceAllString(result.Stdout, "$1")) {
		if name, text, _ := strings.Cut(line, "="); name == "DEVNAME" {
			tags = value.NewDict()
			devices.Set(text, tags)
		} else {
			tags.Set(name, value.String(text))
		}
	}
	return devices, result.Failure()
}

// Content names the file system or the partition table on a device, and is "" for a blank one.
func Content(h *system.Host, device string) (string, error) {
	if !files.Exists(h, device) {
		return "", system.Missing("%s does not exist", device)
	}
	devices, err := Tags(h, "--probe", "--", device)
	_, found, _ := devices.Only()
	tags, _ := found.(*value.Dict)
	return cmp.Or(tags.Text("TYPE"), tags.Text("PTTYPE")), err
}

// Format holds the arguments that describe a new file system.
type Format struct {
	Type      string           `arg:"fs_type='ext4'" doc:"The kind of file system."`
	Force     bool             `arg:"force=False" doc:"Destroy another file system or a partition table."`
	InodeSize string           `arg:"inode_size=None" doc:"Bytes for each inode on ext, and the size of one on XFS."`
	_         call.Unsupported `arg:"lazy_itable_init=None"`
	_         call.Unsupported `arg:"fat=None"`
}

// Over gives the action that formats a device which has that Content.
func (f Format) Over(device, content string) (system.Action, error) {
	if content != "" && !f.Force {
		return nil, fmt.Errorf("%s holds %s. Only with 'force: True' is that destroyed.", device, content)
	}
	debianPackage, force, inodes := f.Type+"-progs", "-f", ""
	switch {
	case strings.HasPrefix(f.Type, "ext"):
		debianPackage, force, inodes = "e2fsprogs", "-F", f.InodeSize
	case f.Type == "xfs":
		debianPackage, inodes = "xfsprogs", "size="+f.InodeSize
	case f.Type == "vfat":
		debianPackage, force = "dosfstools", "-I"
	}
	mkfs := program.New("mkfs."+f.Type, debianPackage, program.Options{}.Switch(force, f.Force).Switch("-i"+inodes, inodes != "" && f.InodeSize != "")...)
	return mkfs.ActionOn(device), mkfs.Check()
}
