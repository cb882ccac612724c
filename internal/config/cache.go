package config

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// userCache returns a cache folder for a user who cannot write the configured one, or "".
func userCache() string {
	if own, err := os.UserCacheDir(); err == nil && canCreate(filepath.Join(own, "pinch")) {
		return filepath.Join(own, "pinch")
	}
	// With no home, only a shared folder is left. The name is claimed at once, since
	// whoever made it first could change what is cached.
	folder := filepath.Join(os.TempDir(), "pinch-cache-"+strconv.Itoa(os.Geteuid()))
	_ = os.Mkdir(folder, 0o700) // What is there afterwards decides.
	var found unix.Stat_t
	if unix.Lstat(folder, &found) != nil || int(found.Uid) != os.Geteuid() || found.Mode&(unix.S_IFMT|0o077) != unix.S_IFDIR {
		return ""
	}
	return folder
}

// canCreate reports whether a folder is writable, or could be made.
func canCreate(folder string) bool {
	for os.Geteuid() != 0 {
		err := unix.Access(folder, unix.W_OK)
		if !errors.Is(err, unix.ENOENT) || folder == "/" {
			return err == nil
		}
		folder = filepath.Dir(folder)
	}
	return true
}
