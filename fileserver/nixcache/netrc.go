package nixcache

import (
	"errors"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/system/files"
)

type login struct{ user, password string }

// netrc has the login for each host, and under "" the default one.
type netrc map[string]*login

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

func parseNetrc(text string) netrc {
	text = regexp.MustCompile(`(?m)^\s*#.*`).ReplaceAllString(text, "")
	words := regexp.MustCompile(`"(\\.|[^"\\])*"|\S+`).FindAllString(text, -1)
	next := func() (word string) {
		if len(words) > 0 {
			word, words = words[0], words[1:]
		}
		if plain, err := strconv.Unquote(word); err == nil && word[0] == '"' {
			return plain
		}
		return word
	}
	logins, current := netrc{}, &login{}
	start := func(host string) {
		if current = (&login{}); logins[host] == nil {
			logins[host] = current
		}
	}
	for len(words) > 0 {
		switch next() {
		case "machine":
			start(strings.ToLower(next()))
		case "default":
			start("")
		case "login":
			current.user = next()
		case "password":
			current.password = next()
		}
	}
	return logins
}

// of returns "USER:PASSWORD", or "".
func (n netrc) of(host string) string {
	for _, name := range []string{strings.ToLower(host), ""} {
		if found := n[name]; found != nil {
			return found.user + ":" + found.password
		}
	}
	return ""
}
