package git

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"pinch/internal/sshclient"
)

// address is where a repository is.
type address struct {
	// scheme is file, http, https, ssh or git.
	scheme, host, path string
	port               int
	user, password     string
	// shown holds no credentials. It also names the repository in the cache.
	shown string
}

func parseAddress(written string) (*address, error) {
	scheme, rest, isURL := strings.Cut(written, "://")
	if written == "" {
		return nil, errors.New("a remote has no URL")
	}
	if !isURL {
		return parseShortAddress(written)
	}
	if scheme = strings.ToLower(scheme); scheme == "file" {
		if plain, err := url.PathUnescape(rest); err == nil {
			rest = plain
		}
		return localAddress(strings.TrimPrefix(rest, "localhost"))
	}
	parsed, err := url.Parse(written)
	afterCredentials := scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]
	// An unescaped '/', '?' or '#' in a password makes the rest of it look like a path.
	if err != nil || parsed.Host == "" || parsed.RawQuery+parsed.Fragment != "" || parsed.User == nil && strings.Contains(rest, "@") && strings.Contains(parsed.Host, ":") {
		shown, _, _ := strings.Cut(afterCredentials, "?")
		return nil, fmt.Errorf("the URL of %s is malformed; in a password, write '/' as %%2F, '?' as %%3F, '#' as %%23 and '%%' as %%25", shown)
	}
	a := &address{scheme: strings.Trim(strings.Replace(scheme, "git+ssh", "ssh", 1), "+"), host: parsed.Hostname(), path: parsed.Path, user: parsed.User.Username()}
	a.password, _ = parsed.User.Password()
	a.port, _ = strconv.Atoi(parsed.Port())
	if parsed.User = nil; a.scheme == "ssh" && a.user != "" {
		parsed.User = url.User(a.user)
	}
	a.shown = strings.TrimSuffix(parsed.String(), "/")
	switch a.scheme {
	case "ssh", "git":
		if strings.HasPrefix(a.path, "/~") {
			a.path = a.path[1:]
		}
	case "http", "https":
	default:
		return nil, fmt.Errorf("%s: pinch reads Git over https, http, ssh and git, and from folders and bundles", a.shown)
	}
	return a, nil
}

// parseShortAddress reads "[user@]host:path", or else a path.
func parseShortAddress(written string) (*address, error) {
	host, path, isRemote := strings.Cut(written, ":")
	if bracketed, rest, ok := strings.Cut(written, "]:"); ok {
		host, path = strings.Replace(bracketed, "[", "", 1), rest
	}
	if !isRemote || strings.Contains(host, "/") {
		return localAddress(written)
	}
	a := &address{scheme: "ssh", host: host, path: path, shown: written}
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		a.user, a.host = host[:at], host[at+1:]
	} else if at := strings.LastIndexByte(path, '@'); at >= 0 {
		return nil, fmt.Errorf("the URL of %s has a password but no scheme, such as https://", path[at+1:])
	}
	return a, nil
}

func localAddress(path string) (*address, error) {
	path, err := filepath.Abs(sshclient.ExpandHome(path))
	return &address{scheme: "file", path: path, shown: path}, err
}
