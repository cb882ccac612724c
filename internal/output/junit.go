package output

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/value"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string `xml:"name,attr"`
	Hostname string `xml:"hostname,attr"`
	junitCounts
	Time  seconds     `xml:"time,attr"`
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    seconds       `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// seconds are never written with an exponent, which JUnit's readers refuse.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.6f", s), nil }

func headedBy(text string) *junitMessage {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return &junitMessage{first, text}
}

func (c *junitCounts) count(test junitCase) {
	c.Tests++
	switch {
	case test.Failure != nil:
		c.Failures++
	case test.Error != nil:
		c.Errors++
	case test.Skipped != nil:
		c.Skipped++
	}
}

// junit makes a suite of each SLS, and a test of each state.
func (p *printer) junit(host string, data value.Value) error {
	var report junitReport
	for _, test := range p.junitCases(data) {
		i := slices.IndexFunc(report.Suites, func(s *junitSuite) bool { return s.Name == test.Class })
		if i < 0 {
			i, report.Suites = len(report.Suites), append(report.Suites, &junitSuite{Name: test.Class, Hostname: host})
		}
		suite := report.Suites[i]
		suite.Cases, suite.Time = append(suite.Cases, test), suite.Time+test.Time
		suite.count(test)
		report.count(test)
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	p.text(xml.Header, string(text))
	return err
}

func (p *printer) junitCases(data value.Value) (tests []junitCase) {
	all, isRun := results(data)
	if !isRun {
		test := junitCase{Name: p.Opts.Text("fun"), Class: "pinch"}
		if test.Output = plainText(data); p.Failed {
			if faults, ok := data.(*value.List); ok {
				test.Output = strings.Join(value.Strings(faults), "\n")
			}
			test.Error, test.Output = headedBy(test.Output), ""
		}
		return []junitCase{test}
	}
	for _, r := range all {
		milliseconds, _ := value.AsFloat(r.Get("duration"))
		test := junitCase{Name: r.function + " " + r.id, Class: cmp.Or(r.Text("__sls__"), "pinch"), Time: seconds(milliseconds / 1000)}
		if r.name != r.id {
			test.Name += ": " + r.name
		}
		text := r.Text("comment")
		if r.changed() {
			text += "\n" + plainText(r.Get("changes"))
		}
		switch {
		case r.failed() || !r.quiet() && p.option("fail_on_change"):
			test.Failure = headedBy(text)
		case r.Has("__state_ran__") || r.Has("skip_watch"):
			test.Skipped = headedBy(text)
		default:
			test.Output = text
		}
		tests = append(tests, test)
	}
	return tests
}

func plainText(data value.Value) string {
	var p printer
	p.nested(data, 0, "")
	return strings.TrimSpace(string(p.out))
}
