package sshkeys

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // OpenSSH hashes host names with it.
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/process"
	"pinch/internal/value"
)

// HostKey is a line of known_hosts.
type HostKey struct{ Hosts, Type, Data, Fingerprint string }

// Server is a host whose keys are wanted.
type Server struct {
	Name string
	Port int
	// Type, if set, limits it to one type of key.
	Type string
	// Algorithm makes the fingerprints.
	Algorithm string
	// Hashed hides the name in new lines.
	Hashed  bool
	Timeout int
}

func (s Server) label() string {
	if s.Port == 0 || s.Port == 22 {
		return strings.ToLower(s.Name)
	}
	return fmt.Sprintf("[%s]:%d", strings.ToLower(s.Name), s.Port)
}

func (s Server) check() error {
	if s.Name == "" || strings.ContainsAny(s.Name[:1], "-#@") || strings.ContainsAny(s.Name, " \t\r\n") {
		return fmt.Errorf("%q is not a host name", s.Name)
	}
	_, err := Fingerprint("", s.Algorithm)
	return err
}

func newSalt() []byte { return []byte(rand.Text()[:sha1.Size]) }

func hashName(name string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(name))
	return "|1|" + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// parse reads a line, if it holds a key of this server.
func (s Server) parse(line string) (k HostKey, ok bool) {
	fields := strings.Fields(line)
	if len(fields) < 3 || fields[0][0] == '#' || fields[0][0] == '@' {
		return k, false
	}
	ok = fields[0] == s.label() || slices.Contains(strings.Split(strings.ToLower(fields[0]), ","), s.label())
	if parts := strings.Split(fields[0], "|"); len(parts) == 4 {
		salt, err := base64.StdEncoding.DecodeString(parts[2])
		ok = err == nil && hashName(s.label(), salt) == fields[0]
	}
	fingerprint, err := Fingerprint(fields[2], s.Algorithm)
	return HostKey{fields[0], fields[1], fields[2], fingerprint}, ok && err == nil
}

func (s Server) keys(lines []string) (keys []HostKey) {
	for _, line := range lines {
		if k, ok := s.parse(line); ok {
			keys = append(keys, k)
		}
	}
	return keys
}

// wants reports whether a key is of the type asked for.
func (s Server) wants(k HostKey) bool {
	full, _ := fullType(s.Type) // An unknown type matches no key.
	return s.Type == "" || k.Type == full || s.Type == "ecdsa" && strings.HasPrefix(k.Type, "ecdsa-")
}

// given returns a key that is known beforehand.
func (s Server) given(data string) (HostKey, error) {
	if s.Type == "" || !isKey(data) {
		return HostKey{}, errors.New(`"key" must be in base64, and needs "enc" for its type`)
	}
	full, err := fullType(s.Type)
	return HostKey{Hosts: s.label(), Type: full, Data: data}, err
}

// Scan asks the server for its keys.
func (s Server) Scan(h *system.Host) ([]HostKey, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	argv := []string{"ssh-keyscan", "-T", strconv.Itoa(s.Timeout), "-p", strconv.Itoa(cmp.Or(s.Port, 22))}
	if s.Type != "" {
		argv = append(argv, "-t", s.Type)
	}
	if s.Hashed {
		argv = append(argv, "-H")
	}
	scanned, err := process.Query(h, process.Command{Argv: append(argv, s.Name)})
	return s.keys(strings.Split(scanned.Stdout, "\n")), err
}

// Describe returns keys as Salt lists them, or None.
func Describe(keys []HostKey) value.Value {
	if len(keys) == 0 {
		return value.None
	}
	list := value.NewList()
	for _, k := range keys {
		d := value.NewDict().Set("hostname", value.String(k.Hosts)).Set("key", value.String(k.Data)).Set("enc", value.String(k.Type))
		if k.Fingerprint != "" {
			d.Set("fingerprint", value.String(k.Fingerprint))
		}
		list.Append(d)
	}
	return list
}

// Known is a known_hosts file, being edited for one server. It is a system.Plan.
type Known struct {
	file
	server Server
}

// KnownPath returns path, or else the usual file of a user or of the system.
func KnownPath(user, path string) string {
	if user == "" {
		return cmp.Or(path, "/etc/ssh/ssh_known_hosts")
	}
	return cmp.Or(path, ".ssh/known_hosts")
}

// OpenKnown reads it.
func OpenKnown(h *system.Host, user, path string, server Server) (Known, error) {
	f, err := open(h, user, KnownPath(user, path))
	return Known{f, server}, cmp.Or(err, server.check())
}

// Keys returns the server's keys of all types.
func (k Known) Keys() []HostKey { return k.server.keys(k.Lines()) }

// Set puts these keys in the place of the server's keys of the wanted type.
func (k Known) Set(keys ...HostKey) error {
	k.DeleteFunc(func(line string) bool {
		old, ok := k.server.parse(line)
		return ok && k.server.wants(old)
	})
	for _, key := range keys {
		if k.server.Hashed && !strings.HasPrefix(key.Hosts, "|") {
			key.Hosts = hashName(k.server.label(), newSalt())
		}
		k.Append(key.Hosts + " " + key.Type + " " + key.Data)
	}
	if len(keys) == 0 {
		return nil
	}
	return k.homeless
}

// HashNames plans to hide the names in a known_hosts file. Patterns and marked lines cannot be hidden.
func HashNames(h *system.Host, user, path string) (system.Plan, error) {
	f, err := open(h, user, KnownPath(user, path))
	if err != nil {
		return nil, err
	}
	for i, line := range slices.Backward(f.Lines()) {
		names, rest := cutField(strings.TrimSpace(line))
		if rest == "" || strings.ContainsAny(names, "#@|*?!") {
			continue
		}
		var hidden []string
		for name := range strings.SplitSeq(strings.ToLower(names), ",") {
			hidden = append(hidden, hashName(name, newSalt())+" "+rest)
		}
		f.Replace(i, i+1, hidden...)
	}
	return f, nil
}
