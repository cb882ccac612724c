package accounts

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/value"
)

// Shadow is a user's password and its ageing.
type Shadow struct {
	// Name is empty if the user has no entry.
	Name, Hash string
	// Days holds a value, or Never, for each Ageing.
	Days [6]int
}

// Never is an ageing field that is not set.
const Never = -1

// Ageing is one of the numbers in a Shadow.
type Ageing int

// The fields, in the order of /etc/shadow. LastChange and Expire count days since 1970.
const (
	LastChange Ageing = iota
	MinDays
	MaxDays
	WarnDays
	InactiveDays
	Expire
)

// NoPassword is the hash of a new user.
const NoPassword = "!"

// Locked reports whether the password is barred from use.
func (s Shadow) Locked() bool { return strings.HasPrefix(s.Hash, "!") }

// Unlocked returns the hash without its lock. Where the lock is all there is, that
// stays, since an empty hash lets anyone log in.
func Unlocked(hash string) string { return cmp.Or(strings.TrimLeft(hash, "!"), hash) }

func shadows(h *system.Host) (map[string]Shadow, error) {
	file := system.Shared(h, func() *system.Parsed[map[string]Shadow] { return &system.Parsed[map[string]Shadow]{} })
	return file.Get(h.Root+"/etc/shadow", func(data []byte) map[string]Shadow {
		entries := map[string]Shadow{}
		for _, line := range slices.Backward(strings.Split(string(data), "\n")) {
			fields := append(strings.Split(line, ":"), make([]string, 7)...)
			entry := Shadow{Name: fields[0], Hash: fields[1]}
			for i := range entry.Days {
				var err error
				if entry.Days[i], err = strconv.Atoi(fields[2+i]); err != nil {
					entry.Days[i] = Never
				}
			}
			if entry.Name != "" {
				entries[entry.Name] = entry
			}
		}
		return entries
	})
}

// ShadowOf returns a user's entry. Only root can read them.
func ShadowOf(h *system.Host, name string) (Shadow, error) {
	if entry, ok := system.Expected[Shadow](h.Forecast, name); ok {
		return entry, nil
	}
	entries, err := shadows(h)
	return entries[name], err
}

// ShadowNames lists the users that have an entry.
func ShadowNames(h *system.Host) ([]string, error) {
	entries, err := shadows(h)
	return slices.Sorted(maps.Keys(entries)), err
}

// ExpectShadow records the entry that a dry run would leave.
func ExpectShadow(f *system.Forecast, name string, entry Shadow) { system.Expect(f, name, entry) }

// Info describes the entry as shadow.info does.
func (s Shadow) Info() *value.Dict {
	info := value.NewDict().Set("name", value.String(s.Name)).Set("passwd", value.String(s.Hash))
	for i, key := range []string{"lstchg", "min", "max", "warn", "inact", "expire"} {
		if info.Set(key, value.Int(s.Days[i])); s.Name == "" {
			info.Set(key, value.String(""))
		}
	}
	return info
}

// SetHash stores a password's hash, which no command line ever shows.
func SetHash(w system.Writer, name, hash string) error {
	if hash == "" {
		return new(command{"passwd", "-d"}).run(w, name)
	}
	if strings.ContainsAny(name+hash, ":\n") {
		return errors.New("the hash of a password cannot hold a colon or a line break")
	}
	return new(command{"chpasswd", "-e"}).patiently(w, name+":"+hash+"\n")
}

// ErrNothingToUnlock refuses to lift a lock that has no password behind it.
var ErrNothingToUnlock = errors.New("there is no password to unlock, and without the lock anyone could log in; give a password, or empty_password")

// SetLocked bars a password from use, or lifts that.
func SetLocked(w system.Writer, name string, locked bool) error {
	if locked {
		return new(command{"passwd", "-l"}).run(w, name)
	}
	entry, err := ShadowOf(w.Host(), name)
	if err != nil {
		return err
	}
	locks := len(entry.Hash) - len(Unlocked(entry.Hash))
	if entry.Locked() && locks == 0 {
		return ErrNothingToUnlock
	}
	for range max(locks, 1) { // Debian's passwd lifts one at a time.
		if err := new(command{"passwd", "-u"}).run(w, name); err != nil {
			return err
		}
	}
	return nil
}

// SetAgeing sets one field, to a number or for a date also to YYYY-MM-DD.
func SetAgeing(w system.Writer, name string, field Ageing, text string) error {
	flag := []string{"--lastday", "--mindays", "--maxdays", "--warndays", "--inactive", "--expiredate"}[field]
	return new(command{"chage", flag + "=" + text}).run(w, name)
}
