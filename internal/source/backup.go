package source

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
)

// backupStamp is how a name ends, with "_" for each space and dot.
const backupStamp = "Mon Jan 02 15:04:05.000000 2006"

// Backup keeps a copy of a file in the cache.
func Backup(c *minion.Context, w system.Writer, path string) error {
	stamp := strings.NewReplacer(".", "_", " ", "_").Replace(time.Now().Format(backupStamp))
	copied := InCache(c, "file_backup", path+"_"+stamp)
	if err := MakeCacheDirs(c, w, filepath.Dir(copied)); err != nil {
		return err
	}
	return files.Backup(w, path, copied)
}

// Kept is one backup of a file.
type Kept struct {
	files.Entry
	// Of is the name of the file.
	Of   string
	Made time.Time
}

// Backups returns the backups of a file, newest first.
func Backups(c *minion.Context, path string) []Kept {
	return slices.DeleteFunc(BackupsIn(c, filepath.Dir(path)), func(k Kept) bool { return k.Of != filepath.Base(path) })
}

// BackupsIn returns the backups of the files in a folder, newest first.
func BackupsIn(c *minion.Context, folder string) (backups []Kept) {
	entries, _ := files.ReadDir(c.Host, InCache(c, "file_backup", folder)) // With no folder there are none.
	for _, e := range entries {
		const stampParts = 6
		parts := strings.Split(e.Name, "_")
		if len(parts) <= stampParts {
			continue
		}
		name, stamp := parts[:len(parts)-stampParts], parts[len(parts)-stampParts:]
		if made, err := time.Parse(backupStamp, strings.Join(stamp[:4], " ")+"."+stamp[4]+" "+stamp[5]); err == nil {
			backups = append(backups, Kept{e, strings.Join(name, "_"), made})
		}
	}
	slices.SortFunc(backups, func(a, b Kept) int { return b.Made.Compare(a.Made) })
	return backups
}
