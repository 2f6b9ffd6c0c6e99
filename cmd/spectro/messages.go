package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"
)

func (a *app) report(err error) { a.say("", "%v", err) }

// warnf reports something wrong that did not stop the work.
func (a *app) warnf(format string, args ...any) { a.say("warning: ", format, args...) }

// notef reports something done on the user's behalf.
func (a *app) notef(format string, args ...any) { a.say("note: ", format, args...) }

// verbosef reports only under -v.
func (a *app) verbosef(format string, args ...any) {
	if a.verbose {
		a.say("", format, args...)
	}
}

func (a *app) say(kind, format string, args ...any) {
	lines := strings.Split(strings.TrimSpace(fmt.Sprintf(format, args...)), "\n")
	for i := range lines {
		lines[i] = printable(lines[i])
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.progress.erase()
	fmt.Fprintf(a.stderr, "spectro: %s%s\n", kind, strings.Join(lines, "\n  "))
}

// printable spells out the characters of s that could steer a terminal, such as
// an escape in a tag or a file's name.
func printable(s string) string {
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

// isTerminal reports whether a standard stream is a terminal.
func isTerminal[S any](stream S) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// print writes to standard output, clear of the progress bar.
func (a *app) print(text string) error {
	a.mu.Lock()
	a.progress.erase()
	a.mu.Unlock()
	if _, err := fmt.Fprint(a.stdout, text); err != nil {
		return fatalError{err}
	}
	return nil
}
