package archive

import (
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/archives"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

// job is one archive.extracted.
type job struct {
	*extractedArgs
	c *state.Context
	// url is the source as comments show it.
	url, folder string
	owner       owner.Owner
	digest      *source.Digest
	archive     *archives.Archive
	members     []*archives.Member
	// onDisk is where the archive lies, unless it comes from Git or a bundle.
	onDisk string
	// sum is the archive's SHA-256, once known.
	sum string
	// unfinished says that an earlier extraction was killed, or failed.
	unfinished bool
}

// shown is the folder as Salt's comments spell it.
func (j *job) shown() string { return strings.TrimSuffix(j.folder, "/") + "/" }

func (j *job) unreadable(err error) error { return fmt.Errorf("cannot extract %s: %w", j.url, err) }

func (j *job) run() (result state.Result, err error) {
	if j.members, err = j.archive.List(j.c.Host); err != nil {
		return result, j.unreadable(err)
	}
	if len(j.members) == 0 {
		return state.Fail("No files were extracted from %s", j.url), nil
	}
	if j.NeedsToplevel && !j.hasOneTopFolder() {
		return state.Fail("Archive does not have a single top-level directory. To allow this archive to be extracted, set 'enforce_toplevel' to False."), nil
	}
	missing, wrong, err := j.survey()
	if err != nil {
		return result, err
	}
	if len(wrong) > 0 && !j.Force && !j.Clean {
		return state.Result{}, system.InTheWay("These paths exist, but are of another kind than in the archive. 'force' would remove them:\n\n- %s", strings.Join(wrong, "\n- "))
	}
	outdated, err := j.outdated()
	switch needed := missing || j.Overwrite || len(wrong) > 0; {
	case err != nil:
		return result, err
	case missing:
		return j.extract(wrong, ", due to absence of one or more files/dirs")
	case j.unfinished:
		return j.extract(wrong, ", since an earlier extraction did not finish")
	case needed:
		return j.extract(wrong, "")
	case outdated && j.HashUpdate && j.SourceHash != "":
		return j.extract(nil, ", due to source_hash update")
	}
	if result, err = j.present(); outdated {
		result.Warnings = []string{j.url + " is not the archive that was extracted to " + j.shown() + ", but has the same file names, so " +
			"nothing was extracted. Set source_hash and 'source_hash_update: True' to extract an archive whenever it changes."}
		// Terse output leaves out the warnings of a state that changed nothing.
		j.c.Host.Log.Warnf("%s differs from what was extracted to %s, which stays", j.url, j.shown())
	} else if err == nil && (j.HashUpdate || j.SkipListing) && result.Status == state.Succeeded {
		err = j.adopt()
	}
	return result, err
}

func (j *job) extract(wrong []string, reason string) (state.Result, error) {
	if err := j.archive.Check(j.c.Host, j.members, j.folder); err != nil {
		return state.Result{}, j.unreadable(err)
	}
	listed, note, err := j.listing()
	if err != nil {
		return state.Result{}, err
	}
	doomed, removed := j.doomed(wrong)
	if err := j.checkSourceSurvives(doomed); err != nil {
		return state.Result{}, err
	}
	e := &archives.Extraction{Archive: j.archive, Target: j.folder}
	if j.OwnershipOn == "" {
		e.Owner = j.owner.Attrs
	}
	dryComment := "Archive " + j.url + " would be extracted to " + j.shown()
	if j.Clean {
		dryComment += ", after cleaning destination path(s)"
	}
	return j.c.Change(state.Change{
		Comment: dryComment + reason,
		Expect: func(f *system.Forecast) {
			for _, path := range doomed {
				files.ExpectGone(f, path)
			}
			e.Expect(j.c.Host, f, j.members)
		},
		Apply: func(w system.Writer) (state.Result, error) {
			changes := value.NewDict()
			if len(doomed) > 0 {
				changes.Set("removed", removed)
			}
			if err := j.apply(w, e, doomed, changes); err != nil {
				return state.Fail("%v", j.unreadable(err)).With(changes), nil
			}
			return state.Done("%s extracted to %s%s%s", j.url, j.shown(), reason, note).With(changes.Set("extracted_files", listed)), nil
		},
	})
}

func (j *job) apply(w system.Writer, e *archives.Extraction, doomed []string, changes *value.Dict) error {
	_ = source.Store(j.c.Context, j.startPath(), files.Content{}) // remember reports a cache that cannot be written.
	err := files.Supplant(w, j.cleaned(doomed), func() error {
		if !files.IsDir(w.Host(), j.folder) {
			if err := files.MakeDirs(w, j.folder, files.Attrs{UID: j.owner.UID}); err != nil {
				return err
			}
			changes.Set("directories_created", value.StringList(j.shown()))
		}
		return e.Run(w)
	})
	if err != nil {
		if changes.Delete("removed") != nil && j.CleanParent { // They are back.
			changes.Delete("directories_created")
		}
		return err
	}
	updates, err := j.ownerUpdates(w.Host())
	if err == nil {
		err = files.ApplyUpdates(w, updates)
	}
	if err != nil {
		return err
	}
	if e.Reowned || len(updates) > 0 {
		changes.Set("updated ownership", value.True)
	}
	if err := j.remember(); err != nil {
		return err
	}
	return files.Remove(w, j.startPath())
}

// listing returns the names to report, and a note if they are trimmed.
func (j *job) listing() (names *value.List, note string, err error) {
	limit := 100
	if j.TrimOutput != value.True {
		if err := call.Unpack(&limit, j.TrimOutput); err != nil || limit < 0 {
			return nil, "", call.BadArgument("trim_output", "Invalid value for trim_output, must be True/False or an integer")
		}
	}
	names = value.NewList()
	for i, m := range j.members {
		if limit > 0 && i == limit {
			if j.archive.Format == archives.Zip {
				names.Append(value.String(fmt.Sprintf("List trimmed after %d files.", limit)))
			}
			break
		}
		if j.archive.Format == archives.Tar && j.Options == nil {
			names.Append(value.String(strings.TrimRight(m.Name, "/")))
		} else {
			names.Append(value.String(m.Name))
		}
	}
	if limit > 0 {
		note = fmt.Sprintf(". Output was trimmed to %d number of lines", limit)
	}
	return names, note, nil
}
