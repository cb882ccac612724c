// Package accounts reads and changes users, groups and passwords.
package accounts

import (
	"strconv"

	"pinch/internal/system"
	"pinch/internal/system/nss"
)

// The entries of the two databases.
type (
	User  = nss.User
	Group = nss.Group
)

// UnknownID stands, in a dry run, for an ID that the system has yet to choose.
const UnknownID = -1

// UserByName returns a user, or nil if there is none.
func UserByName(h *system.Host, name string) (*User, error) {
	return lookup(h, name, func() (*User, error) { return nss.Users(h).ByName(h, name) })
}

// UserByID returns a user, or nil if there is none.
func UserByID(h *system.Host, id int) (*User, error) {
	return lookup(h, idKey(id), func() (*User, error) { return nss.Users(h).ByID(h, id) })
}

// GroupByName returns a group, or nil if there is none.
func GroupByName(h *system.Host, name string) (*Group, error) {
	return lookup(h, name, func() (*Group, error) { return nss.Groups(h).ByName(h, name) })
}

// GroupByID returns a group, or nil if there is none.
func GroupByID(h *system.Host, id int) (*Group, error) {
	return lookup(h, idKey(id), func() (*Group, error) { return nss.Groups(h).ByID(h, id) })
}

func lookup[T any](h *system.Host, key string, actual func() (*T, error)) (*T, error) {
	if entry, ok := system.Expected[*T](h.Forecast, key); ok {
		return entry, nil
	}
	return actual()
}

// idKey is an ID's name in a forecast. No account's name has a colon.
func idKey(id int) string { return ":" + strconv.Itoa(id) }

// ExpectUser records that a dry run would turn before into after. Either may be nil.
func ExpectUser(f *system.Forecast, before, after *User) {
	expect(f, before, after, func(u *User) (string, int) { return u.Name, u.UID })
}

// ExpectGroup records that a dry run would turn before into after. Either may be nil.
func ExpectGroup(f *system.Forecast, before, after *Group) {
	expect(f, before, after, func(g *Group) (string, int) { return g.Name, g.GID })
	if after != nil {
		rememberGroup(f, after.Name)
	}
}

func expect[T any](f *system.Forecast, before, after *T, identify func(*T) (name string, id int)) {
	record := func(of, entry *T) {
		if of == nil {
			return
		}
		name, id := identify(of)
		system.Expect(f, name, entry)
		if id != UnknownID {
			system.Expect(f, idKey(id), entry)
		}
	}
	record(before, nil)
	record(after, after)
}
