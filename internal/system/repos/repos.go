// Package repos reads and edits the package managers' lists of repositories.
// An edit keeps every line that it does not concern.
package repos

import (
	"fmt"
	"path/filepath"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/system/packages"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// Spec holds the arguments that describe a repository.
type Spec struct {
	// Name is apt's line, apk's URL, or the others' ID.
	Name      string
	HumanName string     `arg:"humanname=None" doc:"The name that dnf, yum or zypper shows."`
	Enabled   *call.Flag `arg:"enabled=None" doc:"Whether the repository is used. By default it is."`
	Disabled  *call.Flag `arg:"disabled=None" doc:"The opposite of enabled."`
	Comments  []string   `arg:"comments=None" doc:"Comments to write with it."`
	Refresh   *bool      `arg:"refresh=None" doc:"Refresh the indexes after a change (apt, pacman and apk; the default), or before each use (zypper)."`
	RefreshDB *bool      `arg:"refresh_db=None" doc:"An older name for refresh."`

	File          string   `arg:"file=None" doc:"apt's file for it, ending in .list or .sources. By default sources.list."`
	CleanFile     bool     `arg:"clean_file=False" doc:"Keep nothing else in that file."`
	URI           string   `arg:"uri=None" doc:"Replaces the URI in apt's line."`
	Dist          string   `arg:"dist=None" doc:"Replaces the suite in apt's line."`
	Comps         []string `arg:"comps=None" doc:"Replaces the components in apt's line; commas separate them."`
	Architectures []string `arg:"architectures=None" doc:"The architectures that apt takes from it; commas separate them."`
	SignedBy      string   `arg:"signedby=None" doc:"The keyring that apt checks it with, unless the line has signed-by."`
	Trusted       *bool    `arg:"trusted=None" doc:"Have apt use it with no signature."`
	Types         []string `arg:"types=None" doc:"All Types of a .sources stanza."`
	URIs          []string `arg:"uris=None" doc:"All URIs of a .sources stanza."`
	Suites        []string `arg:"suites=None" doc:"All Suites of a .sources stanza."`
	PPA           string   `arg:"ppa=None" doc:"An Ubuntu PPA, as OWNER/NAME. It needs add-apt-repository."`
	KeyURL        string   `arg:"key_url=None" doc:"Where to get apt's signing key."`
	KeyText       string   `arg:"key_text=None" doc:"apt's signing key itself."`
	KeyIDs        []string `arg:"keyid=None" doc:"The IDs of apt's signing keys on keyserver."`
	KeyServer     string   `arg:"keyserver=None" doc:"The server that has those keys."`
	AptKey        bool     `arg:"aptkey=True" doc:"Add the key with apt-key, where that exists. It also goes to the signed-by file."`
	InsecureKey   bool     `arg:"allow_insecure_key=True" doc:"Accept a key_url over plain http."`

	COPR        string `arg:"copr=None" doc:"A Fedora COPR, as OWNER/NAME. It needs dnf's copr plugin."`
	PPAAuth     string `arg:"ppa_auth=None" doc:"USER:PASSWORD for a private PPA."`
	PPAKey      bool   `arg:"keyid_ppa=False" doc:"Remove the PPA's signing key too. Launchpad is asked for its ID."`
	Consolidate bool   `arg:"consolidate=False" doc:"Take the components of apt's line out of all other lines that repeat them."`
	Folder      string `arg:"basedir=None" doc:"The folder of dnf's or yum's files, if not /etc/yum.repos.d."`
	Root        string `arg:"root=None" doc:"The folder of another root file system, for zypper. As in Salt, the other managers work on this host."`

	Settings *value.Dict `arg:"**kwargs" doc:"For dnf, yum, zypper and pacman: baseurl, gpgcheck and any other setting of the repository."`

	// Partial leaves the name and the switch of an existing INI section alone, unless they are given.
	Partial bool
	// Fetch gets the file at a URL.
	Fetch func(url string) (string, error)
}

// RootFolder returns the argument root.
func (s *Spec) RootFolder() string { return s.Root }

func (s *Spec) enabled() bool { return s.Enabled.Or(!s.Disabled.Or(false)) }

func (s *Spec) wantsRefresh() bool {
	if s.RefreshDB != nil {
		return *s.RefreshDB
	}
	return s.Refresh == nil || *s.Refresh
}

// Store is one package manager's list of repositories.
type Store interface {
	// List describes them all, and Get one or nil.
	List(h *system.Host) (*value.Dict, error)
	Get(h *system.Host, s *Spec) (*value.Dict, error)
	// Configure and Remove return nil if there is nothing to do.
	Configure(h *system.Host, s *Spec) (*Plan, error)
	Remove(h *system.Host, s *Spec) (*Plan, error)
	// Strays returns those of the settings that mean nothing here, or look misspelled.
	Strays(s *Spec) []string
}

// Open returns the store of the host's family.
func Open(h *system.Host) (Store, error) {
	store, err := storeOf(h)
	if err != nil {
		return nil, err
	}
	return narrowOnly{store}, nil
}

// narrowOnly adds no repository to a file that is saved as UTF-16, which would mix two encodings.
type narrowOnly struct{ Store }

func (n narrowOnly) Configure(h *system.Host, s *Spec) (*Plan, error) {
	plan, err := n.Store.Configure(h, s)
	if plan == nil || err != nil {
		return nil, err
	}
	for _, e := range plan.edits {
		if err := textedit.CheckNarrow(e.path, e.text); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func storeOf(h *system.Host) (Store, error) {
	family := value.Str(h.Grain("os_family"))
	if h.Root != "" && h.Root != "/" && family != "Suse" {
		h.Log.Warnf("Only zypper's repositories heed the argument root, so this concerns the host and not %s", h.Root)
	}
	switch family {
	case "Debian":
		return apt{}, nil
	case "RedHat":
		return yum(), nil
	case "Suse":
		store := zypper()
		store.folder = h.Root + store.folder
		return store, nil
	case "Arch":
		return pacman(), nil
	case "Alpine":
		return apk{}, nil
	default:
		return nil, fmt.Errorf("pinch knows no package repositories for the os_family '%s'", family)
	}
}

// Plan is a change to one repository.
type Plan struct {
	// Changes has the old and new value of each property, or is empty for a repository that comes or goes.
	Changes *value.Dict
	// Farewell is what pkg.del_repo answers for a removal, which Salt words anew for each manager.
	Farewell value.Value

	// refresh has the indexes refreshed afterwards, and zypper accept the keys of the repository trusted.
	refresh bool
	trusted string

	edits []edit
	// before and after run around the edits, and may be nil.
	before, after func(system.Writer) error
}

type edit struct {
	path, text string
	remove     bool
}

// removal is the plan that takes a repository out of one file.
func removal(name string, e edit) *Plan {
	said := "Repo " + name + " has been removed from " + e.path
	if e.remove {
		said = "File " + e.path + " containing repo " + name + " has been removed"
	}
	return &Plan{Farewell: value.String(said), edits: []edit{e}}
}

// Expect is the dry run's twin of Apply.
func (p *Plan) Expect(f *system.Forecast) {
	for _, e := range p.edits {
		if e.remove {
			files.ExpectGone(f, e.path)
		} else {
			files.ExpectFile(f, e.path, files.Text(e.text), files.Attrs{})
		}
	}
	if p.before != nil {
		f.ExpectAnything()
	}
}

// Apply makes the change.
func (p *Plan) Apply(w system.Writer) (err error) {
	if p.before != nil {
		err = p.before(w)
	}
	for _, e := range p.edits {
		switch {
		case err != nil:
		case e.remove:
			err = files.Remove(w, e.path)
		default:
			err = write(w, e.path, e.text, files.Attrs{})
		}
	}
	if err == nil && p.after != nil {
		err = p.after(w)
	}
	return err
}

// Refresh fetches the indexes after Apply, if that is wanted. opts is the configuration.
func (p *Plan) Refresh(w system.Writer, opts *value.Dict) error {
	if !p.refresh {
		return nil
	}
	return packages.RefreshAfterEdit(w, opts, p.trusted)
}

func write(w system.Writer, path, text string, attrs files.Attrs) error {
	if err := files.MakeDirs(w, filepath.Dir(path), files.Attrs{}.WithMode(0o755)); err != nil {
		return err
	}
	return files.Write(w, path, files.Text(text), attrs)
}

func differences(before, after *value.Dict) *value.Dict {
	changes := value.NewDict()
	for key := range before.Clone().Update(after).Iterate() {
		if old, now := before.Lookup(key), after.Lookup(key); !value.Equal(old, now) {
			changes.Put(key, value.NewDict().Set("new", now).Set("old", old))
		}
	}
	return changes
}

// filesIn lists the files of a folder that have one of the endings.
func filesIn(h *system.Host, folder string, endings ...string) (paths []string, err error) {
	if !files.IsDir(h, folder) {
		return nil, nil
	}
	entries, err := files.ReadDir(h, folder)
	for _, entry := range entries {
		for _, ending := range endings {
			if filepath.Ext(entry.Name) == ending && files.IsFile(h, entry.Path) {
				paths = append(paths, entry.Path)
			}
		}
	}
	return paths, err
}

// endLine makes sure that text which is not empty ends a line.
func endLine(text string) string {
	if text == "" || text[len(text)-1] == '\n' {
		return text
	}
	return text + "\n"
}

func keysOf(settings *value.Dict) []string { return value.Strings(value.Tuple(settings.Keys())) }
