package files

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/system"
)

const labelXattr = "security.selinux"

// flagLetters are chattr's letters, each at the position of its bit.
const flagLetters = "sucSiadA--mEI-jtDT-eV--C-x--NPF"

// Flags returns a file's attributes in the letters of lsattr. A file that only
// a dry run's forecast holds has none.
func Flags(h *system.Host, path string) (string, error) {
	if _, fact := foresee(h.Forecast, path, true); fact != nil && fact.disk == "" {
		return "", nil
	}
	var letters []byte
	err := openedFor(unix.O_RDONLY, "read the attributes of", path, func(fd int) error {
		bits, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
		for _, letter := range []byte("suSDiadAcEjItTeCxFNPVm") {
			if bits&(1<<strings.IndexByte(flagLetters, letter)) != 0 {
				letters = append(letters, letter)
			}
		}
		return err
	})
	return string(letters), err
}

// ChangeFlags adds and removes attributes, in the letters of chattr.
func ChangeFlags(_ system.Writer, path, add, remove string) error {
	return openedFor(unix.O_RDONLY, "set the attributes of", path, func(fd int) error {
		bits, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
		if err != nil {
			return err
		}
		for i, letter := range add + remove {
			bit := strings.IndexRune(flagLetters, letter)
			if bit < 0 || letter == '-' {
				return fmt.Errorf("there is no attribute '%c'", letter)
			}
			if bits |= 1 << bit; i >= len(add) {
				bits &^= 1 << bit
			}
		}
		return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(bits))
	})
}

// FlagChange gives a file exactly some attributes.
type FlagChange struct{ Path, Old, New string }

// PlanFlags returns nil if want is nil, or the file has just those.
func PlanFlags(h *system.Host, path string, want *string) (*FlagChange, error) {
	if want == nil {
		return nil, nil
	}
	have, err := Flags(h, path)
	if err != nil || lacking(*want, have)+lacking(have, *want) == "" {
		return nil, err
	}
	return &FlagChange{path, have, *want}, nil
}

// Apply makes the change.
func (f *FlagChange) Apply(w system.Writer) error {
	return ChangeFlags(w, f.Path, lacking(f.New, f.Old), lacking(f.Old, f.New))
}

// lacking returns the letters that others does not have. The file system
// alone decides on "e", which says that a file uses extents.
func lacking(letters, others string) string {
	return strings.Map(func(letter rune) rune {
		if strings.ContainsRune(others+"e", letter) {
			return -1
		}
		return letter
	}, letters)
}

// SetGeneration sets the number that chattr calls a file's version.
func SetGeneration(_ system.Writer, path string, number int) error {
	const setVersion = 0x40087602 // FS_IOC_SETVERSION
	return openedFor(unix.O_RDONLY, "set the version of", path, func(fd int) error { return unix.IoctlSetPointerInt(fd, setVersion, number) })
}

// Label returns a file's SELinux context, or "" if it has none.
func Label(h *system.Host, path string) (string, error) {
	disk, _ := foresee(h.Forecast, path, true)
	buffer := make([]byte, unix.PathMax)
	n, err := unix.Getxattr(disk, labelXattr, buffer)
	if errors.Is(err, unix.ENODATA) || errors.Is(err, unix.ENOTSUP) || IsAbsent(err) {
		return "", nil
	}
	return strings.TrimRight(string(buffer[:max(n, 0)]), "\x00"), failed("read the SELinux context of", path, err)
}

// SetLabel sets a file's SELinux context.
func SetLabel(_ system.Writer, path, label string) error {
	return openedFor(unix.O_RDONLY, "set the SELinux context of", path, func(fd int) error {
		return unix.Fsetxattr(fd, labelXattr, append([]byte(label), 0), 0)
	})
}

func openedFor(access int, action, path string, use func(fd int) error) error {
	return at(action, path, true, func(p *place) error {
		if err := p.checkHardLink(); err != nil {
			return err
		}
		fd, err := p.openSame(readOnly | access)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		return use(fd)
	})
}
