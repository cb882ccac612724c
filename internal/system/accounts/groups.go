package accounts

import (
	"slices"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/nss"
	"pinch/internal/value"
)

// AllGroups lists the groups.
func AllGroups(h *system.Host) ([]*Group, error) { return nss.Groups(h).All(h) }

// FindGroup returns the group with that name, or else with that ID, or nil.
func FindGroup(h *system.Host, nameOrID string) (*Group, error) {
	group, err := GroupByName(h, nameOrID)
	if id, notNumber := strconv.Atoi(nameOrID); group == nil && err == nil && notNumber == nil {
		return GroupByID(h, id)
	}
	return group, err
}

// GroupIsThere reports whether a group exists now, whatever a dry run foresees.
func GroupIsThere(h *system.Host, name string) bool {
	group, _ := nss.Groups(h).ByName(h, name) // What cannot be read is not there.
	return group != nil
}

// foreseenGroups names every group of which a forecast knows.
type foreseenGroups []string

func rememberGroup(f *system.Forecast, name string) {
	names, _ := system.Expected[foreseenGroups](f, "")
	system.Expect(f, "", append(slices.Clip(names), name))
}

// GroupsOf returns the sorted names of a user's groups, the primary one among them.
func GroupsOf(h *system.Host, u *User) ([]string, error) {
	local, err := nss.Groups(h).Local()
	if err != nil {
		return nil, err
	}
	ids, err := nss.GroupIDs(h, u)
	if err != nil {
		return nil, err
	}
	candidates, _ := system.Expected[foreseenGroups](h.Forecast, "")
	candidates = slices.Clone(candidates)
	for _, group := range local {
		if slices.Contains(group.Members, u.Name) {
			candidates = append(candidates, group.Name)
		}
	}
	names := slices.DeleteFunc(candidates, func(name string) bool {
		group, _ := GroupByName(h, name) // The file was read a moment ago.
		return group == nil || !slices.Contains(group.Members, u.Name)
	})
	for _, id := range ids {
		if id != u.GID && slices.ContainsFunc(local, func(g *Group) bool { return g.GID == id }) {
			continue
		}
		group, err := GroupByID(h, id)
		if err != nil {
			return nil, err
		}
		if group != nil {
			names = append(names, group.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// ExpectMember records that a dry run would have a user join or leave a group.
func ExpectMember(f *system.Forecast, group *Group, user string, member bool) {
	after := *group
	after.Members = slices.DeleteFunc(slices.Clone(group.Members), func(name string) bool { return name == user })
	if member {
		after.Members = append(after.Members, user)
	}
	ExpectGroup(f, group, &after)
}

// GroupInfo describes a group as group.info does. For nil it is empty.
func GroupInfo(g *Group) *value.Dict {
	if g == nil {
		return value.NewDict()
	}
	return value.NewDict().Set("name", value.String(g.Name)).Set("passwd", value.String(g.Password)).
		Set("gid", value.Int(g.GID)).Set("members", value.StringList(g.Members...))
}

// AddGroup creates a group. An empty gid is the next free one.
func AddGroup(w system.Writer, name, gid string, isSystem, nonUnique, local bool) error {
	c := tool("groupadd", local)
	c.option("--gid", gid)
	c.flag("--non-unique", nonUnique && gid != "" && !local)
	c.flag("-r", isSystem)
	return c.run(w, name)
}

// DeleteGroup removes a group.
func DeleteGroup(w system.Writer, name string, local bool) error {
	return new(tool("groupdel", local)).run(w, name)
}

// SetGroupID changes a group's ID.
func SetGroupID(w system.Writer, name string, gid int, nonUnique bool) error {
	c := command{"groupmod", "--gid", strconv.Itoa(gid)}
	c.flag("--non-unique", nonUnique)
	return c.run(w, name)
}

// SetMembers replaces a group's members.
func SetMembers(w system.Writer, name string, members []string) error {
	return new(command{"gpasswd", "--members=" + strings.Join(members, ",")}).run(w, name)
}

// SetMember has a user join or leave a group.
func SetMember(w system.Writer, name, user string, member bool) error {
	if member {
		return new(command{"gpasswd", "--add=" + user}).run(w, name)
	}
	return new(command{"gpasswd", "--delete=" + user}).run(w, name)
}
