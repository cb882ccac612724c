package mine

import (
	"cmp"
	"errors"
	"time"

	"pinch/internal/diag"
	"pinch/internal/target"
	"pinch/internal/value"
	"pinch/render/json"
)

// Entry is what one host says of one fact or grain.
type Entry struct {
	Value value.Value
	// Allow, if set, is the target of the hosts that should read it, and AllowType its kind.
	Allow     value.Value
	AllowType string

	expires time.Time
	// damaged stands for an entry that is there and cannot be read.
	damaged bool
}

func (e Entry) encode() ([]byte, error) {
	fields := value.NewDict().Set("value", e.Value)
	if !e.expires.IsZero() {
		fields.Set("expires", value.Float(float64(e.expires.UnixMilli())/1000))
	}
	if !value.IsNone(e.Allow) {
		fields.Set("allow_tgt", e.Allow).Set("allow_tgt_type", value.String(cmp.Or(e.AllowType, "glob")))
	}
	data, err := json.Append(nil, fields, json.Options{ItemSeparator: ",", KeySeparator: ":"})
	if _, unreadable := decode(data); err == nil && unreadable != nil {
		err = errors.New("the value holds NaN or infinity, which JSON cannot")
	}
	return data, err
}

func decode(data []byte) (Entry, error) {
	loaded, err := json.Load(&diag.Source{Text: string(data)})
	fields, _ := loaded.(*value.Dict)
	expires, isNumber := value.AsFloat(fields.Get("expires"))
	if err != nil || !fields.Has("value") || fields.Has("expires") && !isNumber {
		return Entry{}, errors.New("it is no JSON object with a value")
	}
	e := Entry{Value: fields.Get("value"), Allow: fields.Get("allow_tgt"), AllowType: fields.Text("allow_tgt_type")}
	if isNumber {
		e.expires = time.UnixMilli(int64(expires * 1000))
	}
	return e, nil
}

func (e Entry) isLive() bool { return e.expires.IsZero() || time.Now().Before(e.expires) }

// allows keeps an entry back if its rule is malformed, so that one host cannot fail every reader.
func (e Entry) allows(reader target.Host) bool {
	if value.IsNone(e.Allow) {
		return true
	}
	allowed, _ := reader.MatchValue(cmp.Or(e.AllowType, "glob"), e.Allow)
	return allowed
}
