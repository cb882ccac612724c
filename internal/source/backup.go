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
	Made time.Time
}

// Backups returns the backups of a file, newest first.
func Backups(c *minion.Context, path string) (backups []Kept) {
	entries, _ := files.ReadDir(c.Host, InCache(c, "file_backup", filepath.Dir(path))) // With no folder there are none.
	for _, e := range entries {
		stamp, ok := strings.CutPrefix(e.Name, filepath.Base(path)+"_")
		parts := strings.Split(stamp, "_")
		if !ok || len(parts) != 6 {
			continue
		}
		if made, err := time.Parse(backupStamp, strings.Join(parts[:4], " ")+"."+parts[4]+" "+parts[5]); err == nil {
			backups = append(backups, Kept{e, made})
		}
	}
	slices.SortFunc(backups, func(a, b Kept) int { return b.Made.Compare(a.Made) })
	return backups
}
