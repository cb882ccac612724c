package httpquery

import (
	"cmp"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"pinch/fileserver/web"
	"pinch/internal/diag"
	"pinch/internal/value"
	"pinch/render/json"
	"pinch/render/yaml"
)

const mostAnswerBytes = 100 << 20

// readDecoded undoes a Content-Encoding, as Salt does for a query and not for a download.
func readDecoded(response *http.Response) (string, error) {
	body, err := web.ReadLimited(response.Body, mostAnswerBytes)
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
	return web.ReadLimited(plain, mostAnswerBytes)
}

func (q *Query) spell(body string) value.Value {
	if q.DecodeBody {
		return value.String(body)
	}
	return value.Bytes(body)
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
		data, err = loadXML(body)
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

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// loadXML lists the children of the root, without their attributes.
func loadXML(body string) (value.Value, error) {
	var root element
	if err := xml.Unmarshal([]byte(body), &root); err != nil {
		return nil, fmt.Errorf("cannot decode the answer: %w", err)
	}
	items := value.NewList()
	for _, child := range root.Children {
		items.Append(child.dict())
	}
	return items, nil
}

func (e element) content() value.Value {
	switch {
	case len(e.Children) > 0:
		return e.dict()
	case e.Text == "":
		return value.None
	}
	return value.String(e.Text)
}

// dict makes a list of a name that repeats. As in Salt, a leaf keeps its name there, unless it is the first.
func (e element) dict() *value.Dict {
	if len(e.Children) == 0 {
		return value.NewDict().Set(e.XMLName.Local, e.content())
	}
	all := value.NewDict()
	for _, child := range e.Children {
		switch earlier := all.Get(child.XMLName.Local).(type) {
		case nil:
			all.Set(child.XMLName.Local, child.content())
		case *value.List:
			earlier.Append(child.dict())
		default:
			all.Set(child.XMLName.Local, value.NewList(earlier, child.dict()))
		}
	}
	return all
}
