package mine

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"pinch/fileserver/web"
	"pinch/internal/minion"
	"pinch/internal/value"
)

// Consul's own limits, unless its configuration raises them.
const (
	consulOperations  = 64
	consulTransaction = 512 << 10
)

// consulStore speaks the three calls that it needs by itself, because Consul's
// client library would add megabytes and start-up time to every run.
type consulStore struct {
	settings
	address string
}

func newConsul(c *minion.Context) *consulStore {
	s := &consulStore{settings: settings{c.Opts, "consul."}}
	s.address = net.JoinHostPort(s.text("host", "127.0.0.1"), s.text("port", "8500"))
	return s
}

func (s *consulStore) String() string { return "Consul at " + s.address }

type consulPair struct {
	Verb  string `json:",omitempty"`
	Key   string
	Value []byte `json:",omitempty"`
}

// request returns no pairs for keys that are not there.
func (s *consulStore) request(c *minion.Context, method, path string, query url.Values, body []byte) (pairs []consulPair, err error) {
	if center := s.text("dc", ""); center != "" {
		query.Set("dc", center)
	}
	if mode := s.text("consistency", "default"); mode != "default" && method == http.MethodGet {
		query.Set(mode, "")
	}
	address := url.URL{Scheme: s.text("scheme", "http"), Host: s.address, Path: "/v1/" + path, RawQuery: query.Encode()}
	verify := s.opts.Get(s.prefix + "verify")
	bundle, _ := verify.(value.String)
	response, err := web.Do(c.Host.Context, nil, web.Request{
		Method: method, URL: address.String(), Body: string(body), Timeout: timeout(c), Insecure: verify == value.Value(value.False), CABundle: string(bundle),
		Header: http.Header{"Accept-Encoding": {"gzip"}, "X-Consul-Token": {s.text("token", "")}},
	})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var content io.Reader = response.Body
	if response.Header.Get("Content-Encoding") == "gzip" {
		if content, err = gzip.NewReader(content); err != nil {
			return nil, err
		}
	}
	switch {
	// Any web server can say 404, and only Consul gives its index with it.
	case response.StatusCode == http.StatusNotFound && response.Header.Get("X-Consul-Index") != "":
		return nil, nil
	case response.StatusCode != http.StatusOK:
		cause, _ := io.ReadAll(io.LimitReader(content, 500)) // The status alone may have to do.
		return nil, fmt.Errorf("%s: %s", response.Status, strings.TrimSpace(string(cause)))
	case method != http.MethodGet:
		return nil, nil
	}
	const mostBytes = 1 << 30
	err = json.NewDecoder(io.LimitReader(content, mostBytes)).Decode(&pairs)
	return pairs, err
}

func (s *consulStore) get(c *minion.Context, key string) ([]byte, error) {
	pairs, err := s.request(c, http.MethodGet, "kv/"+key, url.Values{}, nil)
	if len(pairs) == 0 {
		return nil, err
	}
	return pairs[0].Value, err
}

func (s *consulStore) all(c *minion.Context, folder string) (map[string][]byte, error) {
	pairs, err := s.request(c, http.MethodGet, "kv/"+folder, url.Values{"recurse": {""}}, nil)
	if err == nil && len(pairs) == 0 {
		// A prefix that the token may not read looks empty. A single key is refused.
		_, err = s.get(c, folder+escape(c.Config.ID()+"?"))
	}
	found := map[string][]byte{}
	for _, pair := range pairs {
		found[pair.Key] = append([]byte{}, pair.Value...)
	}
	return found, err
}

// apply takes as many transactions as Consul's limits ask for. A value too
// large for one goes by itself, which spares it the growth of base64.
func (s *consulStore) apply(c *minion.Context, changes []change) error {
	for len(changes) > 0 {
		var operations []map[string]consulPair
		size := 0
		for _, each := range changes[:min(len(changes), consulOperations)] {
			if size += 100 + len(each.key) + len(each.data)*4/3; size > consulTransaction {
				break
			}
			pair := consulPair{"set", each.key, each.data}
			if each.data == nil {
				pair.Verb = "delete"
			}
			operations = append(operations, map[string]consulPair{"KV": pair})
		}
		path, body := "kv/"+changes[0].key, changes[0].data
		if len(operations) > 0 {
			path = "txn"
			body, _ = json.Marshal(operations) // Text and bytes always encode.
		}
		_, err := s.request(c, http.MethodPut, path, url.Values{}, body)
		if err != nil && len(body) > consulTransaction { // Consul may hang up before its refusal can be read.
			return fmt.Errorf("%s is larger than Consul's usual limit of 512 KiB: %w", changes[0].key, err)
		} else if err != nil {
			return fmt.Errorf("writing from %s on: %w", changes[0].key, err)
		}
		changes = changes[max(len(operations), 1):]
	}
	return nil
}

func (s *consulStore) policy(_ *minion.Context, keys []string) string {
	rules := []string{fmt.Sprintf("key_prefix %q { policy = \"read\" }", layout)}
	for _, key := range keys {
		rules = append(rules, fmt.Sprintf("key %q { policy = \"write\" }", key))
	}
	return strings.Join(rules, "\n")
}
