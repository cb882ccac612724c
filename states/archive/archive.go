// Package archive is the archive state module.
package archive

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"pinch/fileserver/web"
	"pinch/internal/call"
	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/system/archives"
	"pinch/internal/system/files"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

// Functions declares the archive states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("archive.extracted", "Extracts a tar or zip archive into a folder, unless all its files are there.", extracted),
	}
}

type extractedArgs struct {
	Name   string      `arg:"name" doc:"The folder to extract into."`
	Source value.Value `arg:"source" doc:"The archive: a salt://, file:// or http(s) URL, or a path. Of a list, the first that exists."`
	source.Args
	HashUpdate    bool         `arg:"source_hash_update=False" doc:"Extract again when source_hash changes."`
	SkipListing   bool         `arg:"skip_files_list_verify=False" doc:"Look for no file if an archive with this source_hash was extracted here."`
	KeepSource    *bool        `arg:"keep_source=None" doc:"Keep a download in the cache, which is the default."`
	Keep          bool         `arg:"keep=True" doc:"Another name for keep_source."`
	Format        string       `arg:"archive_format=None" doc:"tar or zip, if the source's name does not tell."`
	Options       *string      `arg:"options=None" doc:"Those options of tar or unzip that choose, rename and keep files, such as --strip-components=1, --exclude and --no-overwrite-dir."`
	Password      string       `arg:"password=None" doc:"The password of a zip archive."`
	ExtractPerms  bool         `arg:"extract_perms=True" doc:"Use the modes that a zip archive holds."`
	Force         bool         `arg:"force=False" doc:"Remove a path that is of another kind than the archive's."`
	Overwrite     bool         `arg:"overwrite=False" doc:"Extract on every run."`
	Clean         bool         `arg:"clean=False" doc:"Before extracting, remove the archive's top-level paths."`
	CleanParent   bool         `arg:"clean_parent=False" doc:"Before extracting, remove the whole folder."`
	User          value.Value  `arg:"user=None" doc:"The owner of all that the archive holds."`
	Group         value.Value  `arg:"group=None" doc:"The group of all that the archive holds."`
	OwnershipOn   string       `arg:"enforce_ownership_on=None" doc:"Give user and group to this path and all under it instead."`
	IfMissing     string       `arg:"if_missing=None" doc:"Do nothing if this path exists."`
	TrimOutput    value.Value  `arg:"trim_output=False" doc:"Report at most this many files; True is 100."`
	NeedsToplevel bool         `arg:"enforce_toplevel=True" doc:"Refuse an archive that does not have one top-level folder."`
	_             call.Ignored `arg:"use_cmd_unzip=None"`
	_             call.Ignored `arg:"list_options=None"`
	_             call.Strays  `arg:"**kwargs"`
}

func (a *extractedArgs) check() error {
	for _, path := range []string{a.Name, cmp.Or(a.IfMissing, "/"), cmp.Or(a.OwnershipOn, "/")} {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("%s is not an absolute path", path)
		}
	}
	switch {
	case a.OwnershipOn != "" && !files.Within(filepath.Clean(a.Name), filepath.Clean(a.OwnershipOn)):
		return call.BadArgument("enforce_ownership_on", "Value for 'enforce_ownership_on' must be within %s", a.Name)
	case a.SkipListing && a.SkipVerify:
		return call.BadArgument("skip_verify", `Only one of "skip_files_list_verify" and "skip_verify" can be set to True`)
	case a.Clean && a.CleanParent:
		return call.BadArgument("clean", "Only one of 'clean' and 'clean_parent' can be set to True")
	case a.CleanParent && filepath.Clean(a.Name) == "/":
		return call.BadArgument("clean_parent", `Refusing to remove "/"`)
	}
	return nil
}

func extracted(c *state.Context, a *extractedArgs) (result state.Result, err error) {
	if err := a.check(); err != nil {
		return result, err
	}
	j := &job{extractedArgs: a, c: c, folder: filepath.Clean(a.Name)}
	if files.IsFile(c.Host, j.folder) {
		return state.Result{}, system.InTheWay("%s exists and is not a directory", j.folder)
	}
	j.unfinished = files.Exists(c.Host, j.startPath())
	if a.IfMissing != "" && !j.unfinished && files.Exists(c.Host, a.IfMissing) {
		return state.Done("Path %s exists", a.IfMissing), nil
	}
	if j.owner, err = owner.Resolve(c.Host, a.User, a.Group); err != nil {
		return result, err
	}
	spec, err := source.Choose(c.Context, a.Source, a.Spec(""))
	if err != nil {
		return result, err
	}
	if j.url = web.Redact(spec.URL); strings.HasPrefix(j.url, "file://") {
		j.url, _ = source.LocalPath(j.url)
	}
	if j.archive, err = a.describe(spec.URL); err != nil {
		return result, err
	}
	if j.digest, err = spec.Digest(c.Context); err != nil {
		return result, err
	}
	if j.digest != nil {
		if spec.Hash = j.digest.Sum; a.SkipListing && !j.unfinished && j.recorded(j.url).has(j.digest.Sum) {
			return state.Done("Archive %s existing source sum is the same as the expected one and skip_files_list_verify argument "+
				"was set to True. Extraction is not needed", j.url), nil
		}
	}
	return j.getAndRun(spec)
}

func (j *job) getAndRun(spec source.Spec) (state.Result, error) {
	from, err := source.Get(j.c.Context, spec)
	if errors.Is(err, source.ErrDownload) {
		return state.Result{}, system.Remote(err)
	} else if err != nil {
		return state.Result{}, err
	}
	j.archive.Content, j.onDisk = from.Content, from.OnDisk()
	result, err := j.run()
	if !*cmp.Or(j.KeepSource, &j.Keep) && result.Status != state.Pending {
		from.Discard(j.c.Context)
	}
	if j.HashUpdate && spec.Hash == "" {
		result.Warnings = append(result.Warnings, "The 'source_hash_update' argument is ignored when 'source_hash' is not also specified.")
	}
	return result, err
}

// describe returns the archive that the arguments ask for, with no content yet.
func (a *extractedArgs) describe(address string) (archive *archives.Archive, err error) {
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme != "" {
		address = parsed.Host + parsed.Path
	}
	archive = &archives.Archive{Format: cmp.Or(strings.ToLower(a.Format), archives.Format(address)), Password: a.Password}
	options := *cmp.Or(a.Options, new(string))
	switch archive.Format {
	case archives.Zip:
		archive.Options, err = archives.ParseUnzipOptions(options)
		archive.NoModes = !a.ExtractPerms
	case archives.Tar:
		if a.Password != "" {
			return nil, call.BadArgument("password", "The 'password' argument is only supported for zip archives")
		}
		archive.Options, err = archives.ParseTarOptions(options, address)
		// With options Salt runs tar, which gives an ordinary user's files the umask.
		archive.Masked = archive.Masked || a.Options != nil && os.Geteuid() != 0
	case "":
		return nil, call.BadArgument("source", "Could not guess archive_format from the source's name. Set it to tar or zip.")
	default:
		return nil, call.BadArgument("archive_format", "pinch extracts tar and zip archives, not '%s'", archive.Format)
	}
	if err != nil {
		return nil, call.BadArgument("options", "%v", err)
	}
	return archive, nil
}
