package nixcache

import (
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/system/files"
)

type login struct{ user, password string }

// netrc has the logins for each host, and under "" the default one.
type netrc map[string][]*login

func readNetrc(h *system.Host, path string) (netrc, error) {
	if path == "" {
		return nil, nil
	}
	data, err := files.ReadFile(h, path)
	if files.IsAbsent(err) || errors.Is(err, fs.ErrPermission) { // It is often for root alone.
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if source, err := diag.Decode(path, data); err == nil {
		return parseNetrc(source.Text), nil
	}
	return parseNetrc(string(data)), nil
}

// parseNetrc reads as curl does, which Nix uses.
func parseNetrc(text string) netrc {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	first, escape := regexp.MustCompile(`^\s*(?:"((?:\\.|[^"\\])*)"|(\S*))`), regexp.MustCompile(`\\.`)
	next := func() string {
		word := first.FindStringSubmatch(text)
		text = text[len(word[0]):]
		return word[2] + escape.ReplaceAllStringFunc(word[1], func(pair string) string {
			return strings.NewReplacer("n", "\n", "r", "\r", "t", "\t").Replace(pair[1:])
		})
	}
	logins, current := netrc{}, &login{}
	start := func(host string) {
		current = &login{}
		logins[host] = append(logins[host], current)
	}
	for text != "" {
		switch word := strings.ToLower(next()); {
		case strings.HasPrefix(word, "#"):
			_, text, _ = strings.Cut(text, "\n")
		case word == "macdef":
			_, text, _ = strings.Cut(text, "\n\n")
		case word == "machine":
			start(strings.ToLower(next()))
		case word == "default":
			start("")
		case word == "login":
			current.user = next()
		case word == "password":
			current.password = next()
		}
	}
	return logins
}

// addTo gives an address with no password the first login that fits its host, and its user if it has one.
func (n netrc) addTo(address url.URL) *url.URL {
	if _, complete := address.User.Password(); complete {
		return &address
	}
	for _, found := range slices.Concat(n[strings.ToLower(address.Hostname())], n[""]) {
		if user := address.User.Username(); user == "" || user == found.user {
			address.User = url.UserPassword(found.user, found.password)
			break
		}
	}
	return &address
}

// signIn gives a redirect the login of its own host, but not the default one, nor one that would cross the network in the clear.
func (n netrc) signIn(next *http.Request) {
	downgraded := next.URL.Scheme != "https" && next.Response.Request.URL.Scheme == "https"
	if found := n[strings.ToLower(next.URL.Hostname())]; found != nil && !downgraded && next.Header.Get("Authorization") == "" {
		next.SetBasicAuth(found[0].user, found[0].password)
	}
}
