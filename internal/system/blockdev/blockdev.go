// Package blockdev reads what is on a device, and puts a file system on it.
package blockdev

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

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
	Type      string `arg:"fs_type='ext4'" doc:"The kind of file system."`
	Force     bool   `arg:"force=False" doc:"Destroy another file system or a partition table."`
	InodeSize string `arg:"inode_size=None" doc:"Bytes for each inode on ext, and the size of one on XFS."`
	Lazy      *int   `arg:"lazy_itable_init=None" doc:"On ext, 1 leaves the tables of inodes for the kernel to fill, and 0 fills them now."`
	Bits      string `arg:"fat=None" doc:"The bits of a FAT: 12, 16 or 32."`
}

// Over gives the action that formats a device which has that Content.
func (f Format) Over(device, content string) (system.Action, error) {
	if content != "" && !f.Force {
		return nil, fmt.Errorf("%s holds %s. Only with 'force: True' is that destroyed.", device, content)
	}
	debianPackage, force, options := f.Type+"-progs", "-f", program.Options{}
	switch {
	case strings.HasPrefix(f.Type, "ext"):
		debianPackage, force, options = "e2fsprogs", "-F", options.Switch("-i"+f.InodeSize, f.InodeSize != "")
		if f.Lazy != nil {
			options = append(options, fmt.Sprintf("-Elazy_itable_init=%d", *f.Lazy))
		}
	case f.Type == "xfs":
		debianPackage, options = "xfsprogs", options.Value("-isize", f.InodeSize)
	case strings.HasSuffix(f.Type, "fat") && f.Type != "exfat":
		debianPackage, force, options = "dosfstools", "-I", options.Switch("-F"+f.Bits, f.Bits != "")
	}
	mkfs := program.New("mkfs."+f.Type, debianPackage, options.Switch(force, f.Force)...)
	return mkfs.ActionOn(device), mkfs.Check()
}

// Wipe erases the signatures of all that is on a device.
func Wipe(device string) system.Action {
	return program.New("wipefs", "util-linux", "--all").ActionOn(device)
}

// Grow makes an ext file system fill its device.
func Grow(device string) system.Action { return program.New("resize2fs", "e2fsprogs").ActionOn(device) }
