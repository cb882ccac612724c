package file

import (
	"os"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

func idOrEmpty(id *int, err error) (value.Value, error) {
	if id == nil {
		return value.String(""), err
	}
	return value.Int(*id), nil
}

func userToUID(c *minion.Context, a *struct {
	User value.Value `arg:"user" doc:"The user. None is the one who runs pinch."`
},
) (value.Value, error) {
	if value.IsNone(a.User) {
		return value.Int(os.Geteuid()), nil
	}
	return idOrEmpty(owner.UID(c.Host, a.User))
}

func groupToGID(c *minion.Context, a *struct {
	Group value.Value `arg:"group" doc:"The group."`
},
) (value.Value, error) {
	return idOrEmpty(owner.GID(c.Host, a.Group))
}

func uidToUser(c *minion.Context, a *struct {
	UID int `arg:"uid" doc:"The ID."`
},
) (value.Value, error) {
	return owner.UserName(c.Host, a.UID), nil
}

func gidToGroup(c *minion.Context, a *struct {
	GID value.Value `arg:"gid" doc:"The ID, or a name."`
},
) (value.Value, error) {
	var id int
	if a.GID != value.None && call.Unpack(&id, a.GID) == nil {
		return owner.GroupName(c.Host, id), nil
	}
	if known, err := owner.GID(c.Host, a.GID); known == nil {
		return value.String(""), err
	}
	return a.GID, nil
}
