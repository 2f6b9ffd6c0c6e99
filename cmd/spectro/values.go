package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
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
	return plainly(err)
}

// valueFlag adds a flag whose text parse sees trimmed and in lower case. Its
// default is what dst holds, which the help shows unless it is the zero value.
func valueFlag[T comparable](cmd *cobra.Command, dst *T, name, kind string, parse func(string) (T, error), usage string) {
	v := &value[T]{dst: dst, kind: kind, parse: parse}
	if zero := *new(T); *dst != zero {
		v.text = fmt.Sprint(*dst)
	}
	cmd.Flags().Var(v, name, usage)
}

// complete offers words to the shell for a flag.
func complete(cmd *cobra.Command, name string, words ...string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// choiceFlag adds a flag that takes one of the lower-case choices.
func choiceFlag(cmd *cobra.Command, dst *string, name string, choices []string, usage string) {
	valueFlag(cmd, dst, name, "choice", func(s string) (string, error) {
		if !slices.Contains(choices, s) {
			return "", fmt.Errorf("want %s", oneOf(choices))
		}
		return s, nil
	}, usage+": "+oneOf(choices))
	complete(cmd, name, choices...)
}

// enumFlag adds a flag that takes one of an enumeration's values by its String.
func enumFlag[T interface {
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
		return *dst, fmt.Errorf("want %s", oneOf(names))
	}}
	cmd.Flags().Var(v, name, usage+": "+oneOf(names))
	complete(cmd, name, names...)
}

func oneOf(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// countFlag adds a flag that takes a whole number from least to most.
func countFlag(cmd *cobra.Command, dst *int, name string, least, most int, usage string) {
	valueFlag(cmd, dst, name, "int", func(s string) (int, error) {
		n, err := strconv.Atoi(s)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		return n, nil
	}, usage)
}

// timeFlag adds a flag that takes a time, which it stores in seconds.
func timeFlag(cmd *cobra.Command, dst *float64, name, usage string) {
	valueFlag(cmd, dst, name, "time", parseTime, usage)
}

// frequencyFlag adds a flag that takes a frequency of either sign, which it stores in Hz.
func frequencyFlag(cmd *cobra.Command, dst *float64, name, usage string) {
	valueFlag(cmd, dst, name, "frequency", parseFrequency, usage)
}

// refuse returns a usage error for the first of the named flags that was given.
func refuse(cmd *cobra.Command, why string, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			return usagef("--%s %s", name, why)
		}
	}
	return nil
}

// maxLevel, in dB, bounds a level that has no limit of its own.
const maxLevel = 1000

// levelFlag adds a flag that takes decibels from least to most.
func levelFlag(cmd *cobra.Command, dst *float64, name string, least, most float64, usage string) {
	valueFlag(cmd, dst, name, "dB", func(s string) (float64, error) { return parseLevel(s, least, most) }, usage)
}
