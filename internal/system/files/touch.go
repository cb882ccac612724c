package files

import (
	"time"

	"pinch/internal/system"
)

// Touch creates a file if there is none, and sets its times, in seconds since
// 1970. A nil time is now.
func Touch(w system.Writer, path string, accessed, modified *float64) error {
	if !Exists(w.Host(), path) {
		if err := Write(w, path, Content{}, Attrs{}); err != nil {
			return err
		}
	}
	return SetTimes(w, path, timeAt(accessed), timeAt(modified))
}

func timeAt(seconds *float64) time.Time {
	if seconds == nil {
		return time.Time{}
	}
	return time.UnixMicro(int64(*seconds * 1e6))
}

// EmptyFolders returns the folders that removing empty ones would remove,
// deepest first: path itself or, with recurse, any under it too. With days, it
// takes only those last modified longer ago. left lists those that are not empty.
func EmptyFolders(h *system.Host, path string, recurse bool, days int) (empty, left []string, err error) {
	info, err := Stat(h, path)
	if err != nil {
		return nil, nil, err
	}
	entries, err := ReadDir(h, path)
	if err != nil {
		return nil, nil, err
	}
	remaining := len(entries)
	for _, e := range entries {
		if !recurse || e.Kind != Folder {
			continue
		}
		gone, kept, err := EmptyFolders(h, e.Path, true, days)
		if err != nil {
			return nil, nil, err
		}
		if len(gone) > 0 && gone[len(gone)-1] == e.Path {
			remaining--
		}
		empty, left = append(empty, gone...), append(left, kept...)
	}
	switch {
	case days > 0 && time.Since(info.Modified) <= time.Duration(days)*24*time.Hour:
	case remaining == 0:
		empty = append(empty, path)
	default:
		left = append(left, path)
	}
	return empty, left, nil
}

// RemoveEach removes files, symlinks and empty folders, in order.
func RemoveEach(w system.Writer, paths []string) error {
	for _, path := range paths {
		if err := Remove(w, path); err != nil {
			return err
		}
	}
	return nil
}
