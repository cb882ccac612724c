package file

import (
	"errors"
	"strings"

	"pinch/internal/source"
	"pinch/internal/state"
	"pinch/internal/system/files/owner"
	"pinch/internal/value"
)

// verifyManaged renders the content, if that needs nothing but the tree and the pillar.
func verifyManaged(c *state.Context, a *managedArgs) (err error) {
	if a.Name, err = absolute(c, withAnyHome(c, a.Name)); err != nil {
		return err
	}
	accumulateAhead(c, a.Name)
	text, hasText, err := a.text(c)
	if url, isOne := a.Source.(value.String); isOne && !hasText && a.Replace {
		spec := a.Spec(a.Name)
		spec.URL = string(url)
		err = spec.CheckHashed()
	}
	if hasText && value.Truth(a.Source) {
		return errTwoSources
	} else if hasText && err == nil {
		_, err = a.renderText(c, text)
	}
	if hasText || err != nil || a.Template == "" {
		return err
	}
	for _, url := range value.Strings(a.Source) {
		if !strings.HasPrefix(url, "salt://") {
			break // It may be the one that a run finds first.
		}
		if from, err := source.Fetch(c.Context, url); err == nil {
			extra := &extraVars{given: a.Extra}
			if _, err = a.renderSource(c, from, extra); err != nil {
				return err
			}
			return extra.reportStrays(c)
		}
	}
	return nil
}

// withAnyHome makes "~user/" absolute for a user whom the host lacks, since the run may create it.
func withAnyHome(c *state.Context, name string) string {
	if rest, unknown := strings.CutPrefix(owner.ExpandHome(c.Host, name), "~"); unknown {
		return "/home/" + rest
	}
	return name
}

// accumulateAhead gathers what a run would have for the file's template by its turn.
func accumulateAhead(c *state.Context, file string) {
	for _, other := range c.Chunks {
		if other.Function == "accumulated" && other.Module == "file" && other.Args.Text("filename") == file {
			accumulatorsOf(c).add(file, other.Name, value.Items(other.Args.Get("text")))
		}
	}
}

func verifyTexts[A interface{ verify(*state.Context) error }](c *state.Context, a A) error {
	return a.verify(c)
}

func (a *textSourceArgs) verify(c *state.Context) (faults error) {
	for _, url := range append(a.Sources, a.Source) {
		if strings.HasPrefix(url, "salt://") {
			_, err := a.render(c, source.Spec{URL: url})
			faults = errors.Join(faults, err)
		}
	}
	return faults
}

func verifyRecurse(c *state.Context, a *recurseArgs) error {
	a.Name = withAnyHome(c, a.Name)
	p, err := a.plan(c)
	if err != nil || a.Template == "" {
		return err
	}
	var faults []error
	for _, item := range p.files {
		_, err := a.render(c, item, &extraVars{given: a.Extra})
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}
