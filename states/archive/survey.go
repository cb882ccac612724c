package archive

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/system/archives"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// hasOneTopFolder counts "./" as a folder, as Salt does.
func (j *job) hasOneTopFolder() bool {
	if j.archive.Strip == 0 && !slices.ContainsFunc(j.members, func(m *archives.Member) bool { return m.Name != "." && !strings.HasPrefix(m.Name, "./") }) {
		return true
	}
	// Salt also overlooks folders that the archive only implies.
	folders := map[string]bool{}
	for _, m := range j.members {
		switch {
		case strings.Contains(m.Path, "/") || m.Kind == files.Link:
		case m.Kind != files.Folder:
			return false
		default:
			folders[m.Path] = true
		}
	}
	return len(folders) <= 1
}

// survey reports whether any member is missing, and lists those that are of another kind.
func (j *job) survey() (missing bool, wrong []string, err error) {
	for _, m := range j.members {
		path, examine := filepath.Join(j.folder, m.Path), files.Lstat
		if m.Path == "." || j.archive.KeepFolderLinks && m.Kind == files.Folder && files.IsDir(j.c.Host, path) {
			examine = files.Stat
		}
		info, err := examine(j.c.Host, path)
		switch {
		case err != nil:
			return false, nil, err
		case info == nil:
			missing = true
		case info.Is(files.Folder) == (m.Kind == files.Folder) && info.Is(files.Link) == (m.Kind == files.Link):
		case !slices.ContainsFunc(wrong, func(above string) bool { return files.Within(filepath.Clean(above), path) }):
			wrong = append(wrong, j.spell(m.Path, m.Kind))
		}
	}
	return missing, wrong, nil
}

func (j *job) spell(name string, kind files.Kind) string {
	if kind == files.Folder {
		name += "/"
	}
	return j.shown() + name
}

// doomed returns the paths to remove first, and how to report them.
func (j *job) doomed(wrong []string) (paths []string, report value.Value) {
	if j.CleanParent && files.Exists(j.c.Host, j.folder) {
		return []string{j.folder}, value.String("Directory " + j.shown() + " was removed prior to the extraction")
	}
	if paths = wrong; j.Clean {
		paths = nil
		names, kinds := archives.TopLevel(j.members)
		for _, name := range names {
			if info, _ := files.Lstat(j.c.Host, j.shown()+name); info != nil {
				paths = append(paths, j.spell(name, kinds[name]))
			}
		}
	}
	return paths, value.StringList(paths...)
}

// cleaned is doomed with the paths that are absent now, where a killed run may have set one aside.
func (j *job) cleaned(doomed []string) []string {
	switch {
	case j.CleanParent:
		return []string{j.folder}
	case j.Clean:
		return j.topLevelPaths()
	case j.Force && j.unfinished:
		for _, m := range j.members {
			path := filepath.Join(j.folder, m.Path)
			listed := slices.ContainsFunc(doomed, func(other string) bool { return files.Within(filepath.Clean(other), path) })
			if m.Path != "." && !listed && files.Exists(j.c.Host, files.Supplanted(path)) {
				doomed = append(slices.Clip(doomed), path)
			}
		}
	}
	return doomed
}

func (j *job) topLevelPaths() []string {
	names, _ := archives.TopLevel(j.members)
	for i, name := range names {
		names[i] = filepath.Join(j.folder, name)
	}
	return names
}

// checkSourceSurvives refuses to remove the archive before it is read.
func (j *job) checkSourceSurvives(doomed []string) error {
	if j.onDisk == "" {
		return nil
	}
	actual, err := files.Resolve(j.c.Host, j.onDisk)
	if err != nil {
		return err
	}
	for _, path := range doomed {
		path = filepath.Clean(path)
		folder, err := files.Resolve(j.c.Host, filepath.Dir(path))
		if err != nil {
			return err
		}
		if files.Within(path, j.onDisk) || files.Within(filepath.Join(folder, filepath.Base(path)), actual) {
			return fmt.Errorf("%s would be removed before the extraction, but holds the archive %s", path, j.url)
		}
	}
	return nil
}
