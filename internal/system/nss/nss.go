// Package nss looks up users and groups as the C library does, without linking
// it: first in /etc/passwd and /etc/group, then through getent, which knows
// LDAP and the other sources.
package nss

import (
	"slices"
	"strconv"
	"strings"

	"pinch/internal/system"
)

// User is an entry of the user database. Callers must not change one.
type User struct {
	Name, Password     string
	UID, GID           int
	Gecos, Home, Shell string
}

// Group is an entry of the group database. Callers must not change one.
type Group struct {
	Name, Password string
	GID            int
	Members        []string
}

// Users returns the user database.
func Users(h *system.Host) *Database[User] {
	return open(h, "passwd", parseUser)
}

// Groups returns the group database.
func Groups(h *system.Host) *Database[Group] {
	return open(h, "group", parseGroup)
}

// GroupIDs returns the IDs of all of a user's groups, the primary one first.
func GroupIDs(h *system.Host, user *User) ([]int, error) {
	groups, err := Groups(h).Local()
	if err != nil {
		return nil, err
	}
	ids := []int{user.GID}
	add := func(id int) {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for _, group := range groups {
		if slices.Contains(group.Members, user.Name) {
			add(group.GID)
		}
	}
	if !Groups(h).hasDirectory() {
		return ids, nil
	}
	answer, err := getent(h, "initgroups", user.Name)
	for word := range strings.FieldsSeq(strings.TrimPrefix(answer, user.Name)) {
		if id, ok := parseID(word); ok {
			add(id)
		}
	}
	return ids, err
}

func parseUser(fields []string) (user *User, id int) {
	if len(fields) < 4 {
		return nil, 0
	}
	uid, isUID := parseID(fields[2])
	gid, isGID := parseID(fields[3])
	if !isUID || !isGID {
		return nil, 0
	}
	fields = append(fields, "", "", "")
	return &User{fields[0], fields[1], uid, gid, fields[4], fields[5], fields[6]}, uid
}

func parseGroup(fields []string) (group *Group, id int) {
	if len(fields) < 3 {
		return nil, 0
	}
	gid, ok := parseID(fields[2])
	if !ok {
		return nil, 0
	}
	members := strings.FieldsFunc(append(fields, "")[3], func(r rune) bool { return r == ',' })
	return &Group{fields[0], fields[1], gid, members}, gid
}

func parseID(text string) (int, bool) {
	id, err := strconv.ParseUint(text, 10, 32)
	return int(id), err == nil
}
