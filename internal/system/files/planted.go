package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"pinch/internal/system"
)

// PlantedError refuses a link through which another user could redirect a change.
type PlantedError struct {
	Link string
	// User could have put the link there, and Owner owns what it leads to.
	User, Owner int
	Hard        bool
}

func (e *PlantedError) Error() string {
	kind := "symlink"
	if e.Hard {
		kind = "hard link"
	}
	return fmt.Sprintf("refusing to follow the %s %s: the user with ID %d controls it, but its target belongs to the user with ID %d",
		kind, e.Link, e.User, e.Owner)
}

func trusted(uid int) bool { return uid == 0 || uid == os.Geteuid() }

// RefusePlanted is for a path that another program will write to. It fails only if
// a planted link lies on the way there now: what comes later, or below it, is that program's care.
func RefusePlanted(h *system.Host, path string) error {
	_, err := Resolve(h, path)
	if _, planted := errors.AsType[*PlantedError](err); planted {
		return err
	}
	return nil
}

// checkSymlink lets a user who owns a symlink, or the folder in which it could
// be replaced, lead only to files of their own.
func checkSymlink(link, target *place) error {
	home, err := statAt(link.folder, "")
	if err != nil {
		return err
	}
	reached := target.info
	if reached == nil {
		if reached, err = statAt(target.folder, ""); err != nil {
			return err
		}
	}
	if home == nil || reached == nil {
		return fs.ErrNotExist
	}
	for _, user := range []int{link.info.UID, home.UID} {
		if !trusted(user) && user != reached.UID {
			return &PlantedError{Link: link.path, User: user, Owner: reached.UID}
		}
	}
	return nil
}

// WouldSeemPlanted reports whether a symlink could no longer be followed if attrs were set on it.
func WouldSeemPlanted(h *system.Host, link string, attrs Attrs) bool {
	if attrs.UID == nil || trusted(*attrs.UID) || !IsLink(h, link) {
		return false
	}
	target, _ := Stat(h, link)
	return target != nil && target.UID != *attrs.UID
}

// checkHardLink refuses a second name of someone else's file in a user's folder.
func (p *place) checkHardLink() error {
	if p.info == nil || p.info.Kind == Folder || p.info.Links < 2 {
		return nil
	}
	home, err := statAt(p.folder, "")
	if home != nil && !trusted(home.UID) && home.UID != p.info.UID {
		return &PlantedError{Link: p.path, User: home.UID, Owner: p.info.UID, Hard: true}
	}
	return err
}
