// Package httpquery is the request that http.query and the http states share.
package httpquery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"pinch/fileserver/web"
	"pinch/internal/call"
	"pinch/internal/minion"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

// Query holds the arguments.
type Query struct {
	Method     string      `arg:"method='GET'" doc:"The HTTP method."`
	Params     *value.Dict `arg:"params=None" doc:"Parameters to add to the URL."`
	Data       value.Value `arg:"data=None" doc:"The body: text, or a dict for a form."`
	DataFile   string      `arg:"data_file=None" doc:"A file that holds the body."`
	HeaderDict *value.Dict `arg:"header_dict=None" doc:"Headers."`
	HeaderList []string    `arg:"header_list=None" doc:"Headers, each as 'Name: value'."`
	HeaderFile string      `arg:"header_file=None" doc:"A file with a header on each line."`
	Username   string      `arg:"username=None" doc:"The user, for basic authentication."`
	Password   string      `arg:"password=None" doc:"The password, for basic authentication."`
	Agent      string      `arg:"agent=None" doc:"The User-Agent header."`
	Decode     bool        `arg:"decode=False" doc:"Also return the parsed body, as dict."`
	DecodeType string      `arg:"decode_type='auto'" doc:"json, yaml, xml or plain. By default the Content-Type decides."`
	DecodeBody bool        `arg:"decode_body=True" doc:"If False, return the body as bytes."`
	Headers    bool        `arg:"headers=False" doc:"Also return the answer's headers."`
	Text       bool        `arg:"text=False" doc:"Also return the body as text."`
	TextOut    string      `arg:"text_out=None" doc:"A file to write the body to."`
	RaiseError bool        `arg:"raise_error=True" doc:"Report a status of 400 or more as an error."`
	VerifySSL  *bool       `arg:"verify_ssl=None" doc:"Check the server's certificate, which is the default."`
	CABundle   string      `arg:"ca_bundle=None" doc:"A file of certificates to trust."`
	Cert       []string    `arg:"cert=None" doc:"The client's certificate and key, in one file or two."`
	Timeout    float64     `arg:"timeout=None" doc:"Seconds to wait for the whole answer."`
	Opts       *value.Dict `arg:"opts=None" doc:"Configuration options for this request, such as proxy_host."`
	TestURL    string      `arg:"test_url=None" doc:"The URL to ask instead in a test."`
	Interval   float64     `arg:"request_interval=0.1" doc:"Seconds between tries, when waiting."`
	Auth       []string    `arg:"auth=None" doc:"The user and the password, in one list."`
	DecodeOut  string      `arg:"decode_out=None" doc:"A file to write the body to, with decode."`
	HeadersOut string      `arg:"headers_out=None" doc:"A file to write the answer's headers to."`

	templateArgs
	uploadArgs
	cookieArgs

	_ call.Ignored `arg:"hide_fields=None"`
	_ call.Ignored `arg:"port=80"`
	_ call.Ignored `arg:"stream=False"`
	_ call.Strays  `arg:"**kwargs"`

	// received is the last answer, whose body has been read.
	received *http.Response
}

// brokenOff is the status by which Salt reports a time-out, or a server that hung up.
const brokenOff = 599

// Ask sends the query, and returns Salt's dict for the answer. A failure of
// the network or the server is its "error". status adds the status code.
func (q *Query) Ask(c *minion.Context, address string, status bool) (*value.Dict, error) {
	opts := c.Opts.Clone().Update(q.Opts)
	request, err := q.request(c, opts, address)
	if err != nil {
		return nil, err
	}
	answer, body := value.NewDict(), ""
	response, err := web.Do(c.Host.Context, opts, request)
	if q.received = response; err == nil {
		defer response.Body.Close()
		body, err = readDecoded(response)
	}
	if err != nil {
		if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			answer.Set("status", value.Int(brokenOff))
		} else if status {
			answer.Set("status", value.Int(0))
		}
		return answer.Set("error", value.String(err.Error())), context.Cause(c.Host.Context)
	}
	if response.StatusCode >= http.StatusMultipleChoices && q.RaiseError {
		failure := fmt.Sprintf("HTTP %d: %s", response.StatusCode, strings.TrimSpace(strings.TrimLeft(response.Status, "0123456789")))
		return answer.Set("status", value.Int(response.StatusCode)).Set("error", value.String(failure)).Set("body", q.spell(body)), nil
	}
	if answer.Set("body", q.spell(body)); status {
		answer.Set("status", value.Int(response.StatusCode))
	}
	return answer, q.describe(answer, response.Header, body)
}

// Saves reports whether Save has anything to write.
func (q *Query) Saves() bool {
	return cmp.Or(q.TextOut, q.DecodeOut, q.HeadersOut) != "" || q.keepsCookies()
}

// Save writes the parts of the last answer that the arguments ask for, if it is a good one.
func (q *Query) Save(c *minion.Context, w system.Writer, answer *value.Dict) error {
	if answer.Has("error") {
		return nil
	}
	var body string
	var headers strings.Builder
	err := cmp.Or(call.Unpack(&body, answer.Get("body")), q.received.Header.Write(&headers), q.storeCookies(c, w, q.received))
	write := func(path, text string) {
		if err == nil && path != "" {
			err = files.Write(w, path, files.Text(text), files.Attrs{})
		}
	}
	write(q.TextOut, body)
	write(q.HeadersOut, strings.ReplaceAll(headers.String(), "\r\n", "\n"))
	if q.Decode {
		write(q.DecodeOut, body)
	}
	return err
}

// Retry calls try until it succeeds or fails for good, or some seconds have passed.
func (q *Query) Retry(ctx context.Context, seconds float64, try func() (succeeded bool, err error)) error {
	deadline := time.Now().Add(time.Duration(seconds * float64(time.Second)))
	for {
		if succeeded, err := try(); succeeded || err != nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(time.Duration(q.Interval * float64(time.Second))):
		}
	}
}
