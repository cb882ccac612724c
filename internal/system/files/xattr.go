package files

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	aclXattr = "system.posix_acl_access"
	// mostXattrBytes is the kernel's limit for one value, and for the list of names.
	mostXattrBytes = 64 << 10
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
	if n, _ := unix.Flistxattr(from, nil); n <= 0 {
		return nil
	}
	buffer := make([]byte, mostXattrBytes)
	n, err := unix.Flistxattr(from, buffer)
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(string(buffer[:n]), "\x00") {
		if name == "" || name == "security.ima" || name == "security.evm" || name == "security.capability" && !capabilities {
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

// closeACL clears the entries that stand for the group and other bits of the
// mode. Setting an ACL sets those bits, and the file must stay private until
// it gets its own mode, which restores them.
func closeACL(acl []byte) {
	const header, entry, maskTag, otherTag = 4, 8, 0x10, 0x20
	for i := header; i+entry <= len(acl); i += entry {
		if tag := binary.LittleEndian.Uint16(acl[i:]); tag == maskTag || tag == otherTag {
			binary.LittleEndian.PutUint16(acl[i+2:], 0)
		}
	}
}
