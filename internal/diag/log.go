package diag

import (
	"fmt"
	"slices"
	"sync"
)

// Level is the severity of a log message.
type Level int

// Salt's log levels, from the most talkative.
const (
	LevelAll Level = iota
	LevelGarbage
	LevelTrace
	LevelDebug
	LevelProfile
	LevelInfo
	LevelWarning
	LevelError
	LevelCritical
	LevelQuiet
)

func levelNames() []string {
	return []string{"all", "garbage", "trace", "debug", "profile", "info", "warning", "error", "critical", "quiet"}
}

func (l Level) String() string { return levelNames()[l] }

// ParseLevel reads a level's name.
func ParseLevel(name string) (Level, error) {
	if i := slices.Index(levelNames(), name); i >= 0 {
		return Level(i), nil
	}
	return 0, fmt.Errorf("unknown log level '%s'; choose from %v", name, levelNames())
}

// Log hands messages to its sinks. It is safe for concurrent use, and a nil
// *Log drops everything.
type Log struct {
	mu    sync.Mutex
	sinks []sink
	// divert, if set, takes the warnings and errors in place of the sinks.
	divert func(error)
}

// Diverted returns a log with the same sinks, but for warnings and errors,
// which go to take. One that was logged as Warnf("%v", err) keeps its place.
func (l *Log) Diverted(take func(error)) *Log { return &Log{sinks: l.sinks, divert: take} }

type sink struct {
	least Level
	write func(Level, string)
}

// AddSink sends write the messages of level least and above. Call it before
// the log is shared.
func (l *Log) AddSink(least Level, write func(Level, string)) {
	l.sinks = append(l.sinks, sink{least, write})
}

// Enabled reports whether any sink wants messages of this level.
func (l *Log) Enabled(level Level) bool {
	return l != nil && level < LevelQuiet && slices.ContainsFunc(l.sinks, func(s sink) bool { return level >= s.least })
}

// Logf logs at a level.
func (l *Log) Logf(level Level, format string, args ...any) {
	if l != nil && l.divert != nil && level >= LevelWarning {
		if format == "%v" && len(args) == 1 {
			if _, isError := args[0].(error); isError {
				format = "%w"
			}
		}
		l.divert(fmt.Errorf(format, args...))
		return
	}
	if !l.Enabled(level) {
		return
	}
	message := fmt.Sprintf(format, args...)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.sinks {
		if level >= s.least {
			s.write(level, message)
		}
	}
}

// Debugf logs at the debug level.
func (l *Log) Debugf(format string, args ...any) { l.Logf(LevelDebug, format, args...) }

// Infof logs at the info level.
func (l *Log) Infof(format string, args ...any) { l.Logf(LevelInfo, format, args...) }

// Warnf logs at the warning level.
func (l *Log) Warnf(format string, args ...any) { l.Logf(LevelWarning, format, args...) }

// Errorf logs at the error level.
func (l *Log) Errorf(format string, args ...any) { l.Logf(LevelError, format, args...) }
