// Package roster reads the list of a fleet's hosts, and how to log in to each.
package roster

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/nested"
	"pinch/internal/sdb"
	"pinch/internal/shell"
	"pinch/internal/sshclient"
	"pinch/internal/value"
)

// Entry is a host as its roster lists it.
type Entry struct {
	ID string
	// Groups are more names by which a glob finds it.
	Groups []string

	fields *value.Dict
	// malformed, if set, is why it has no fields. That concerns no other host.
	malformed error
	// place returns where it, or one of its fields, was written.
	place func(field ...string) diag.Pos
}

// Host is an entry with its defaults filled in.
type Host struct {
	ID string
	Login
}

// Login holds the fields of an entry.
type Login struct {
	Address        string           `arg:"host=None"`
	Port           int              `arg:"port=None"`
	User           string           `arg:"user=None"`
	Password       string           `arg:"passwd=None"`
	Sudo           bool             `arg:"sudo=False"`
	SudoUser       string           `arg:"sudo_user=None"`
	Key            string           `arg:"priv=None"`
	Passphrase     string           `arg:"priv_passwd=None"`
	IdentitiesOnly bool             `arg:"identities_only=False"`
	Timeout        float64          `arg:"timeout=None"`
	Folder         string           `arg:"thin_dir=None"`
	PreFlight      string           `arg:"ssh_pre_flight=None"`
	PreFlightArgs  []string         `arg:"ssh_pre_flight_args=None"`
	MinionOpts     *value.Dict      `arg:"minion_opts=None"`
	Grains         *value.Dict      `arg:"grains=None"`
	MineFunctions  *value.Dict      `arg:"mine_functions=None"`
	Options        []string         `arg:"ssh_options=None"`
	Path           string           `arg:"set_path=None"`
	Umask          *shell.Umask     `arg:"cmd_umask=None"`
	_              call.Ignored     `arg:"tty=False"`
	_              call.Unsupported `arg:"winrm=False"`
	_              call.Unsupported `arg:"remote_port_forwards=None"`
	_              call.Unsupported `arg:"ssh_pre_hook=None"`
	// Others are the notes that people keep in a roster.
	Others *value.Dict `arg:"**kwargs"`
}

// Kind returns the kind of roster that the options choose.
func Kind(c *minion.Context) string { return cmp.Or(c.Opts.Text("roster"), "flat") }

// Read returns the entries of the roster that the options choose. Only "scan" reads the target.
func Read(c *minion.Context, target string) ([]*Entry, error) {
	file := sshclient.ExpandHome(cmp.Or(c.Opts.Text("roster_file"), filepath.Join(c.Config.Dir, "roster")))
	switch Kind(c) {
	case "flat":
		return readFlat(c, file)
	case "ansible":
		return readAnsible(c, file)
	case "sshconfig":
		return readSSHConfig(c)
	case "scan":
		return scan(c, target)
	}
	return nil, fmt.Errorf("there is no roster '%s'; choose from flat, ansible, sshconfig, scan", Kind(c))
}

func nowhere(...string) diag.Pos { return diag.Pos{} }

// Host lays the entry over roster_defaults, and those over the options such as ssh_user.
func (e *Entry) Host(c *minion.Context) (*Host, error) {
	if e.malformed != nil {
		return nil, e.fault(e.malformed)
	}
	fields := value.NewDict()
	for _, name := range []string{"port", "user", "passwd", "sudo", "sudo_user", "priv", "priv_passwd", "identities_only", "timeout"} {
		if given := c.Opts.Get("ssh_" + name); given != nil {
			fields.Set(name, given)
		}
	}
	fields.Set("thin_dir", value.OrNone(c.Opts.Get("thin_dir")))
	nested.Update(fields, c.Opts.Dict("roster_defaults").DeepCopy(), false)
	nested.Update(fields, e.fields.DeepCopy(), false)
	for _, name := range []string{"passwd", "priv_passwd"} {
		secret, err := sdb.Resolve(c, value.OrNone(fields.Get(name)))
		if err != nil {
			return nil, e.fault(err, name)
		}
		fields.Set(name, secret)
	}
	login, err := call.Bind[Login]("a roster's entry", call.Args{Keywords: fields})
	if bad, ok := errors.AsType[*call.ArgumentError](err); ok {
		return nil, e.fault(err, bad.Argument)
	} else if err != nil {
		return nil, e.fault(err)
	}
	for key := range login.Others.Iterate() {
		name := value.Str(key)
		if hint := diag.DidYouMean(name, strings.Fields("host port user passwd sudo sudo_user priv timeout thin_dir minion_opts grains ssh_options")); hint != "" {
			c.Log.Warnf("%v", e.fault(fmt.Errorf("there is no field '%s'; %s", name, hint), name))
		}
	}
	login.Options = slices.Concat(login.Options, value.Strings(c.Opts.Get("ssh_options")))
	login.Address = cmp.Or(login.Address, e.ID)
	if field, err := login.check(); err != nil {
		return nil, e.fault(err, field)
	}
	return &Host{e.ID, *login}, nil
}

func (e *Entry) fault(err error, field ...string) error {
	return diag.At(e.place(field...), fmt.Errorf("host %s: %w", e.ID, err))
}

// IsName reports whether text can name a host or a user. Such a name is safe in any shell.
func IsName(text string) bool {
	return !strings.HasPrefix(text, "-") && !strings.ContainsFunc(text, func(r rune) bool {
		return r <= ' ' || strings.ContainsRune("'\"`$\\;&|<>(){}*?!#/", r)
	})
}

func (l *Login) check() (field string, err error) {
	switch {
	case !IsName(l.Address):
		return "host", fmt.Errorf("%q is no host name or address", l.Address)
	case !IsName(l.SudoUser):
		return "sudo_user", fmt.Errorf("%q is no user name", l.SudoUser)
	case l.Port < 0 || l.Port > 65535:
		return "port", fmt.Errorf("%d is no port", l.Port)
	case l.Timeout < 0:
		return "timeout", errors.New("timeout must be a number of seconds")
	case l.Folder != "" && (!filepath.IsAbs(l.Folder) || filepath.Clean(l.Folder) == "/"):
		return "thin_dir", errors.New("thin_dir must be the full path of a folder below /")
	}
	return "", nil
}
