package user

import (
	"strconv"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/accounts"
	"pinch/internal/value"
)

type passwordArgs struct {
	Password        string `arg:"password=None" doc:"The password's hash, or with hash_password the password."`
	HashPassword    bool   `arg:"hash_password=False" doc:"Hash the password with SHA-512."`
	EnforcePassword bool   `arg:"enforce_password=True" doc:"Set the password again after the user changed it."`
	EmptyPassword   bool   `arg:"empty_password=False" doc:"Allow logging in with no password."`
	PasswordLock    *bool  `arg:"password_lock=None" doc:"Bar the password from use, or lift that."`
	Date            *int   `arg:"date=None" doc:"The day of the last password change, counted from 1970. 0 forces a change."`
	MinDays         *int   `arg:"mindays=None" doc:"The fewest days between password changes."`
	MaxDays         *int   `arg:"maxdays=None" doc:"The most days between password changes."`
	InactDays       *int   `arg:"inactdays=None" doc:"The days for which an expired password still works."`
	WarnDays        *int   `arg:"warndays=None" doc:"The days of warning before the password expires."`
	Expire          int    `arg:"expire=None" doc:"The day on which the account expires, counted from 1970. -1 is never."`
}

const redacted = value.String("XXX-REDACTED-XXX")

type ageing struct {
	argument string
	field    accounts.Ageing
	days     int
}

// ageings lists the numbers that the state gives.
func (p *passwordArgs) ageings() (given []ageing) {
	add := func(argument string, field accounts.Ageing, days *int) {
		if days != nil {
			given = append(given, ageing{argument, field, *days})
		}
	}
	add("date", accounts.LastChange, p.Date)
	add("mindays", accounts.MinDays, p.MinDays)
	add("maxdays", accounts.MaxDays, p.MaxDays)
	add("inactdays", accounts.InactiveDays, p.InactDays)
	add("warndays", accounts.WarnDays, p.WarnDays)
	if p.Expire != 0 {
		add("expire", accounts.Expire, &p.Expire)
	}
	return given
}

func (p *passwordArgs) unlocks() bool { return p.PasswordLock != nil && !*p.PasswordLock }

// passwordPlan turns one entry of /etc/shadow into another.
type passwordPlan struct {
	before, after accounts.Shadow
	// differences names each argument that is not met, for a dry run's comment.
	differences *value.Dict
}

// planPassword reads /etc/shadow only if it must, so that any user can check the rest.
func (a *account) planPassword(h *system.Host) (passwordPlan, error) {
	plan := passwordPlan{differences: value.NewDict()}
	if a.Password == "" && !a.EmptyPassword && a.PasswordLock == nil && a.ageings() == nil {
		return plan, nil
	}
	var err error
	if plan.before, err = accounts.ShadowOf(h, a.Name); err != nil {
		return plan, err
	}
	plan.after = plan.before
	if err := a.planHash(&plan); err != nil {
		return plan, err
	}
	for _, given := range a.ageings() {
		if plan.after.Days[given.field] = given.days; plan.before.Days[given.field] != given.days {
			plan.differences.Set(given.argument, value.Int(given.days))
		}
	}
	if lock := a.PasswordLock; lock != nil && *lock != plan.after.Locked() {
		plan.differences.Set("password_lock", value.Bool(*lock))
		if *lock {
			plan.after.Hash = "!" + plan.after.Hash
		} else {
			plan.after.Hash = accounts.Unlocked(plan.after.Hash)
		}
	}
	return plan, nil
}

func (a *account) planHash(plan *passwordPlan) (err error) {
	current, wanted := plan.before.Hash, a.Password
	isUnset := strings.Trim(current, "!") == "" && current != ""
	if a.PasswordLock != nil && *a.PasswordLock && current != wanted {
		current = strings.TrimPrefix(current, "!")
	}
	switch {
	case a.EmptyPassword && current != "":
		plan.after.Hash = ""
		plan.differences.Set("empty_password", value.True)
	case a.EmptyPassword || wanted == "" || !a.EnforcePassword && !isUnset:
	default:
		if a.HashPassword {
			wanted, err = accounts.HashLike(wanted, current)
		}
		if a.unlocks() {
			wanted = accounts.Unlocked(wanted)
		}
		if wanted != current {
			plan.after.Hash = wanted
			plan.differences.Set("passwd", redacted)
		}
	}
	return err
}

func (a *account) applyPassword(w system.Writer, plan passwordPlan) error {
	newHash := plan.differences.Has("passwd") || plan.differences.Has("empty_password")
	var err error
	if newHash {
		err = accounts.SetHash(w, a.Name, plan.after.Hash)
	} else if plan.after.Locked() != plan.before.Locked() {
		err = accounts.SetLocked(w, a.Name, plan.after.Locked())
	}
	for _, given := range a.ageings() {
		// A new password also sets the day of the last change.
		if err == nil && (plan.differences.Has(given.argument) || newHash && given.field == accounts.LastChange) {
			err = accounts.SetAgeing(w, a.Name, given.field, strconv.Itoa(given.days))
		}
	}
	if err == nil && a.unlocks() && plan.after.Locked() {
		return accounts.ErrNothingToUnlock
	}
	return err
}
