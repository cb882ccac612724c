// Package http is the http execution module.
package http

import (
	"pinch/internal/call"
	"pinch/internal/httpquery"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/value"
)

// Functions declares the http functions.
func Functions() []*minion.Function {
	return []*minion.Function{
		call.Declare("http.query", "Sends an HTTP request, and returns the answer's body, or an error.", query),
		call.Declare("http.wait_for_successful_query", "Repeats an HTTP request until it has no error.", waitForSuccess),
	}
}

type urlArgs struct {
	URL string `arg:"url" doc:"The URL."`
}

type queryArgs struct {
	httpquery.Query
	Status bool `arg:"status=False" doc:"Also return the status code."`
	Test   bool `arg:"test=False" doc:"Send nothing, unless to test_url."`
}

func (a *queryArgs) ask(c *minion.Context, url string, seconds float64) (value.Value, error) {
	if a.Test {
		if url = a.TestURL; url == "" {
			return value.NewDict().Set("test", value.True), nil
		}
	}
	var answer *value.Dict
	err := a.Retry(c.Host.Context, seconds, func() (_ bool, err error) {
		answer, err = a.Ask(c, url, a.Status)
		return !answer.Has("error"), err
	})
	if err != nil || !a.Saves() {
		return answer, err
	}
	return system.Write(c.Host, func(w system.Writer) (value.Value, error) { return answer, a.Save(c, w, answer) })
}

func query(c *minion.Context, a *struct {
	urlArgs
	queryArgs
},
) (value.Value, error) {
	return a.ask(c, a.URL, 0)
}

func waitForSuccess(c *minion.Context, a *struct {
	urlArgs
	WaitFor float64 `arg:"wait_for=300" doc:"Seconds after which to give up."`
	queryArgs
},
) (value.Value, error) {
	return a.ask(c, a.URL, a.WaitFor)
}
