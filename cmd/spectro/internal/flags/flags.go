// Package flags has the kinds of value that flags take, and the headings that the help lists them under.
package flags

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
)

// A value is a flag that parses its text into a T.
type value[T any] struct {
	dst   *T
	kind  string // the word for it in the help
	parse func(string) (T, error)
	text  string
}

func (v *value[T]) Type() string   { return v.kind }
func (v *value[T]) String() string { return v.text }

func (v *value[T]) Set(s string) error {
	x, err := v.parse(strings.ToLower(strings.TrimSpace(s)))
	if err == nil {
		*v.dst, v.text = x, s
	}
	return console.Plainly(err)
}

// Value adds a flag whose text parse sees trimmed and in lower case. Its
// default is what dst holds, which the help shows unless it is the zero value.
func Value[T any](cmd *cobra.Command, dst *T, name, kind string, parse func(string) (T, error), usage string) {
	v := &value[T]{dst: dst, kind: kind, parse: parse}
	if !reflect.ValueOf(dst).Elem().IsZero() {
		v.text = fmt.Sprint(*dst)
	}
	cmd.Flags().Var(v, name, usage)
}

// Complete offers words to the shell for a flag.
func Complete(cmd *cobra.Command, name string, words ...string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// Choice adds a flag that takes one of the lower-case choices.
func Choice(cmd *cobra.Command, dst *string, name string, choices []string, usage string) {
	Value(cmd, dst, name, "choice", func(s string) (string, error) {
		if !slices.Contains(choices, s) {
			return "", fmt.Errorf("want %s", OneOf(choices))
		}
		return s, nil
	}, usage+": "+OneOf(choices))
	Complete(cmd, name, choices...)
}

// Enum adds a flag that takes one of an enumeration's values by its String.
func Enum[T interface {
	comparable
	fmt.Stringer
}](cmd *cobra.Command, dst *T, name string, choices []T, usage string) {
	names := make([]string, len(choices))
	for i, c := range choices {
		names[i] = strings.ToLower(c.String())
	}
	v := &value[T]{dst: dst, kind: "choice", text: (*dst).String(), parse: func(s string) (T, error) {
		if i := slices.Index(names, strings.Replace(s, "gray", "grey", 1)); i >= 0 {
			return choices[i], nil
		}
		return *dst, fmt.Errorf("want %s", OneOf(names))
	}}
	cmd.Flags().Var(v, name, usage+": "+OneOf(names))
	Complete(cmd, name, names...)
}

// OneOf lists words as "a, b or c".
func OneOf(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// Count adds a flag that takes a whole number from least to most.
func Count(cmd *cobra.Command, dst *int, name string, least, most int, usage string) {
	Value(cmd, dst, name, "int", func(s string) (int, error) {
		n, err := strconv.Atoi(s)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		return n, nil
	}, usage)
}

// Time adds a flag that takes a time, which it stores in seconds.
func Time(cmd *cobra.Command, dst *float64, name, usage string) {
	Value(cmd, dst, name, "time", ParseTime, usage)
}

// Frequency adds a flag that takes a frequency of either sign, which it stores in Hz.
func Frequency(cmd *cobra.Command, dst *float64, name, usage string) {
	Value(cmd, dst, name, "frequency", ParseFrequency, usage)
}

// Refuse returns a usage error for the first of the named flags that was given.
func Refuse(cmd *cobra.Command, why string, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			return console.Usagef("--%s %s", name, why)
		}
	}
	return nil
}

// MaxLevel bounds, in dB, a level that has no limit of its own.
const MaxLevel = 1000

// Level adds a flag that takes decibels from least to most.
func Level(cmd *cobra.Command, dst *float64, name string, least, most float64, usage string) {
	Value(cmd, dst, name, "dB", func(s string) (float64, error) { return ParseLevel(s, least, most) }, usage)
}

// Args accepts exactly the named arguments, or more if the last name ends in "...".
func Args(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return console.Usagef("%s is missing; want: %s", strings.TrimSuffix(names[len(args)], "..."), cmd.UseLine())
		case len(args) > len(names) && (len(names) == 0 || !strings.HasSuffix(names[len(names)-1], "...")):
			hint := ""
			if cmd.Flags().Lookup("output") != nil {
				hint = " (an output is named with -o)"
			}
			return console.Usagef("unexpected argument %q%s; want: %s", args[len(names)], hint, cmd.UseLine())
		}
		return nil
	}
}
