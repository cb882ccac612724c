package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinch/internal/diag"
	"pinch/internal/sshclient"
	"pinch/internal/trust"
	"pinch/internal/value"
)

// access is how to reach a remote.
type access struct {
	user, password, passphrase string
	identities, knownHosts     []string
	caBundle, proxy            string
	verifyTLS, insecureAuth    bool
	timeout                    time.Duration
}

// options are one remote's own, over the global ones that start with prefix.
type options struct {
	prefix      string
	own, global *value.Dict
}

// sharedOptions can be set for all remotes, or for one.
func sharedOptions() []string {
	return strings.Fields(`base fallback root ref_types pin trusted_keys user password insecure_auth privkey pubkey passphrase
		known_hosts ssl_verify ca_bundle proxy timeout disable_saltenv_mapping refspecs depth update_interval`)
}

// CheckOptions refuses a near miss of an option that guards the host, since
// ignoring it would switch the guard off.
func CheckOptions(given *value.Dict) error {
	guards := []string{"gitfs_pin", "gitfs_trusted_keys", "git_pillar_pin", "git_pillar_trusted_keys"}
	for key := range given.Iterate() {
		name := value.Str(key)
		_, short, _ := strings.Cut(strings.Replace(name, "git_pillar_", "gitfs_", 1), "_")
		if !strings.HasPrefix(name, "git") || slices.Contains(guards, name) {
			continue
		}
		if diag.DidYouMean(short, []string{"trusted_keys"}) != "" || slices.Contains([]string{"trusted_keys", "pin", "pins", "pinned"}, short) {
			return fmt.Errorf("there is no option '%s'; %s", name, cmp.Or(diag.DidYouMean(name, guards), "pinch has "+strings.Join(guards, ", ")))
		}
	}
	return nil
}

func (o options) get(name string) value.Value {
	if o.own.Has(name) {
		return o.own.Get(name)
	}
	return o.global.Get(o.prefix + name)
}

func (o options) text(name string) string { return textOf(o.get(name)) }

func textOf(v value.Value) string {
	if value.IsNone(v) {
		return ""
	}
	return value.Str(v)
}

// keyed reads Salt's lists of one-key dictionaries, or a plain dictionary.
func keyed(v value.Value, known []string) (*value.Dict, error) {
	merged := value.NewDict()
	for _, item := range value.Items(v) {
		dict, ok := item.(*value.Dict)
		if !ok {
			return nil, errors.New("each setting needs the form '- name: value'")
		}
		merged.Update(dict)
	}
	for key := range merged.Iterate() {
		if name := value.Str(key); known != nil && !slices.Contains(known, name) {
			return nil, errors.New(strings.TrimSuffix("there is no setting '"+name+"'; "+diag.DidYouMean(name, known), "; "))
		}
	}
	return merged, nil
}

// splitRemote reads "URL", or "URL: [settings]".
func splitRemote(item value.Value) (written string, settings value.Value, err error) {
	switch item := item.(type) {
	case value.String:
		return strings.TrimSpace(string(item)), nil, nil
	case *value.Dict:
		if key, settings, ok := item.Only(); ok {
			return strings.TrimSpace(value.Str(key)), settings, nil
		}
	}
	return "", nil, errors.New("each remote must be a URL, or 'URL:' with a list of settings indented under it")
}

// remote is what gitfs and git_pillar know alike of one entry.
type remote struct {
	options
	repository *repository
	// template is a request with no ref.
	template request
}

func (c *Client) remote(url string, settings value.Value, prefix string, known ...string) (*remote, error) {
	at, err := parseAddress(url)
	if err != nil {
		return nil, err
	}
	r := &remote{options: options{prefix: prefix, global: c.Opts}}
	if r.own, err = keyed(settings, append(sharedOptions(), known...)); err == nil {
		err = r.read(c, at)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at.shown, err)
	}
	return r, nil
}

func (r *remote) read(c *Client, at *address) (err error) {
	r.template.kinds = []string{"branch", "tag", "sha"}
	if kinds := value.Strings(r.get("ref_types")); len(kinds) > 0 {
		if !all(kinds, func(kind string) bool { return slices.Contains(r.template.kinds, kind) }) {
			return errors.New("ref_types may list branch, tag and sha")
		}
		r.template.kinds = kinds
	}
	usual := []string{"+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"}
	if !all(value.Strings(r.get("refspecs")), func(spec string) bool { return slices.Contains(usual, spec) }) {
		return errors.New("pinch does not implement refspecs; it reads branches and tags")
	}
	if r.template.pin, err = readPin(r.get("pin")); err != nil {
		return err
	}
	keys := c.paths(r.get("trusted_keys"))
	// A template that came out empty must not switch the check off. A remote may opt out with [].
	if given := r.get("trusted_keys"); len(keys) == 0 && given != nil && (!r.own.Has("trusted_keys") || value.TypeName(given) != "list") {
		return errors.New("trusted_keys names no file; remove the option to check no signature")
	}
	if r.template.keys, err = trust.Load(keys...); err != nil {
		return err
	}
	a, err := r.access(c)
	if err == nil {
		r.repository = c.repository(at, a)
	}
	return err
}

func readPin(v value.Value) (string, error) {
	if pin := strings.ToLower(textOf(v)); v == nil || isWholeID(pin) {
		return pin, nil
	}
	return "", fmt.Errorf("a pin must be all 40 digits of a commit, not '%s'; put it in quotes if YAML takes it for a number", textOf(v))
}

func (r *remote) access(c *Client) (*access, error) {
	a := &access{
		user: r.text("user"), password: r.text("password"), passphrase: r.text("passphrase"), proxy: r.text("proxy"),
		identities: c.paths(r.get("privkey")), knownHosts: c.paths(r.get("known_hosts")),
		verifyTLS: r.get("ssl_verify") != value.Value(value.False), insecureAuth: value.Truth(r.get("insecure_auth")),
		timeout: 20 * time.Second,
	}
	if bundles := c.paths(r.get("ca_bundle")); len(bundles) > 0 {
		a.caBundle = bundles[0]
	}
	if given := r.get("timeout"); given != nil {
		seconds, ok := value.AsFloat(given)
		if !ok || seconds <= 0 {
			return nil, errors.New("timeout must be a number of seconds")
		}
		a.timeout = time.Duration(seconds * float64(time.Second))
	}
	return a, nil
}

// paths reads file names. A relative one starts at the configuration folder.
func (c *Client) paths(v value.Value) (paths []string) {
	for _, name := range value.Strings(v) {
		if name = sshclient.ExpandHome(name); filepath.IsAbs(name) {
			paths = append(paths, name)
		} else if name != "" {
			paths = append(paths, filepath.Join(c.Opts.Text("config_dir"), name))
		}
	}
	return paths
}

// folderOption cleans a root or a mountpoint.
func folderOption(name string, v value.Value) (string, error) {
	clean := path.Clean(strings.TrimLeft(strings.TrimPrefix(textOf(v), "salt://"), "/"))
	if !fs.ValidPath(clean) {
		return "", fmt.Errorf("the %s '%s' leads outside the tree", name, textOf(v))
	}
	return clean, nil
}

func (r *remote) base() string { return cmp.Or(r.text("base"), "master") }

// checkout tries a ref, and then the fallback.
func (r *remote) checkout(ref, pin string, also []string) (*snapshot, error) {
	q := r.template
	q.ref, q.pin = ref, pin
	s, err := r.repository.checkout(&q, also)
	if q.ref = r.text("fallback"); errors.Is(err, errNoSuchRef) && q.ref != "" {
		if s, err = r.repository.checkout(&q, also); errors.Is(err, errNoSuchRef) {
			err = errors.New(err.Error()) // It was named, so it must exist.
		}
	}
	if err != nil {
		return nil, fmt.Errorf("Git remote %s: %w", r.repository.at.shown, err)
	}
	return s, nil
}
