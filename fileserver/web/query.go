package web

import (
	"cmp"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
	"pinch/render/json"
	"pinch/render/yaml"
)

// Query holds the arguments that http.query and the http states share.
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
	DecodeType string      `arg:"decode_type='auto'" doc:"json, yaml or plain. By default the Content-Type decides."`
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

	_ call.Ignored     `arg:"backend=None"`
	_ call.Ignored     `arg:"hide_fields=None"`
	_ call.Ignored     `arg:"port=80"`
	_ call.Unsupported `arg:"auth=None"`
	_ call.Unsupported `arg:"cookies=None"`
	_ call.Unsupported `arg:"persist_session=False"`
	_ call.Unsupported `arg:"data_render=False"`
	_ call.Unsupported `arg:"header_render=False"`
	_ call.Unsupported `arg:"formdata=False"`
	_ call.Unsupported `arg:"stream=False"`
	_ call.Unsupported `arg:"headers_out=None"`
	_ call.Unsupported `arg:"decode_out=None"`
	_ call.Strays      `arg:"**kwargs"`
}

const mostAnswerBytes = 100 << 20

// Ask sends the query, and returns Salt's dict for the answer. A failure of
// the network or the server is its "error". status adds the status code.
func (q *Query) Ask(h *system.Host, opts *value.Dict, address string, status bool) (*value.Dict, error) {
	opts = opts.Clone().Update(q.Opts)
	request, err := q.request(opts, address)
	if err != nil {
		return nil, err
	}
	answer, body := value.NewDict(), ""
	response, err := Do(h.Context, opts, request)
	if err == nil {
		defer response.Body.Close()
		body, err = readDecoded(response)
	}
	switch {
	case err != nil && status:
		return answer.Set("status", value.Int(0)).Set("error", value.String(err.Error())), context.Cause(h.Context)
	case err != nil:
		return answer.Set("error", value.String(err.Error())), context.Cause(h.Context)
	case response.StatusCode >= http.StatusMultipleChoices && q.RaiseError:
		failure := fmt.Sprintf("HTTP %d: %s", response.StatusCode, strings.TrimSpace(strings.TrimLeft(response.Status, "0123456789")))
		return answer.Set("status", value.Int(response.StatusCode)).Set("error", value.String(failure)).Set("body", q.spell(body)), nil
	}
	if answer.Set("body", q.spell(body)); status {
		answer.Set("status", value.Int(response.StatusCode))
	}
	return answer, q.describe(answer, response.Header, body)
}

// readDecoded undoes a Content-Encoding, as Salt does for a query and not for a download.
func readDecoded(response *http.Response) (string, error) {
	body, err := ReadLimited(response.Body, mostAnswerBytes)
	if err != nil || body == "" {
		return "", err
	}
	var plain io.Reader
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); encoding {
	case "gzip", "x-gzip":
		plain, err = gzip.NewReader(strings.NewReader(body))
	case "deflate":
		if plain, err = zlib.NewReader(strings.NewReader(body)); err != nil { // Some servers leave out its header.
			plain, err = flate.NewReader(strings.NewReader(body)), nil
		}
	case "br", "zstd", "compress":
		err = fmt.Errorf("the answer is encoded with %s; pinch reads gzip and deflate", encoding)
	default:
		return body, nil
	}
	if err != nil {
		return "", err
	}
	return ReadLimited(plain, mostAnswerBytes)
}

// Save writes the body of a good answer to text_out.
func (q *Query) Save(w system.Writer, answer *value.Dict) error {
	var body string
	if q.TextOut == "" || answer.Has("error") {
		return nil
	}
	if err := call.Unpack(&body, answer.Get("body")); err != nil {
		return err
	}
	return files.Write(w, q.TextOut, files.Text(body), files.Attrs{})
}

func (q *Query) spell(body string) value.Value {
	if q.DecodeBody {
		return value.String(body)
	}
	return value.Bytes(body)
}

func form(fields *value.Dict) string {
	var pairs []string
	for key, v := range fields.All() {
		pairs = append(pairs, url.QueryEscape(value.Str(key))+"="+url.QueryEscape(value.Str(v)))
	}
	return strings.Join(pairs, "&")
}

func (q *Query) request(opts *value.Dict, address string) (r Request, err error) {
	r = Request{
		Method: strings.ToUpper(q.Method), URL: address, CABundle: q.CABundle, Certificate: q.Cert,
		Insecure: !*cmp.Or(q.VerifySSL, new(opts.Get("verify_ssl") != value.False)), Timeout: time.Duration(q.Timeout * float64(time.Second)),
	}
	if q.Params.Len() > 0 {
		r.URL += map[bool]string{false: "?", true: "&"}[strings.Contains(address, "?")] + form(q.Params)
	}
	if fields, ok := q.Data.(*value.Dict); ok {
		r.Body = form(fields)
	} else if err := call.Unpack(&r.Body, q.Data); err != nil {
		return r, call.BadArgument("data", "%v", err)
	}
	if q.DataFile != "" {
		data, err := os.ReadFile(q.DataFile)
		if err != nil {
			return r, err
		}
		r.Body = string(data)
	}
	r.Header, err = q.header()
	return r, err
}

func (q *Query) header() (http.Header, error) {
	header, lines := http.Header{}, q.HeaderList
	if q.HeaderFile != "" {
		data, err := os.ReadFile(q.HeaderFile)
		if err != nil {
			return nil, err
		}
		lines = append(strings.Split(string(data), "\n"), lines...)
	}
	if strings.EqualFold(q.Method, http.MethodPost) {
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if q.Agent != "" {
		header.Set("User-Agent", q.Agent)
	}
	if q.Username != "" {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(q.Username+":"+q.Password)))
	}
	for _, line := range lines {
		if name, text, ok := strings.Cut(line, ":"); ok {
			header.Set(strings.TrimSpace(name), strings.TrimSpace(text))
		}
	}
	for name, v := range q.HeaderDict.All() {
		header.Set(value.Str(name), value.Str(v))
	}
	return header, nil
}

func (q *Query) describe(answer *value.Dict, header http.Header, body string) (err error) {
	if q.Headers {
		headers := value.NewDict()
		for _, name := range slices.Sorted(maps.Keys(header)) {
			headers.Set(name, value.String(strings.Join(header[name], ",")))
		}
		answer.Set("headers", headers)
	}
	format := q.DecodeType
	if format == "auto" {
		format = cmp.Or(header.Get("Content-Type"), "json")
	}
	var data value.Value
	switch source := (&diag.Source{Name: "the answer", Text: body}); {
	case !q.Decode:
	case strings.Contains(format, "xml"):
		return call.BadArgument("decode_type", "pinch does not decode XML")
	case strings.Contains(format, "json"):
		data, err = json.Load(source)
	case strings.Contains(format, "yaml"):
		data, err = yaml.Load(source, nil)
	}
	if data != nil {
		answer.Set("dict", data)
	}
	if q.Text || q.Decode && data == nil {
		answer.Set("text", q.spell(body))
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
