package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pinch/internal/config"
	"pinch/internal/diag"
	"pinch/internal/mask"
	"pinch/internal/system"
	"pinch/internal/system/files"
	"pinch/internal/value"
)

func logLevel(options *value.Dict, names ...string) diag.Level {
	for _, name := range names {
		if level, err := diag.ParseLevel(strings.ToLower(options.Text(name))); err == nil {
			return level
		}
	}
	return diag.LevelWarning
}

func logLine(level diag.Level, message string) string {
	return fmt.Sprintf("[%-8s] %s\n", strings.ToUpper(level.String()), diag.Printable(message))
}

func consoleLog(options *value.Dict, secrets *mask.Secrets) *diag.Log {
	log := &diag.Log{}
	log.AddSink(logLevel(options, "log_level"), func(level diag.Level, message string) {
		_, _ = os.Stderr.WriteString(logLine(level, secrets.Text(message))) // There is nowhere left to complain.
	})
	return log
}

// addLogFile logs to a file only if a flag or an option names one.
func addLogFile(host *system.Host, settings *config.Config, secrets *mask.Secrets, path string) error {
	if path == "" && settings.Given.Text("log_file") == "" {
		return nil
	}
	path = cmp.Or(path, settings.Opts.Text("log_file"))
	if strings.Contains(path, ":/") {
		host.Log.Warnf("pinch logs only to files, so not to %s", settings.Given.Text("log_file"))
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := files.OpenOutput(path, true, 0o600)
	if err != nil {
		return fmt.Errorf("cannot open the log file: %w", err)
	}
	host.AtExit(file.Close)
	host.Log.AddSink(logLevel(settings.Opts, "log_level_logfile", "log_level"), func(level diag.Level, message string) {
		_, _ = file.WriteString(time.Now().Format("2006-01-02 15:04:05,000 ") + logLine(level, secrets.Text(message))) // The run matters more than its log.
	})
	return nil
}
