package system_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pinch/internal/limit"
	"pinch/internal/pyre"
	"pinch/internal/system"
	"pinch/internal/system/aliases"
	"pinch/internal/system/cron"
	"pinch/internal/system/files"
	"pinch/internal/system/hosts"
	"pinch/internal/system/ini"
	"pinch/internal/system/logrotate"
	"pinch/internal/system/mounts"
	"pinch/internal/system/repos"
	"pinch/internal/system/sshkeys"
	"pinch/internal/system/sysctl"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// Every editor is asked about one key, whose spelling in a file contains this. It is also base64.
const key = "kkkk"

// editor sets the key to a word, or with "" removes it, in a file that only a dry run's forecast holds.
type editor struct {
	path   string
	sample string
	// spans says that an entry takes in the lines after its key, and heads that it takes in the comments before it.
	spans, heads bool
	edit         func(h *system.Host, path, word string) (system.Plan, error)
}

func editors() []editor {
	at := func(path string) func(string, string) (string, error) {
		return func(string, string) (string, error) { return path, nil }
	}
	return append(textEditors(), []editor{
		{path: "/etc/hosts", sample: "127.0.0.1 localhost\n# note\nfe80::1%kkkk a b # why\n", edit: func(h *system.Host, path, word string) (system.Plan, error) {
			f, err := hosts.Open(h, at(path))
			if err == nil && word == "" {
				f.Remove("fe80::1%"+key, "a")
			} else if err == nil {
				err = f.Add("fe80::1%"+key, word)
			}
			return f, err
		}},
		{path: "/etc/a.ini", sample: "top = 1\n[main]\n  a = 1\n#kkkk = 2\nb = 1\n  more\n\n[z]\nkkkk=3\n", spans: true, edit: func(h *system.Host, path, word string) (system.Plan, error) {
			f, err := ini.Open(h, path, ini.Format{Separator: "="})
			if err == nil && word == "" {
				f.RemoveOption("main", key)
			} else if err == nil {
				_, err = f.Update(value.NewDict().Set("main", value.NewDict().Set(key, value.String(word))))
			}
			return f, err
		}},
		{path: "/etc/aliases", sample: "# note\nroot: a,\n b\nkkkk: c # why\n\td\n", spans: true, edit: func(h *system.Host, path, word string) (system.Plan, error) {
			f, err := aliases.Open(h, at(path))
			if err == nil && word == "" {
				f.Remove(key)
			} else if err == nil {
				err = f.SetTarget(key, []string{word})
			}
			return f, err
		}},
		{path: "/etc/fstab", sample: "# note\n/dev/a / ext4 defaults 0 1\n/dev/kkkk /kkkk xfs ro\n", edit: func(h *system.Host, path, word string) (system.Plan, error) {
			f, err := mounts.OpenFstab(h, path)
			if err == nil && word == "" {
				f.Remove("/"+key, "")
			} else if err == nil {
				_, err = f.Set(mounts.Entry{Device: "/dev/" + key, Point: "/" + key, Type: "xfs", Options: []string{word}, Dump: "0", Pass: "0"})
			}
			return f, err
		}},
		{path: "/etc/keys", sample: "# note\nssh-rsa AAAA me\ncommand=\"a b\" ssh-rsa kkkk you\n", edit: func(h *system.Host, path, word string) (system.Plan, error) {
			f, err := sshkeys.OpenAuthorized(h, "", path)
			if err == nil && word == "" {
				f.Remove(key)
			} else if err == nil {
				_, err = f.Set(sshkeys.Key{Type: "rsa", Data: key, Comment: word})
			}
			return f, err
		}},
		{path: "/etc/sysctl.conf", sample: "# note\na.b = 1\nkkkk.c=2\n", edit: func(h *system.Host, path, word string) (system.Plan, error) {
			return sysctl.Persist(h, key+".c", word+"1", path)
		}},
		{path: "/etc/logrotate.conf", sample: "weekly\n/var/a {\n  kkkk 1\n  postrotate\n    true\n  endscript\n}\nkkkk 2\n", edit: setRotation("", key)},
		{path: "/etc/logrotate.conf", sample: "weekly\n/var/a /var/b\n{\n  kkkk 1\n  postrotate\n    true\n  endscript\n}\n", edit: setRotation("/var/a", key)},
		{path: "/etc/apt/sources.list", sample: "# note\ndeb http://a b main\n#deb [arch=amd64] http://kkkk b main # why\n", edit: setRepository},
		{path: "/etc/apt/a.sources", sample: "Types: deb\nURIs: http://a\nSuites: b\n\nTypes: deb\nURIs: http://kkkk\nSuites: b c\nComponents: main\nSigned-By:\n key\n", spans: true, heads: true, edit: setRepository},
		{path: "/etc/crontab", sample: "A=1\n# Lines below here are managed by Salt, do not edit\nB=2\n# why SALT_CRON_IDENTIFIER:kkkk\n1 * * * * a\n@daily b\n", spans: true, heads: true, edit: inText(setJob)},
	}...)
}

func textEditors() []editor {
	return []editor{
		{path: "/etc/replace", sample: "a=1\nkkkk=2\r\nb", edit: inText(func(text, word string) (string, error) {
			return (&textedit.Replace{Pattern: `^kkkk=[^\r\n]*`, Repl: value.String(key + "=" + word), Flags: pyre.Multiline, Append: true}).Apply(limit.Default(), text, true)
		})},
		{path: "/etc/keyvalue", sample: "a=1\n#kkkk=2\nkkkk=3\n", edit: inText(func(text, word string) (string, error) {
			edit := &textedit.KeyValue{Separator: "=", Count: 1, Append: true, Uncomment: new("# ")}
			return edit.Apply(text, value.NewDict().Set(key, value.String(word))).Text, nil
		})},
		{path: "/etc/block", sample: "a\n# kkkk start\nold\n# kkkk end\nb\n", spans: true, edit: inText(func(text, word string) (string, error) {
			return (&textedit.Block{MarkerStart: "# kkkk start", MarkerEnd: "# kkkk end", Content: word, Append: true}).Apply(text, textedit.Placement{}, nil)
		})},
		{path: "/etc/line", sample: "a\n  anchor\nb\n", edit: inText(func(text, word string) (string, error) {
			return (&textedit.Line{Content: new(key + word), Mode: "ensure", After: new("anchor"), Indent: true}).Apply(text)
		})},
		{path: "/etc/comment", sample: "a\nkkkk 1\n# kkkk 2\n", edit: inText(func(text, word string) (string, error) {
			edited, _, err := (&textedit.Comment{Regex: "^" + key, Char: "#"}).Apply(text, word != "")
			return edited, err
		})},
		{path: "/etc/append", sample: "a\n kkkk  b\n", edit: inText(func(text, word string) (string, error) {
			return textedit.Append(text, textedit.MissingLines(text, []string{key + " " + word}, textedit.HasLines)), nil
		})},
	}
}

func inText(edit func(text, word string) (string, error)) func(*system.Host, string, string) (system.Plan, error) {
	return func(h *system.Host, path, word string) (system.Plan, error) {
		draft, err := files.NewDraft(h, path)
		if err != nil {
			return nil, err
		}
		text, err := edit(draft.String(), word)
		draft.Document = textedit.NewDocument(text)
		return draft, err
	}
}

func setJob(text, word string) (_ string, err error) {
	tab := &cron.Tab{Document: textedit.NewDocument(text)}
	if word == "" {
		tab.RemoveJob(cron.Timed, key, key)
	} else {
		_, err = tab.SetJob(cron.Job{When: strings.Fields("1 * * * *"), Command: key + word, Identifier: key})
	}
	return tab.String(), err
}

func setRotation(log, name string) func(*system.Host, string, string) (system.Plan, error) {
	return func(h *system.Host, path, word string) (system.Plan, error) {
		draft, err := files.NewDraft(h, path)
		if err != nil {
			return nil, err
		}
		f, setting := logrotate.File{Draft: draft}, logrotate.Setting(value.String(word))
		if word == "" {
			setting = value.False
		}
		if log == "" {
			return f, f.Set(name, "", setting)
		}
		return f, f.Set(log, name, setting)
	}
}

func setRepository(h *system.Host, path, word string) (system.Plan, error) {
	store, err := repos.Open(h)
	if err != nil {
		return nil, err
	}
	spec, change := &repos.Spec{Name: "deb http://kkkk b main", File: path}, store.Remove
	if word != "" {
		spec.Architectures, change = []string{word}, store.Configure
	}
	plan, err := change(h, spec)
	if plan == nil {
		return nil, err
	}
	return plan, err
}

// apply returns what becomes of a text, and false if the editor refuses it.
func (e editor) apply(t *testing.T, text, word string) (string, bool) {
	h := system.NewHost(t.Context(), nil)
	h.Forecast, h.Grain = system.NewForecast(), func(string) value.Value { return value.String("Debian") }
	files.ExpectGone(h.Forecast, "/etc")
	files.ExpectFile(h.Forecast, e.path, files.Text(text), files.Attrs{})
	plan, err := e.edit(h, e.path, word)
	if err != nil {
		return "", false
	}
	if plan != nil {
		plan.Expect(h.Forecast)
	}
	edited, _, err := files.ReadText(h, e.path)
	if err != nil {
		t.Fatal(err)
	}
	return edited, true
}

// unconcerned returns the lines that an edit of the key must keep, with their ends.
func (e editor) unconcerned(text string) []string {
	lines := textedit.Lines(strings.TrimPrefix(text, "\ufeff"))
	concerned := func(line string) bool { return strings.Contains(line, key) }
	first := slices.IndexFunc(lines, concerned)
	if first < 0 || !e.spans {
		return slices.DeleteFunc(lines, concerned)
	}
	for e.heads && first > 0 && strings.TrimSpace(lines[first-1]) != "" {
		first--
	}
	return lines[:first]
}

// keeps allows the last line to gain an end, and one of apt's to lose a byte order mark and to get plain spaces for odd ones.
func (e editor) keeps(line, kept string) bool {
	if strings.HasPrefix(e.path, "/etc/apt/") {
		for _, r := range line {
			if r > unicode.MaxASCII && unicode.IsSpace(r) {
				line, kept = strings.ReplaceAll(line, string(r), " "), strings.ReplaceAll(kept, string(r), " ")
			}
		}
		line, kept = strings.TrimLeft(line, "\ufeff"), strings.TrimLeft(kept, "\ufeff")
	}
	return kept == line || kept == line+"\n" || kept == line+"\r\n"
}

func (e editor) check(t *testing.T, text, word string) {
	t.Helper()
	once, accepted := e.apply(t, text, word)
	if !accepted {
		return
	}
	if twice, accepted := e.apply(t, once, word); accepted && twice != once {
		t.Fatalf("%s, word %q: a second edit changes it\n text %q\n once %q\ntwice %q", e.path, word, text, once, twice)
	}
	if word != "" && !strings.Contains(once, key) && e.path != "/etc/comment" {
		t.Fatalf("%s, word %q: the key is not set\n text %q\n once %q", e.path, word, text, once)
	}
	rest := textedit.Lines(strings.TrimPrefix(once, "\ufeff"))
	for _, line := range e.unconcerned(text) {
		if e.keeps(line, "") { // It was only a mark.
			continue
		}
		at := slices.IndexFunc(rest, func(kept string) bool { return e.keeps(line, kept) })
		if at < 0 {
			t.Fatalf("%s, word %q: the line %q is lost\n text %q\n once %q", e.path, word, line, text, once)
		}
		rest = rest[at+1:]
	}
}

// FuzzEditors holds each editor of a configuration file to three promises: an edit
// sets its key, keeps the bytes of the other lines, and changes nothing the second time.
func FuzzEditors(f *testing.F) {
	all, notInAWord := editors(), regexp.MustCompile(`[^a-z0-9]`)
	for i, e := range all {
		f.Add(uint8(i), e.sample, "new")
		f.Add(uint8(i), e.sample, "")
	}
	f.Fuzz(func(t *testing.T, which uint8, text, word string) {
		all[int(which)%len(all)].check(t, text, notInAWord.ReplaceAllString(word, ""))
	})
}

func TestEditorsOnShuffledFiles(t *testing.T) {
	noise := []string{"\n", "\n", "\r\n", " ", "\t", "#", "\xe9", "=", key, "\r", "{", "}", "[main]", ":", "\u00a0", "\ufeff"}
	for i, e := range editors() {
		t.Run(e.path, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for range 400 {
				lines := textedit.Lines(e.sample)
				var text strings.Builder
				for range random.IntN(12) {
					switch line := lines[random.IntN(len(lines))]; random.IntN(6) {
					case 0:
						text.WriteString(noise[random.IntN(len(noise))])
					case 1:
						text.WriteString(strings.TrimSpace(line))
					default:
						text.WriteString(line)
					}
				}
				e.check(t, text.String(), []string{"new", "1", ""}[random.IntN(3)])
			}
		})
	}
}
