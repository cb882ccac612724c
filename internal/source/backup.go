package source

import (
	"path/filepath"
	"strings"
	"time"

	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
)

// backupStamp is Salt's, but for the "_" that it has before the microseconds.
const backupStamp = "Mon_Jan_02_15:04:05.000000 2006"

// Backup keeps a copy of a file in the cache.
func Backup(c *minion.Context, w system.Writer, path string) error {
	stamp := strings.NewReplacer(".", "_", " ", "_").Replace(time.Now().Format(backupStamp))
	copied := InCache(c, "file_backup", path+"_"+stamp)
	if err := MakeCacheDirs(c, w, filepath.Dir(copied)); err != nil {
		return err
	}
	return files.Backup(w, path, copied)
}
