package store

import (
	"maps"
	"slices"
	"strings"
)

// Derivation is a recipe for a build.
type Derivation struct {
	Name, System, Builder string
	Args                  []string
	Env                   map[string]string
	// Outputs has the path of each output, once Finish has run.
	Outputs map[string]string
	// Inputs are the outputs of other derivations that it needs, and Sources the other paths.
	Inputs  map[*Derivation][]string
	Sources []string
	// OutputHash and OutputMethod are set if its one output is known beforehand.
	OutputHash   *Hash
	OutputMethod Method

	// Path, Text and References describe the .drv file. Finish sets them.
	Path, Text string
	References []string
	// identity stands for it in the hashes of those that need it. Where the output
	// is fixed it ignores the recipe, so that a new mirror rebuilds nothing.
	identity string
}

// Finish works out the paths of the outputs and of the derivation itself.
func (d *Derivation) Finish() error {
	if err := CheckName(d.Name + ".drv"); err != nil {
		return err
	}
	byIdentity := func(input *Derivation) string { return input.identity }
	if d.OutputHash != nil {
		d.setOutput("out", ContentPath(d.Name, d.OutputMethod, *d.OutputHash, nil))
		d.identity = SHA256(fixedOutput(d.OutputMethod, *d.OutputHash) + d.Outputs["out"]).Base16()
	} else {
		for output := range d.Outputs {
			d.setOutput(output, "")
		}
		recipe := SHA256(d.format(byIdentity))
		for output := range d.Outputs {
			name := d.Name
			if output != "out" {
				name += "-" + output
			}
			if err := CheckName(name); err != nil {
				return err
			}
			d.setOutput(output, makePath("output:"+output, recipe, name))
		}
		d.identity = SHA256(d.format(byIdentity)).Base16()
	}
	d.References = slices.Clone(d.Sources)
	for input := range d.Inputs {
		d.References = append(d.References, input.Path)
	}
	d.References = sortedSet(d.References)
	d.Text = d.format(func(input *Derivation) string { return input.Path })
	d.Path = ContentPath(d.Name+".drv", Text, SHA256(d.Text), d.References)
	return nil
}

func (d *Derivation) setOutput(name, path string) { d.Outputs[name], d.Env[name] = path, path }

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// format writes the ATerm of a .drv file, with the inputs under the names that nameOf gives.
func (d *Derivation) format(nameOf func(*Derivation) string) string {
	var algorithm, digest string
	if d.OutputHash != nil {
		algorithm, digest = methodAndAlgorithm(d.OutputMethod, *d.OutputHash), d.OutputHash.Base16()
	}
	inputs := map[string][]string{}
	for input, outputs := range d.Inputs {
		inputs[nameOf(input)] = append(inputs[nameOf(input)], outputs...)
	}
	return "Derive(" + strings.Join([]string{
		tuples(d.Outputs, func(path string) string { return quoted(path, algorithm, digest) }),
		tuples(inputs, func(outputs []string) string { return "[" + quoted(sortedSet(outputs)...) + "]" }),
		"[" + quoted(sortedSet(d.Sources)...) + "]",
		quoted(d.System, d.Builder),
		"[" + quoted(d.Args...) + "]",
		tuples(d.Env, func(text string) string { return quoted(text) }),
	}, ",") + ")"
}

func tuples[V any](entries map[string]V, format func(V) string) string {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		items = append(items, "("+quoted(key)+","+format(entries[key])+")")
	}
	return "[" + strings.Join(items, ",") + "]"
}

func quoted(texts ...string) string {
	var b []byte
	for i, text := range texts {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(b, '"')
		for _, c := range []byte(text) {
			if special := strings.IndexByte("\"\\\n\r\t", c); special >= 0 {
				b = append(b, '\\', `"\nrt`[special])
			} else {
				b = append(b, c)
			}
		}
		b = append(b, '"')
	}
	return string(b)
}

// DerivationOutputs reads, from the text of a .drv file, the path of each output that has one.
func DerivationOutputs(text string) map[string]string {
	outputs := map[string]string{}
	list, _, _ := strings.Cut(strings.TrimPrefix(text, "Derive(["), "]")
	for tuple := range strings.SplitSeq(list, "),(") {
		if fields := strings.Split(tuple, `"`); len(fields) > 3 && CheckPath(fields[3]) == nil {
			outputs[fields[1]] = fields[3]
		}
	}
	return outputs
}
