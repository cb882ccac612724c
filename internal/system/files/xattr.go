package files

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	aclXattr = "system.posix_acl_access"
	// mostXattrBytes is the kernel's limit for one value, and for the list of names.
	mostXattrBytes = 64 << 10

	// An ACL is a header, and entries that start with a tag and the rights.
	aclHeader, aclEntry                  = 4, 8
	aclGroupTag, aclMaskTag, aclOtherTag = 0x04, 0x10, 0x20
)

// carryXattrs gives a copy those extended attributes of its original that this user may set.
// Capabilities, like setuid, go only with the owner.
func carryXattrs(original *place, to int, sameOwner bool) error {
	if err := passXattrs(original, to, sameOwner); !errors.Is(err, errCannotReplace) {
		return err
	}
	return nil
}

// passXattrs gives a new file the extended attributes of the one at p, among them its ACL and
// SELinux label. It sets all that it can, and returns errCannotReplace if some were refused.
func passXattrs(p *place, to int, capabilities bool) (refused error) {
	from, err := p.openSame(readOnly)
	if errors.Is(err, unix.EACCES) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unix.Close(from)
	names, buffer, err := listXattrs(from)
	if err != nil {
		return err
	}
	for _, name := range names {
		if name == "security.ima" || name == "security.evm" || name == "security.capability" && !capabilities {
			continue // These vouch for the old bytes.
		}
		n, err := unix.Fgetxattr(from, name, buffer)
		if err == nil {
			if name == aclXattr {
				closeACL(buffer[:n])
			}
			err = unix.Fsetxattr(to, name, buffer[:n], 0)
		}
		if err == nil || errors.Is(err, unix.ENOTSUP) || errors.Is(err, unix.ENODATA) {
			continue
		}
		if refused = markIf(fmt.Errorf("the extended attribute %s: %w", name, err), unix.EPERM, unix.EACCES, unix.EINVAL); !errors.Is(refused, errCannotReplace) {
			return refused
		}
	}
	return refused
}

// listXattrs also returns a buffer that any of the values fits in.
func listXattrs(fd int) (names []string, buffer []byte, err error) {
	if n, _ := unix.Flistxattr(fd, nil); n <= 0 {
		return nil, nil, nil
	}
	buffer = make([]byte, mostXattrBytes)
	n, err := unix.Flistxattr(fd, buffer)
	return strings.FieldsFunc(string(buffer[:max(n, 0)]), func(r rune) bool { return r == 0 }), buffer, err
}

func readXattrs(fd int) (map[string][]byte, error) {
	names, buffer, err := listXattrs(fd)
	xattrs := map[string][]byte{}
	for _, name := range names {
		if n, err := unix.Fgetxattr(fd, name, buffer); err == nil {
			xattrs[name] = slices.Clone(buffer[:n])
		}
	}
	return xattrs, err
}

// closeACL clears the entries that stand for the group and other bits of the
// mode. Setting an ACL sets those bits, and the file must stay private until
// it gets its own mode, which restores them.
func closeACL(acl []byte) {
	for i := aclHeader; i+aclEntry <= len(acl); i += aclEntry {
		if tag := binary.LittleEndian.Uint16(acl[i:]); tag == aclMaskTag || tag == aclOtherTag {
			binary.LittleEndian.PutUint16(acl[i+2:], 0)
		}
	}
}
