package python

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"pinch/internal/call"
	"pinch/internal/diag"
	"pinch/internal/value"
)

// NoInterpreterError says that the host has no Python.
type NoInterpreterError struct{ Program string }

func (e *NoInterpreterError) Error() string {
	return "it needs " + e.Program + ", which is not installed"
}

// Exception is what Python raised. A diag.Error around it gives the user's
// line, if the exception passed through one.
type Exception struct{ Class, Message string }

func (e *Exception) Error() string {
	if e.Message == "" {
		return e.Class
	}
	return e.Class + ": " + e.Message
}

// failure reads a class, a message, and places of the form (file, line, column, text).
func failure(details []value.Value) error {
	var positions []diag.Pos
	for _, place := range value.Items(details[2]) {
		parts := value.Items(place)
		line, _ := value.AsInt(parts[1])
		column, _ := value.AsInt(parts[2])
		positions = append(positions, Position(&diag.Source{Name: value.Str(parts[0]), Text: value.Str(parts[3])}, int(line), int(column)))
	}
	return placed(&Exception{value.Str(details[0]), value.Str(details[1])}, positions)
}

func placed(err error, positions []diag.Pos) error {
	if len(positions) == 0 {
		return err
	}
	located := &diag.Error{Pos: positions[0], Err: err}
	for _, pos := range positions[1:] {
		located = located.WithNote("called from", pos)
	}
	return located
}

// Position returns a place in a file. With no column, it is the line's first word.
func Position(source *diag.Source, line, column int) diag.Pos {
	if column > 0 {
		return source.AtLine(line, column)
	}
	start := source.AtLine(max(line, 1), 1).Offset
	return source.At(len(source.Text) - len(strings.TrimLeft(source.Text[start:], " \t")))
}

// crash explains why the channel broke, and where Python was.
func (s *Session) crash() error {
	s.child.killUnless(s.child.ended)
	stack, _ := io.ReadAll(io.NewSectionReader(s.child.lastWords, 0, 1<<16)) // With none, the error has no place.
	var positions []diag.Pos
	for _, frame := range regexp.MustCompile(`File "(.*)", line (\d+)`).FindAllStringSubmatch(string(stack), -1) {
		if source := s.caller.Source(frame[1]); source != nil {
			line, _ := strconv.Atoi(frame[2])
			positions = append(positions, Position(source, line, 0))
		}
	}
	return placed(fmt.Errorf("Python %s", s.child.fate()), positions)
}

// exceptionFor names the class in salt.exceptions that stands for an error.
func exceptionFor(err error) string {
	if _, ok := errors.AsType[*call.ArgumentError](err); ok {
		return "SaltInvocationError"
	}
	return "CommandExecutionError"
}
