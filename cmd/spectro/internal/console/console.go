// Package console is how the command speaks: its standard streams, messages,
// progress bar and kinds of error.
package console

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/term"
)

// A Console is the standard streams of one run. It is safe for concurrent use.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Verbose        bool
	Command        string // the running command as typed, such as "spectro mel"

	mu         sync.Mutex // guards Stderr and the fields below
	progress   *Progress
	stdinTaken bool
}

// Report prints an error.
func (c *Console) Report(err error) { c.say("", "%v", err) }

// Warnf reports something wrong that did not stop the work.
func (c *Console) Warnf(format string, args ...any) { c.say("warning: ", format, args...) }

// Notef reports something done on the user's behalf.
func (c *Console) Notef(format string, args ...any) { c.say("note: ", format, args...) }

// Verbosef reports only under -v.
func (c *Console) Verbosef(format string, args ...any) {
	if c.Verbose {
		c.say("", format, args...)
	}
}

func (c *Console) say(kind, format string, args ...any) {
	lines := strings.Split(strings.TrimSpace(fmt.Sprintf(format, args...)), "\n")
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.erase()
	fmt.Fprintf(c.Stderr, "spectro: %s%s\n", kind, strings.Join(lines, "\n  "))
}

// Printable spells out the characters of s that could steer a terminal, such as
// an escape in a tag or a file's name.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if steersTerminal(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// steersTerminal reports whether r is a control character or overrides the direction of text.
func steersTerminal(r rune) bool {
	return r < ' ' || r >= 0x7f && r <= 0x9f || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// IsTerminal reports whether a standard stream is a terminal.
func IsTerminal[S any](stream S) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Print writes to standard output, clear of the progress bar.
func (c *Console) Print(text string) error {
	c.EraseProgress()
	if _, err := fmt.Fprint(c.Stdout, text); err != nil {
		return Fatal(err)
	}
	return nil
}

// JSONLine returns v as a line of JSON that cannot steer a terminal.
func JSONLine[T any](v T) (string, error) {
	var b, line strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	if err := e.Encode(v); err != nil {
		return "", err
	}
	// JSON escapes only the controls below the space.
	for _, r := range b.String() {
		if r != '\n' && steersTerminal(r) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	return line.String(), nil
}

// PrintJSON prints v as a line of JSON.
func PrintJSON[T any](c *Console, v T) error {
	line, err := JSONLine(v)
	if err != nil {
		return err
	}
	return c.Print(line)
}

// TakeStdin returns standard input to the first caller, unless it is a terminal.
func (c *Console) TakeStdin() (io.Reader, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.stdinTaken:
		return nil, Usagef("only one input can be %q", Stdio)
	case IsTerminal(c.Stdin):
		return nil, Usagef("it is a terminal; pipe a recording in, or name a file")
	}
	c.stdinTaken = true
	return c.Stdin, nil
}

// Stdio is the name of standard input and output.
const Stdio = "-"

// Stat describes the file behind a stream, or returns nil if there is none.
func Stat[S any](stream S) fs.FileInfo {
	if f, ok := any(stream).(*os.File); ok {
		if stat, err := f.Stat(); err == nil {
			return stat
		}
	}
	return nil
}
