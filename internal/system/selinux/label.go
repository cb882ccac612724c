package selinux

import (
	"cmp"
	"regexp"
	"strings"

	"pinch/internal/system"
	"pinch/internal/system/files"
)

// Label is the user, role, type and range of a file.
type Label [4]string

func (l Label) String() string { return strings.Join(l[:], ":") }

// LabelOf reads a file's label.
func LabelOf(h *system.Host, path string) (label Label, err error) {
	text, err := files.Label(h, path)
	if copy(label[:], strings.SplitN(text, ":", len(label))) < len(label) {
		err = cmp.Or(err, system.Missing("Failed to get selinux attributes"))
	}
	return label, err
}

// Set labels a file. persist adds that to the policy, so that a relabelling keeps it.
func (l Label) Set(w system.Writer, path string, persist bool) error {
	if err := files.SetLabel(w, path, l.String()); err != nil || !persist {
		return err
	}
	rule := FileRuleArgs{Name: regexp.QuoteMeta(path), User: l[0], Type: l[2], Level: l[3]}
	found, _, err := rule.Find(w.Host())
	if err != nil {
		return err
	}
	return rule.Set(found != nil).Apply(w)
}
