// Package http is the http state module.
package http

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pinch/fileserver/web"
	"pinch/internal/call"
	"pinch/internal/httpquery"
	"pinch/internal/state"
	"pinch/internal/system"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// Functions declares the http states.
func Functions() []*state.Function {
	return []*state.Function{
		state.Declare("http.query", "Sends an HTTP request, and fails unless the answer is as expected.", query),
		state.Declare("http.wait_for_successful_query", "Repeats an HTTP request until the answer is as expected.", waitForSuccess),
	}
}

type queryArgs struct {
	Name       string      `arg:"name" doc:"The URL."`
	Match      *string     `arg:"match=None" doc:"What the body must hold."`
	MatchType  string      `arg:"match_type='string'" doc:"string, or pcre for a regular expression."`
	Status     value.Value `arg:"status=None" doc:"The status code that the answer must have."`
	StatusType string      `arg:"status_type='string'" doc:"string, list or pcre."`
	WaitFor    *float64    `arg:"wait_for=None" doc:"Seconds for which to try again. When waiting for success, 300 by default."`
	httpquery.Query
}

func query(c *state.Context, a *queryArgs) (state.Result, error) {
	return a.run(c, *cmp.Or(a.WaitFor, new(0.0)), func(answer *value.Dict, _ state.Result) bool { return !answer.Has("error") })
}

func waitForSuccess(c *state.Context, a *queryArgs) (state.Result, error) {
	return a.run(c, *cmp.Or(a.WaitFor, new(300.0)), func(_ *value.Dict, verdict state.Result) bool { return verdict.Status == state.Succeeded })
}

// run is a change, since a request may change the server.
func (a *queryArgs) run(c *state.Context, seconds float64, enough func(*value.Dict, state.Result) bool) (state.Result, error) {
	if a.Match == nil && value.IsNone(a.Status) {
		return state.Fail(" Either match text (match) or a status code (status) is required."), nil
	}
	a.Text = true
	return c.Change(state.Change{
		Expect:  state.NothingNew,
		Preview: func() (state.Result, error) { return a.preview(c) },
		Apply: func(w system.Writer) (verdict state.Result, err error) {
			var answer *value.Dict
			err = a.Retry(c.Host.Context, seconds, func() (_ bool, err error) {
				if answer, err = a.Ask(c.Context, a.Name, true); err == nil {
					verdict, err = a.judge(answer)
				}
				return enough(answer, verdict), err
			})
			if err != nil {
				return verdict, err
			}
			return verdict, a.Save(c.Context, w, answer)
		},
	})
}

func (a *queryArgs) preview(c *state.Context) (verdict state.Result, err error) {
	answer, note := value.NewDict().Set("test", value.True), " (TEST MODE)"
	if a.TestURL != "" {
		note = " (TEST MODE, TEST URL WAS: " + web.Redact(a.TestURL) + ")"
		answer, err = a.Ask(c.Context, a.TestURL, true)
	}
	if err == nil {
		verdict, err = a.judge(answer)
	}
	verdict.Status, verdict.Comment = state.Pending, verdict.Comment+note
	return verdict, err
}

func (a *queryArgs) judge(answer *value.Dict) (state.Result, error) {
	verdict := state.Result{Extra: value.NewDict().Set("data", answer)}
	var sentences []string
	note := func(subject string, found bool) {
		if !found {
			verdict.Status = state.Failed
			subject += " not"
		}
		sentences = append(sentences, subject+" found.")
	}
	for _, check := range []func(*value.Dict, func(string, bool)) error{a.checkBody, a.checkStatus} {
		if err := check(answer, note); err != nil {
			return verdict, err
		}
	}
	verdict.Comment = strings.Join(sentences, " ")
	return verdict, nil
}

func (a *queryArgs) checkBody(answer *value.Dict, note func(string, bool)) error {
	switch body := answer.Text("text"); {
	case a.Match == nil:
	case a.MatchType == "string":
		note(`Match text "`+*a.Match+`" was`, strings.Contains(body, *a.Match))
	case a.MatchType == "pcre":
		found, err := textedit.Search(*a.Match, 0, body)
		note(`Match pattern "`+*a.Match+`" was`, found)
		return err
	default:
		return call.BadArgument("match_type", "match_type must be string or pcre")
	}
	return nil
}

func (a *queryArgs) checkStatus(answer *value.Dict, note func(string, bool)) error {
	switch have, want := answer.Text("status"), value.Str(a.Status); {
	case value.IsNone(a.Status):
	case a.StatusType == "string":
		note("Status "+want+" was", have == want)
	case a.StatusType == "list" && slices.Contains(value.Strings(a.Status), have):
		note("Status "+have+" was", true)
	case a.StatusType == "list":
		note(fmt.Sprintf("Statuses %s were", want), false)
	case a.StatusType == "pcre":
		found, err := textedit.Search(want, 0, have)
		note(`Status pattern "`+want+`" was`, found)
		return err
	default:
		return call.BadArgument("status_type", "status_type must be string, list or pcre")
	}
	return nil
}
