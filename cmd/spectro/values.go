package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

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
	return err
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
		if i := slices.Index(names, s); i >= 0 {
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

// parseDecimal is ParseFloat without NaN, infinities, hexadecimal and underscores.
func parseDecimal(s string) (float64, bool) {
	x, err := strconv.ParseFloat(s, 64)
	return x, err == nil && strings.Trim(s, "0123456789.e+-") == "" && !strings.ContainsAny(s, "x_")
}

var errComma = errors.New("a comma is ambiguous; write decimals with a point, and thousands with nothing")

// maxSeconds, about 30 years, keeps a count of frames within int64 at any rate.
const maxSeconds = 1e9

// parseTime reads seconds from 90, 1:30, 0:01:30.5, 1m30s or 250ms.
func parseTime(s string) (float64, error) {
	if strings.Contains(s, ",") {
		return 0, errComma
	}
	seconds, ok := parseDecimal(s)
	if strings.Contains(s, ":") {
		seconds, ok = parseClock(s)
	} else if !ok {
		d, err := time.ParseDuration(strings.NewReplacer("min", "m", "sec", "s", " m", "m", " s", "s", " h", "h", "h ", "h", "m ", "m").Replace(s))
		seconds, ok = d.Seconds(), err == nil
	}
	switch {
	case !ok:
		return 0, errors.New("want a time such as 90, 1:30 or 1m30s")
	case seconds < 0 || seconds > maxSeconds:
		return 0, fmt.Errorf("want a time from 0 to %g seconds", maxSeconds)
	}
	return math.Abs(seconds), nil
}

// parseClock reads m:s or h:m:s.
func parseClock(s string) (seconds float64, ok bool) {
	fields := strings.Split(s, ":")
	for i, field := range fields {
		x, ok := parseDecimal(field)
		if !ok || strings.ContainsAny(field, "e+-") || i > 0 && x >= 60 || i < len(fields)-1 && strings.Contains(field, ".") {
			return 0, false
		}
		seconds = 60*seconds + x
	}
	return seconds, len(fields) <= 3
}

// parseDuration is parseTime for a length, which cannot be 0.
func parseDuration(s string) (float64, error) {
	seconds, err := parseTime(s)
	if err == nil && seconds == 0 {
		return 0, errors.New("want more than 0 seconds")
	}
	return seconds, err
}

// parseFrequency reads Hz from 8000, 8k, 8khz, 8 khz or 1.5mhz, in which m is mega.
func parseFrequency(s string) (float64, error) {
	if strings.Contains(s, ",") {
		return 0, errComma
	}
	s = strings.TrimSpace(strings.TrimSuffix(s, "hz"))
	// An exponent, unlike a product, makes 44.1k exactly 44100.
	if number, ok := strings.CutSuffix(s, "k"); ok {
		s = strings.TrimSpace(number) + "e3"
	} else if number, ok := strings.CutSuffix(s, "m"); ok {
		s = strings.TrimSpace(number) + "e6"
	}
	hz, ok := parseDecimal(s)
	if !ok {
		return 0, errors.New("want a frequency such as 8000, 8k or 8kHz")
	}
	return hz, nil
}

// A channelChoice is all channels, their mean, or one counted from 1.
type channelChoice int

const (
	allChannels channelChoice = 0
	mixChannels channelChoice = -1
)

func parseChannel(s string) (channelChoice, error) {
	switch s {
	case "all":
		return allChannels, nil
	case "mix":
		return mixChannels, nil
	}
	n, err := strconv.Atoi(s)
	if err != nil || n < 1 {
		return 0, errors.New("want all, mix, or a channel's number, counted from 1")
	}
	return channelChoice(n), nil
}

// A shard is part k of n, counted from 1. The zero shard is the whole.
type shard struct{ k, n uint64 }

func parseShard(s string) (shard, error) {
	before, after, _ := strings.Cut(s, "/")
	k, errK := strconv.ParseUint(strings.TrimSpace(before), 10, 64)
	n, errN := strconv.ParseUint(strings.TrimSpace(after), 10, 64)
	if errK != nil || errN != nil || k < 1 || k > n {
		return shard{}, errors.New("want K/N with K from 1 to N, such as 2/8")
	}
	return shard{k, n}, nil
}
