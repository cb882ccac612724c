package apache

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"pinch/internal/httpquery"
	"pinch/internal/minion"
	"pinch/internal/system/program"
	"pinch/internal/value"
)

type statusArgs struct {
	Profile string `arg:"profile='default'" doc:"An entry of the option apache.server-status, with url, user, pass and timeout."`
}

func status(c *minion.Context, a *statusArgs) (value.Value, error) {
	profiles, err := c.Merged("apache.server-status")
	if err != nil {
		return nil, err
	}
	profile := profiles.Dict(a.Profile)
	if profile == nil && a.Profile != "default" {
		return nil, fmt.Errorf("apache.server-status has no '%s'", a.Profile)
	}
	c.Secrets.Add(profile.Text("pass"))
	seconds, _ := strconv.ParseFloat(profile.Text("timeout"), 64) // Without one, the default holds.
	query := httpquery.Query{
		Method: "GET", Username: profile.Text("user"), Password: profile.Text("pass"), Timeout: cmp.Or(seconds, 5), RaiseError: true, DecodeBody: true,
	}
	answer, err := query.Ask(c, cmp.Or(profile.Text("url"), "http://localhost/server-status")+"?auto", false)
	if err != nil || answer.Has("error") {
		return nil, cmp.Or(err, fmt.Errorf("Apache gives no status: %s", answer.Text("error")))
	}
	return figures(answer.Text("body"))
}

func figures(report string) (value.Value, error) {
	all := value.NewDict()
	for _, line := range program.Lines(report) {
		key, text, found := strings.Cut(line, ": ")
		if whole, isWhole := value.ParseInt(text, 10); isWhole {
			all.Set(key, whole)
		} else if number, err := strconv.ParseFloat(text, 64); err == nil {
			all.Set(key, value.Float(number))
		} else if found {
			all.Set(key, value.String(text))
		}
	}
	if !all.Has("Scoreboard") {
		return nil, fmt.Errorf("the page is not that of mod_status: it starts with %.40q", report)
	}
	workers := value.NewDict()
	for _, state := range strings.Split("_SRWKDCLGI.", "") {
		workers.Set(state, value.Int(strings.Count(all.Text("Scoreboard"), state)))
	}
	return all.Set("Scoreboard", workers), nil
}
