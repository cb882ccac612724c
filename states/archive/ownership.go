package archive

import (
	"path/filepath"
	"slices"

	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/archives"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// present enforces the owner of an archive that needs no extracting.
func (j *job) present() (state.Result, error) {
	const comment = "All files in archive are already present"
	updates, err := j.ownerUpdates(j.c.Host)
	if err != nil || len(updates) == 0 {
		return state.Done(comment), err
	}
	changes := value.NewDict().Set("updated ownership", value.True)
	return j.c.Change(state.Change{
		Comment: comment + ". Ownership would be updated on one or more files/directories.",
		Changes: changes,
		Expect:  func(f *system.Forecast) { files.ExpectUpdates(f, updates) },
		Apply: func(w system.Writer) (state.Result, error) {
			return state.Done(comment).With(changes), files.ApplyUpdates(w, updates)
		},
	})
}

// ownedRoots returns the paths that get the owner, with all under them.
func (j *job) ownedRoots() []string {
	if j.OwnershipOn != "" {
		return []string{filepath.Clean(j.OwnershipOn)}
	}
	if slices.ContainsFunc(j.members, func(m *archives.Member) bool { return m.Path == "." }) {
		return []string{j.folder}
	}
	return j.topLevelPaths()
}

func (j *job) ownerUpdates(h *system.Host) (updates []files.Update, err error) {
	if j.owner.IsZero() {
		return nil, nil
	}
	note := func(e files.Entry, _ int) bool {
		if !j.owner.Unmet(e.Info).IsZero() {
			updates = append(updates, files.Update{Path: e.Path, Attrs: j.owner.Attrs})
		}
		return true
	}
	for _, root := range j.ownedRoots() {
		info, err := files.Lstat(h, root)
		if info == nil && err == nil {
			err = system.Missing("cannot set the owner of %s, which is missing", root)
		}
		if err == nil && note(files.Entry{Path: root, Info: info}, 0) && info.Is(files.Folder) {
			err = files.Walk(h, root, note)
		}
		if err != nil {
			return nil, err
		}
	}
	return updates, nil
}
