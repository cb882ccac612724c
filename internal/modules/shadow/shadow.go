// Package shadow holds the execution functions for passwords and their ageing.
package shadow

import (
	"errors"
	"io/fs"

	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/value"
)

// Functions returns the shadow module.
func Functions() []*minion.Function {
	return []*minion.Function{
		minion.DeclareRooted("shadow.info", "Gives a user's password hash and its ageing.", info),
		minion.DeclareRooted("shadow.list_users", "Lists the users in /etc/shadow.", listUsers),
		minion.DeclareRooted("shadow.default_hash", "Gives the hash of a user who has no password yet.", defaultHash),
		minion.DeclareRooted("shadow.gen_password", "Hashes a password.", generate),
		minion.DeclareRooted("shadow.set_password", "Stores a password's hash.", setPassword),
		minion.DeclareRooted("shadow.del_password", "Lets a user log in with no password.", deletePassword),
		minion.DeclareRooted("shadow.lock_password", "Bars a user's password from use.", locking(true)),
		minion.DeclareRooted("shadow.unlock_password", "Lets a user's password be used again.", locking(false)),
		setter[dateArgs]("shadow.set_date", "Sets the day of the last password change.", accounts.LastChange),
		setter[minArgs]("shadow.set_mindays", "Sets the fewest days between password changes.", accounts.MinDays),
		setter[maxArgs]("shadow.set_maxdays", "Sets the most days between password changes.", accounts.MaxDays),
		setter[warnArgs]("shadow.set_warndays", "Sets the days of warning before a password expires.", accounts.WarnDays),
		setter[inactiveArgs]("shadow.set_inactdays", "Sets the days for which an expired password still works.", accounts.InactiveDays),
		setter[expireArgs]("shadow.set_expire", "Sets the day on which an account expires.", accounts.Expire),
	}
}

type (
	named struct {
		Name string `arg:"name" doc:"The user."`
	}
	nameArgs struct {
		named
		minion.StrictlyRooted
	}
	infoArgs struct {
		named
		minion.Rooted
	}
	dateArgs struct {
		named
		Days string `arg:"date" doc:"Days since 1970, or YYYY-MM-DD."`
		minion.StrictlyRooted
	}
	minArgs struct {
		named
		Days string `arg:"mindays" doc:"The days."`
		minion.StrictlyRooted
	}
	maxArgs struct {
		named
		Days string `arg:"maxdays" doc:"The days."`
		minion.StrictlyRooted
	}
	warnArgs struct {
		named
		Days string `arg:"warndays" doc:"The days."`
		minion.StrictlyRooted
	}
	inactiveArgs struct {
		named
		Days string `arg:"inactdays" doc:"The days."`
		minion.StrictlyRooted
	}
	expireArgs struct {
		named
		Days string `arg:"expire" doc:"Days since 1970, YYYY-MM-DD, or -1 for never."`
		minion.StrictlyRooted
	}
	// daysArgs is any of the above: they differ only in the argument's name.
	daysArgs struct {
		named
		Days string
		minion.StrictlyRooted
	}
)

func setter[A dateArgs | minArgs | maxArgs | warnArgs | inactiveArgs | expireArgs](name, doc string, field accounts.Ageing) *minion.Function {
	return minion.DeclareRooted(name, doc, func(c *minion.Context, given *A) (value.Value, error) {
		a := daysArgs(*given)
		return c.Attempt(func(w system.Writer) error { return accounts.SetAgeing(w, a.Name, field, a.Days) })
	})
}

func info(c *minion.Context, a *infoArgs) (value.Value, error) {
	entry, err := accounts.ShadowOf(c.Host, a.Name)
	if errors.Is(err, fs.ErrPermission) { // Salt shows other users an empty entry.
		err = nil
	}
	return entry.Info(), err
}

func listUsers(c *minion.Context, _ *minion.Rooted) (value.Value, error) {
	names, err := accounts.ShadowNames(c.Host)
	return value.StringList(names...), err
}

func defaultHash(*minion.Context, *call.NoArgs) (value.Value, error) {
	return value.String(accounts.NoPassword), nil
}

type generateArgs struct {
	Password  string `arg:"password" doc:"The password."`
	Salt      string `arg:"crypt_salt=None" doc:"The salt. By default a random one."`
	Algorithm string `arg:"algorithm=sha512" doc:"sha512, sha256 or md5."`
}

func generate(_ *minion.Context, a *generateArgs) (value.Value, error) {
	hash, err := accounts.Hash(a.Password, a.Salt, a.Algorithm)
	return value.String(hash), err
}

type passwordArgs struct {
	named
	Hash string       `arg:"password" doc:"The hash."`
	_    call.Ignored `arg:"use_usermod=False"`
	minion.StrictlyRooted
}

func setPassword(c *minion.Context, a *passwordArgs) (value.Value, error) {
	return c.Attempt(func(w system.Writer) error { return accounts.SetHash(w, a.Name, a.Hash) })
}

func deletePassword(c *minion.Context, a *nameArgs) (value.Value, error) {
	return setPassword(c, &passwordArgs{named: a.named})
}

func locking(lock bool) func(*minion.Context, *nameArgs) (value.Value, error) {
	return func(c *minion.Context, a *nameArgs) (value.Value, error) {
		return c.Attempt(func(w system.Writer) error {
			entry, err := accounts.ShadowOf(w.Host(), a.Name)
			if err != nil || entry.Name != "" && entry.Locked() == lock {
				return err
			}
			return accounts.SetLocked(w, a.Name, lock)
		})
	}
}
