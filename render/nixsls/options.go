package nixsls

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/value"
)

// Options are the settings under "havsorm" in the configuration.
type Options struct {
	EvalStore   string      `arg:"eval_store='dummy://'" doc:"The store that an evaluation uses."`
	Warm        bool        `arg:"warm=False" doc:"Keep the evaluator for as long as the files that it read stay the same."`
	Store       string      `arg:"store='auto'" doc:"The store that states change."`
	NixSettings *value.Dict `arg:"nix_settings=None" doc:"Settings as in nix.conf."`
	Releases    string      `arg:"releases='https://releases.nixos.org/nix'" doc:"Where havsorm.store_present finds the releases of Nix."`
}

// ParseOptions reads the value of "havsorm", which may be unset.
func ParseOptions(given value.Value) (*Options, error) {
	keywords, ok := given.(*value.Dict)
	if !ok && !value.IsNone(given) {
		return nil, fmt.Errorf("the option havsorm must be a dictionary, not %s", given.TypeName())
	}
	options, err := call.Bind[Options]("havsorm", call.Args{Keywords: keywords})
	if err != nil {
		return nil, fmt.Errorf("in the configuration: %w", err)
	}
	return options, nil
}

// config is what an evaluator is made with. Another config needs another evaluator.
type config struct {
	store, searchPath string
	warm, abortOnWarn bool
	maxCallDepth      int
}

const deepestCalls = 100_000

func readOptions(given value.Value) (config, error) {
	options, err := ParseOptions(given)
	if err != nil {
		return config{}, err
	}
	c := config{store: options.EvalStore, searchPath: os.Getenv("NIX_PATH")}
	c.warm = options.Warm && c.store == dummyStore // Between runs, a collector may take what the evaluator added to a real one.
	c.abortOnWarn = strings.EqualFold(options.NixSettings.Text("abort-on-warn"), "true")
	for _, entries := range value.Strings(options.NixSettings.Get("nix-path")) {
		c.searchPath += ":" + strings.Join(strings.Fields(entries), ":")
	}
	if depth := options.NixSettings.Text("max-call-depth"); depth != "" {
		if c.maxCallDepth, err = strconv.Atoi(depth); err != nil || c.maxCallDepth < 1 || c.maxCallDepth > deepestCalls {
			return c, fmt.Errorf("in the configuration: havsorm's max-call-depth must be a number from 1 to %d, not '%s'", deepestCalls, depth)
		}
	}
	return c, nil
}
