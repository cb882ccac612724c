package httpquery

import (
	"cmp"
	"encoding/base64"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"pinch/fileserver/web"
	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/render"
)

type templateArgs struct {
	RenderData     bool        `arg:"data_render=False" doc:"Render data_file."`
	DataRenderer   string      `arg:"data_renderer=None" doc:"The renderers for that. By default those of an SLS."`
	RenderHeader   bool        `arg:"header_render=False" doc:"Render header_file."`
	HeaderRenderer string      `arg:"header_renderer=None" doc:"The renderers for that. By default those of an SLS."`
	Vars           *value.Dict `arg:"template_dict=None" doc:"Variables for both."`
}

type uploadArgs struct {
	Backend  string `arg:"backend=None" doc:"It matters only to formdata."`
	Upload   bool   `arg:"formdata=False" doc:"Send the body as a file in a form. As in Salt, only with the backend requests, or a configured proxy."`
	Field    string `arg:"formdata_fieldname=None" doc:"The name of the form's field."`
	FileName string `arg:"formdata_filename=None" doc:"The name of the file."`
}

func form(fields *value.Dict) string {
	var pairs []string
	for key, v := range fields.All() {
		pairs = append(pairs, url.QueryEscape(value.Str(key))+"="+url.QueryEscape(value.Str(v)))
	}
	return strings.Join(pairs, "&")
}

// load returns a file's text, or what it renders to.
func (a *templateArgs) load(c *minion.Context, path string, isTemplate bool, pipeline string) (value.Value, error) {
	if !isTemplate {
		data, err := os.ReadFile(path)
		return value.String(data), err
	}
	source, err := diag.ReadFile(path)
	if err != nil {
		return nil, err
	}
	document, err := c.RenderData(pipeline, &render.Template{Source: source, Vars: a.Vars})
	if err != nil {
		return nil, err
	}
	return document.Value, nil
}

func (q *Query) request(c *minion.Context, opts *value.Dict, address string) (r web.Request, err error) {
	r = web.Request{
		Method: strings.ToUpper(q.Method), URL: address, CABundle: q.CABundle, Certificate: q.Cert, Header: http.Header{},
		Insecure: !*cmp.Or(q.VerifySSL, new(opts.Get("verify_ssl") != value.False)), Timeout: time.Duration(q.Timeout * float64(time.Second)),
	}
	if q.Params.Len() > 0 {
		r.URL, _, _ = strings.Cut(address, "#")
		r.URL += map[bool]string{false: "?", true: "&"}[strings.Contains(r.URL, "?")] + form(q.Params)
	}
	if err := q.addBody(c, opts, &r); err != nil {
		return r, err
	}
	if err := q.addCookies(c, &r); err != nil {
		return r, err
	}
	return r, q.addHeaders(c, r.Header)
}

func (q *Query) addBody(c *minion.Context, opts *value.Dict, r *web.Request) (err error) {
	data := q.Data
	if q.DataFile != "" {
		if data, err = q.load(c, q.DataFile, q.RenderData, q.DataRenderer); err != nil {
			return err
		}
	}
	if fields, ok := data.(*value.Dict); ok {
		r.Body = form(fields)
	} else if err := call.Unpack(&r.Body, data); err != nil {
		return call.BadArgument("data", "%v", err)
	}
	if q.Upload && (cmp.Or(q.Backend, opts.Text("backend")) == "requests" || value.Truth(opts.Get("proxy_host"))) {
		return q.wrapInForm(r)
	}
	if r.Method == http.MethodPost {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return nil
}

func (a *uploadArgs) wrapInForm(r *web.Request) error {
	if a.Field == "" {
		return call.BadArgument("formdata", "formdata_fieldname is required when formdata=True")
	}
	var body strings.Builder
	parts := multipart.NewWriter(&body)
	create := parts.CreateFormField
	if a.FileName != "" {
		create = func(field string) (io.Writer, error) { return parts.CreateFormFile(field, a.FileName) }
	}
	part, err := create(a.Field)
	if err == nil {
		_, err = io.WriteString(part, r.Body)
	}
	err = cmp.Or(err, parts.Close())
	r.Body = body.String()
	r.Header.Set("Content-Type", parts.FormDataContentType())
	return err
}

func (q *Query) addHeaders(c *minion.Context, header http.Header) error {
	lines, named := q.HeaderList, q.HeaderDict
	if q.HeaderFile != "" {
		loaded, err := q.load(c, q.HeaderFile, q.RenderHeader, q.HeaderRenderer)
		if err != nil {
			return err
		}
		if dict, ok := loaded.(*value.Dict); ok {
			named = dict.Clone().Update(named)
		} else {
			lines = slices.Concat(strings.Split(strings.TrimPrefix(value.Str(loaded), "\ufeff"), "\n"), lines)
		}
	}
	if q.Agent != "" {
		header.Set("User-Agent", q.Agent)
	}
	login := q.Auth
	if len(login) == 0 && q.Username != "" {
		login = []string{q.Username, q.Password}
	}
	if len(login) > 0 {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(strings.Join(login, ":"))))
	}
	for _, line := range lines {
		if name, text, ok := strings.Cut(line, ":"); ok {
			header.Set(strings.TrimSpace(name), strings.TrimSpace(text))
		}
	}
	for name, v := range named.All() {
		header.Set(value.Str(name), value.Str(v))
	}
	return nil
}
