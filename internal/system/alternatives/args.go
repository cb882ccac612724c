package alternatives

import "pinch/internal/value"

// The arguments that states and execution functions share.
type (
	// NameArgs name a group.
	NameArgs struct {
		Name string `arg:"name" doc:"The group, such as 'editor'."`
	}
	// PathArgs name one of its choices.
	PathArgs struct {
		NameArgs
		Path string `arg:"path" doc:"The choice."`
	}
	// InstallArgs describe a new choice.
	InstallArgs struct {
		NameArgs
		Link     string      `arg:"link" doc:"The generic path."`
		Path     string      `arg:"path" doc:"The choice."`
		Priority value.Value `arg:"priority" doc:"The highest wins in automatic mode."`
	}
)
