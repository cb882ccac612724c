// Package owner turns the user and group that a tree names into a file's IDs, and back.
package owner

import (
	"fmt"
	"math"
	"os"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Owner is a user and a group, as they were written and as IDs.
type Owner struct {
	// User and Group are a name, a number, or nil if not managed.
	User, Group value.Value
	files.Attrs
}

// Resolve looks up a user and a group, each a name, an ID, or None. One that
// does not exist gives a system.MissingError, unless an earlier change of a dry
// run, such as a package, may bring it.
func Resolve(h *system.Host, user, group value.Value) (o Owner, err error) {
	var missing []string
	if named(user) {
		if o.UID, err = UID(h, user); err != nil {
			return o, err
		}
		if o.User = user; o.UID == nil {
			missing, o.UID = append(missing, "User "+value.Str(user)+" is not available "), new(accounts.UnknownID)
		}
	}
	if named(group) {
		if o.GID, err = GID(h, group); err != nil {
			return o, err
		}
		if o.Group = group; o.GID == nil {
			missing, o.GID = append(missing, "Group "+value.Str(group)+" is not available"), new(accounts.UnknownID)
		}
	}
	if missing != nil && !h.Forecast.Opaque() {
		return o, system.Missing("%s", strings.Join(missing, ""))
	}
	return o, nil
}

func named(v value.Value) bool { return value.Truth(v) || v == value.Int(0) }

// UID returns the ID of a user, or nil if there is no such name.
func UID(h *system.Host, user value.Value) (*int, error) {
	if n, ok := user.(value.Int); ok {
		return checkID(n)
	}
	entry, err := accounts.UserByName(h, value.Str(user))
	if entry == nil {
		return nil, err
	}
	return &entry.UID, nil
}

// GID returns the ID of a group, or nil if there is no such name.
func GID(h *system.Host, group value.Value) (*int, error) {
	if n, ok := group.(value.Int); ok {
		return checkID(n)
	}
	entry, err := accounts.GroupByName(h, value.Str(group))
	if entry == nil {
		return nil, err
	}
	return &entry.GID, nil
}

func checkID(n value.Int) (*int, error) {
	if n < 0 || n >= math.MaxUint32 {
		return nil, fmt.Errorf("%d is not a user or group ID", n)
	}
	return new(int(n)), nil
}

// UserName returns the name of a user, or the ID if it has none.
func UserName(h *system.Host, uid int) value.Value {
	if entry, _ := accounts.UserByID(h, uid); entry != nil {
		return value.String(entry.Name)
	}
	return value.Int(uid)
}

// GroupName returns the name of a group, or the ID if it has none.
func GroupName(h *system.Host, gid int) value.Value {
	if entry, _ := accounts.GroupByID(h, gid); entry != nil {
		return value.String(entry.Name)
	}
	return value.Int(gid)
}

// Of returns the owner of a file.
func Of(h *system.Host, info *files.Info) Owner {
	return Owner{UserName(h, info.UID), GroupName(h, info.GID), files.Attrs{UID: &info.UID, GID: &info.GID}}
}

// Describe adds to changes the user, group and mode of o that a file lacks.
func (o Owner) Describe(changes *value.Dict, info *files.Info) *value.Dict {
	return o.DescribeAttrs(changes, o.Unmet(info))
}

// DescribeAttrs is Describe, for a part of o.
func (o Owner) DescribeAttrs(changes *value.Dict, unmet files.Attrs) *value.Dict {
	if unmet.UID != nil {
		changes.Set("user", o.User)
	}
	if unmet.GID != nil {
		changes.Set("group", o.Group)
	}
	if unmet.Mode != nil {
		changes.Set("mode", value.String(unmet.Mode.String()))
	}
	return changes
}

// Moded returns o with a mode, which may be nil.
func (o Owner) Moded(mode *files.Mode) Owner {
	o.Mode = mode
	return o
}

// ExpandHome replaces a leading "~" or "~user" as a shell does.
func ExpandHome(h *system.Host, path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home, known := os.LookupEnv("HOME")
	if name != "" || !known {
		entry, _ := accounts.UserByName(h, name)
		if name == "" {
			entry, _ = accounts.UserByID(h, os.Geteuid())
		}
		if entry == nil {
			return path
		}
		home = entry.Home
	}
	if expanded := strings.TrimRight(home, "/") + path[1+len(name):]; expanded != "" {
		return expanded
	}
	return "/"
}
