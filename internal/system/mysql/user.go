package mysql

import (
	"crypto/sha1" //nolint:gosec // The format of mysql_native_password.
	"errors"
	"fmt"
	"strings"

	"pinch/internal/call"
	"pinch/internal/system"
	"pinch/internal/value"
)

// NativePlugin is the one way to log in whose hash can be compared.
const NativePlugin = "mysql_native_password"

// Account is a user at a host.
type Account struct{ Name, Host string }

func (a Account) String() string { return a.Name + "@" + a.Host }
func (a Account) quoted() string { return literal(a.Name) + "@" + literal(a.Host) }

// Login holds the arguments that say how an account logs in.
type Login struct {
	Secret       call.Password `arg:"password=None" doc:"Its password."`
	Hash         string        `arg:"password_hash=None" doc:"The hash of it."`
	Passwordless call.Flag     `arg:"allow_passwordless=False" doc:"Accept an account with no password."`
	UnixSocket   call.Flag     `arg:"unix_socket=False" doc:"With no password, admit the host's user of that name."`
	_            call.Ignored  `arg:"password_column=None"`
	Plugin       string        `arg:"auth_plugin='mysql_native_password'" doc:"The server's plugin that checks the password."`
}

// HasPassword reports whether one is given.
func (l Login) HasPassword() bool { return l.Secret != "" || l.Hash != "" }

// Check refuses an account that is open by mistake.
func (l Login) Check() error {
	if !l.HasPassword() && !bool(l.Passwordless || l.UnixSocket) {
		return errors.New("either password or password_hash must be given, unless allow_passwordless is True")
	}
	return nil
}

func (l Login) hash() string {
	if l.Secret == "" {
		return l.Hash
	}
	once := sha1.Sum([]byte(l.Secret))           //nolint:gosec // As above.
	return fmt.Sprintf("*%X", sha1.Sum(once[:])) //nolint:gosec // As above.
}

// Accounts gives all of them.
func (s Server) Accounts(h *system.Host) (accounts []Account, err error) {
	rows, err := s.rows(h, "SELECT User, Host FROM mysql.user")
	for _, row := range rows {
		accounts = append(accounts, Account{row[0], row[1]})
	}
	return accounts, err
}

// Find reports whether an account exists, and whether it logs in that way.
func (s Server) Find(h *system.Host, a Account, l Login) (exists, matches bool, err error) {
	rows, err := s.rows(h, "SELECT plugin, authentication_string FROM mysql.user WHERE User = "+literal(a.Name)+" AND Host = LOWER("+literal(a.Host)+")")
	if len(rows) == 0 {
		return false, false, err
	}
	switch plugin, stored := rows[0][0], rows[0][1]; {
	case !l.HasPassword() && bool(l.UnixSocket):
		return true, strings.HasSuffix(plugin, "_socket"), nil
	case l.Secret != "" && l.Plugin != NativePlugin:
		if plugin != l.Plugin {
			return true, false, nil
		}
		matches, err = s.hasPassword(h, a, string(l.Secret))
		return true, matches, err
	default:
		return true, stored == l.hash(), nil
	}
}

// hasPassword tries one whose hash cannot be compared. Where the account cannot be reached from here, it is taken to be right.
func (s Server) hasPassword(h *system.Host, a Account, password string) (bool, error) {
	candidates, err := s.column(h, "SELECT Host FROM mysql.user WHERE User IN ('', "+literal(a.Name)+") AND SUBSTRING_INDEX(USER(), '@', -1) LIKE Host")
	if err != nil || len(candidates) != 1 || !strings.EqualFold(candidates[0], a.Host) {
		return true, err
	}
	admitted, err := s.Admits(h, a.Name, password)
	return admitted || err != nil, nil // The server has just answered, so an error is about the account, such as a lock.
}

// Info gives the row of mysql.user for an account, if there is one.
func (s Server) Info(h *system.Host, a Account) (*value.List, error) {
	return s.Records(h, "SELECT * FROM mysql.user WHERE User = "+literal(a.Name)+" AND Host = LOWER("+literal(a.Host)+")")
}

// Admits reports whether a user can log in with a password. A server that is down is an error.
func (s Server) Admits(h *system.Host, user, password string) (bool, error) {
	s.User, s.Password, s.StartIn, s.DefaultFile = user, password, "", "" // A password in that file would win.
	_, err := s.Version(h)
	if hasCode(err, wrongPassword) || hasCode(err, wrongSocketUser) {
		return false, nil
	}
	return err == nil, err
}

// SaveAccount carries out "CREATE" or "ALTER". The native plugin gets only a hash, so that no log holds the password.
func (s Server) SaveAccount(command string, a Account, l Login) system.Action {
	return func(w system.Writer) error {
		version, err := s.Version(w.Host())
		if err = errors.Join(l.Check(), err); err != nil {
			return err
		}
		socket, password := "auth_socket", " BY "+literal(string(l.Secret))
		if strings.Contains(version, "MariaDB") {
			socket, password = "unix_socket", " AS PASSWORD("+literal(string(l.Secret))+")"
		}
		how := "WITH " + identifier(l.Plugin) + " AS " + literal(l.hash())
		switch {
		case !l.HasPassword() && bool(l.UnixSocket):
			how = "WITH " + socket
		case !l.HasPassword():
			how = "BY ''"
		case l.Secret != "" && l.Plugin != NativePlugin:
			how = "WITH " + identifier(l.Plugin) + password
		}
		return s.execute(command + " USER " + a.quoted() + " IDENTIFIED " + how)(w)
	}
}

// DropAccount removes an account.
func (s Server) DropAccount(a Account) system.Action { return s.execute("DROP USER " + a.quoted()) }
