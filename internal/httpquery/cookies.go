package httpquery

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/fileserver/web"
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/source"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type cookieArgs struct {
	Cookies    value.Value  `arg:"cookies=None" doc:"Keep the cookies of an answer, and send them to the same host later."`
	Jar        string       `arg:"cookie_jar=None" doc:"Their file, in Netscape's format. By default one in the cache."`
	_          call.Ignored `arg:"cookie_format='lwp'"`
	Session    bool         `arg:"persist_session=False" doc:"The same as cookies."`
	SessionJar string       `arg:"session_cookie_jar=None" doc:"The same as cookie_jar."`
}

const jarHeading = "# Netscape HTTP Cookie File"

// The fields of a line in the jar.
const (
	hostField = iota
	_         // whether hosts under it get the cookie too
	pathField
	secureField
	expiryField
	nameField
	valueField
	fieldCount
)

func (a *cookieArgs) keepsCookies() bool { return a.Session || value.Truth(a.Cookies) }

func (a *cookieArgs) openJar(c *minion.Context) (file string, lines []string, err error) {
	file = cmp.Or(a.Jar, a.SessionJar, source.InCache(c, "cookies.jar"))
	text, _, err := files.ReadForEdit(c.Host, file)
	if lines = textedit.SplitLines(cmp.Or(text, jarHeading)); err == nil && !strings.Contains(lines[0], "HTTP Cookie File") {
		err = fmt.Errorf("%s is not a file of cookies in Netscape's format", file)
	}
	return file, lines, err
}

func fieldsOf(line string) []string {
	return strings.Split(strings.TrimPrefix(line, "#HttpOnly_"), "\t")
}

func (a *cookieArgs) addCookies(c *minion.Context, r *web.Request) error {
	to, malformed := url.Parse(r.URL)
	if !a.keepsCookies() || malformed != nil {
		return nil //nolint:nilerr // Sending reports it.
	}
	_, lines, err := a.openJar(c)
	var pairs []string
	for _, line := range lines {
		f := fieldsOf(line)
		if len(f) != fieldCount || !strings.EqualFold(strings.TrimPrefix(f[hostField], "."), to.Hostname()) {
			continue
		}
		expiry, _ := strconv.ParseInt(f[expiryField], 10, 64) // With none it lasts.
		if (expiry == 0 || expiry > time.Now().Unix()) && (f[secureField] != "TRUE" || to.Scheme == "https") &&
			files.Within(path.Clean(f[pathField]), path.Clean("/"+to.Path)) {
			pairs = append(pairs, f[nameField]+"="+f[valueField])
		}
	}
	if len(pairs) > 0 {
		r.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
	return err
}

func (a *cookieArgs) storeCookies(c *minion.Context, w system.Writer, answer *http.Response) error {
	if !a.keepsCookies() || len(answer.Cookies()) == 0 {
		return nil
	}
	file, lines, err := a.openJar(c)
	if err == nil && a.Jar+a.SessionJar == "" {
		err = source.MakeCacheDirs(c, w, filepath.Dir(file))
	}
	if err != nil {
		return err
	}
	for _, cookie := range answer.Cookies() {
		fresh := jarFields(answer.Request.URL, cookie)
		lines = append(slices.DeleteFunc(lines, func(line string) bool {
			f := fieldsOf(line)
			return len(f) == fieldCount && f[hostField] == fresh[hostField] && f[pathField] == fresh[pathField] && f[nameField] == cookie.Name
		}), strings.Join(fresh, "\t"))
	}
	return files.Write(w, file, files.Text(textedit.JoinLines(lines)), files.Attrs{}.WithMode(0o600))
}

func jarFields(from *url.URL, cookie *http.Cookie) []string {
	var expiry int64
	if cookie.MaxAge != 0 {
		expiry = time.Now().Unix() + int64(cookie.MaxAge)
	} else if !cookie.Expires.IsZero() {
		expiry = max(cookie.Expires.Unix(), 1)
	}
	under := cmp.Or(cookie.Path, path.Dir(cmp.Or(from.EscapedPath(), "/")))
	secure := strings.ToUpper(strconv.FormatBool(cookie.Secure))
	return []string{from.Hostname(), "FALSE", under, secure, strconv.FormatInt(expiry, 10), cookie.Name, cookie.Value}
}
