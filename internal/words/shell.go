// Package words reads and writes the words of a command line: a shell's, and
// the arguments of salt-call.
package words

import (
	"errors"
	"strings"
)

// Split divides a command into words as a POSIX shell would, with quotes and
// backslashes but no expansion.
func Split(command string) ([]string, error) {
	var (
		all     []string
		word    strings.Builder
		started bool
		quote   byte
	)
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == quote && quote != 0:
			quote = 0
		case c == '\\' && quote != '\'':
			if i++; i == len(command) {
				return nil, errors.New("the command ends with a backslash")
			}
			if quote != 0 && command[i] != '"' && command[i] != '\\' {
				word.WriteByte(c)
			}
			word.WriteByte(command[i])
			started = true
		case quote == 0 && (c == '\'' || c == '"'):
			quote, started = c, true
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if started {
				all = append(all, word.String())
			}
			word.Reset()
			started = false
		default:
			word.WriteByte(c)
			started = true
		}
	}
	if quote != 0 {
		return nil, errors.New("the command has a quote that is not closed")
	}
	if started {
		all = append(all, word.String())
	}
	return all, nil
}

// Quote returns text as one word that a POSIX shell reads back unchanged.
func Quote(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"
	if text != "" && strings.Trim(text, safe) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}

// Join quotes each word and puts spaces between them.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
