package service

import (
	"strings"

	"pinch/internal/minion"
	"pinch/internal/system/program"
	"pinch/internal/system/services"
	"pinch/internal/value"
)

func execs(c *minion.Context, _ *minion.Rooted) (value.Value, error) {
	programs := value.NewDict()
	for _, name := range services.All(c.Host.Root) {
		if strings.HasSuffix(name, "@") || strings.Contains(name, "@.") { // systemd shows only the instances of a template.
			continue
		}
		shown, err := unitProperties(c, name)
		if err != nil {
			return nil, err
		}
		if start := shown.Dict("ExecStart"); start != nil {
			programs.Set(name, start.Get("path"))
		}
	}
	return programs, nil
}

type firstBootArgs struct {
	Locale    string `arg:"locale=None" doc:"The locale."`
	Messages  string `arg:"locale_message=None" doc:"The locale of messages."`
	Keymap    string `arg:"keymap=None" doc:"The console's keymap."`
	Timezone  string `arg:"timezone=None" doc:"The time zone."`
	Hostname  string `arg:"hostname=None" doc:"The host name."`
	MachineID string `arg:"machine_id=None" doc:"The machine ID."`
	minion.Rooted
}

func firstBoot(c *minion.Context, a *firstBootArgs) (value.Value, error) {
	options := program.Options{}.Value("--locale", a.Locale).Value("--locale-messages", a.Messages).Value("--keymap", a.Keymap).
		Value("--timezone", a.Timezone).Value("--hostname", a.Hostname).Value("--machine-id", a.MachineID).Value("--root", a.Root)
	return c.Answer(program.New("systemd-firstboot", "systemd").Action(options...), value.True)
}
