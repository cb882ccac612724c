package render

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/system"
	"pinch/internal/value"
	"pinch/render/secret"
)

// Decrypt returns a copy of data in which the renderer gpg or age has decrypted
// every text. It serves decrypt_pillar and pillar_enc.
func (r *Renderer) Decrypt(scope *Scope, renderer string, data value.Value) (value.Value, error) {
	d, err := r.decrypter(scope, renderer)
	if err != nil {
		return nil, err
	}
	return d.data(value.DeepCopy(data), nil)
}

type keysKey struct{ renderer, place string }

type decrypter struct {
	keys   *secret.Keys
	reveal func(string)
	// locator is nil for data that no file gave.
	locator diag.Locator
}

func (r *Renderer) decrypter(scope *Scope, renderer string) (*decrypter, error) {
	if renderer != "gpg" && renderer != "age" {
		return nil, fmt.Errorf("'%s' cannot decrypt; choose gpg or age", renderer)
	}
	place := keyPlace(scope, renderer)
	keys, err := r.keys.get(keysKey{renderer, place}, func() (*secret.Keys, error) {
		if renderer == "age" {
			return secret.Age(place), nil
		}
		return secret.GPG(system.NewHost(scope.context(), scope.Log), place), nil
	})
	return &decrypter{keys: keys, reveal: r.OnSecret}, err
}

// keyPlace is gpg_keydir or age_keydir, or else gpgkeys or agekeys beside the configuration.
func keyPlace(scope *Scope, renderer string) string {
	setting := renderer + "_keydir"
	place := scope.Opts.Text(setting)
	if place == "" && scope.Salt != nil {
		if found, err := scope.Salt.Call("config.get", call.Args{Positional: []value.Value{value.String(setting)}}); err == nil && value.Truth(found) {
			place = value.Str(found)
		}
	}
	configuration := cmp.Or(scope.Opts.Text("config_dir"), filepath.Dir(cmp.Or(scope.Opts.Text("conf_file"), "/etc/salt/minion")))
	return cmp.Or(place, filepath.Join(configuration, renderer+"keys"))
}

func decryptStage(renderer string) stage {
	return func(r *Renderer, scope *Scope, _ *Template, in product, _ string) (product, error) {
		d, err := r.decrypter(scope, renderer)
		if err != nil {
			return in, err
		}
		if in.data != nil {
			d.locator = in.data.Locator
			data, err := d.data(in.data.Value, nil)
			return product{data: &Document{data, d.locator}}, err
		}
		text, err := d.keys.Decrypt(in.text.Text, d.reveal)
		if fault, ok := errors.AsType[*secret.Error](err); ok {
			return in, diag.At(in.text.At(fault.Offset), err)
		}
		return product{text: &diag.Source{Name: in.text.Name + " (decrypted)", Text: text}}, err
	}
}

// data decrypts in place.
func (d *decrypter) data(v value.Value, path []string) (_ value.Value, err error) {
	if len(path) > value.MaxDepth {
		return nil, value.ErrTooDeep
	}
	switch v := v.(type) {
	case value.String:
		return d.text(string(v), path)
	case *value.List:
		for i := 0; i < len(v.Items) && err == nil; i++ {
			v.Items[i], err = d.data(v.Items[i], append(path, strconv.Itoa(i)))
		}
	case *value.Dict:
		for key, item := range v.All() {
			if item, err = d.data(item, append(path, value.Str(key))); err != nil {
				break
			}
			v.Put(key, item)
		}
	}
	return v, err
}

func (d *decrypter) text(text string, path []string) (value.Value, error) {
	text, err := d.keys.Decrypt(text, d.reveal)
	switch {
	case err != nil && d.locator != nil:
		return nil, diag.At(d.locator.Locate(path...), err)
	case err != nil && len(path) > 0:
		return nil, fmt.Errorf("%s: %w", strings.Join(path, ":"), err)
	case !utf8.ValidString(text):
		return value.Bytes(text), nil
	}
	return value.String(text), err
}
