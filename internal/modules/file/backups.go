package file

import (
	"fmt"
	"path/filepath"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

type backupsArgs struct {
	pathArgs
	Limit *int `arg:"limit=None" doc:"List at most this many of a file."`
}

func (a *backupsArgs) add(listing *value.Dict, backup source.Kept) *value.Dict {
	if a.Limit == nil || listing.Len() < *a.Limit {
		listing.Put(value.Int(listing.Len()), value.NewDict().Set("Backup Time", value.String(backup.Made.Format("Mon Jan 02 2006 15:04:05.000000"))).
			Set("Size", value.Int(backup.Size)).Set("Location", value.String(backup.Path)))
	}
	return listing
}

func listBackups(c *minion.Context, a *backupsArgs) (value.Value, error) {
	listing := value.NewDict()
	for _, backup := range source.Backups(c, a.path(c)) {
		a.add(listing, backup)
	}
	return listing, nil
}

func listFolderBackups(c *minion.Context, a *backupsArgs) (value.Value, error) {
	byFile := value.NewDict()
	for _, backup := range source.BackupsIn(c, filepath.Dir(a.path(c))) {
		byFile.Set(backup.Of, a.add(byFile.Dict(backup.Of).Clone(), backup))
	}
	return byFile, nil
}

func backupChanger(name, doc, verb string, apply func(c *minion.Context, w system.Writer, path, backup string) error) *minion.Function {
	return call.Declare(name, doc, func(c *minion.Context, a *struct {
		pathArgs
		ID int `arg:"backup_id" doc:"The backup's number in file.list_backups."`
	},
	) (value.Value, error) {
		path := filepath.Clean(a.path(c))
		backups := source.Backups(c, path)
		if a.ID < 0 || a.ID >= len(backups) {
			return value.NewDict().Set("result", value.False).Set("comment", value.String(fmt.Sprintf("backup_id '%d' does not exist for %s", a.ID, path))), nil
		}
		comment := "Successfully " + verb + " " + backups[a.ID].Path
		if verb == "restored" {
			comment += " to " + path
		}
		result := value.NewDict().Set("result", value.True).Set("comment", value.String(comment))
		return c.Answer(func(w system.Writer) error { return apply(c, w, path, backups[a.ID].Path) }, result)
	})
}

func restore(c *minion.Context, w system.Writer, path, backup string) error {
	info, err := existing(c, backup)
	if err == nil {
		err = source.Backup(c, w, path)
	}
	if err != nil {
		return err
	}
	attrs := files.Attrs{}
	if !files.Exists(w.Host(), path) {
		attrs = info.Attrs()
	}
	return files.Write(w, path, files.OnDisk(backup, info.Size), attrs)
}
