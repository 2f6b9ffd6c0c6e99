package main

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
)

// typed gives text to a flag as the command line would, and returns what it stored.
func typed(add func(*cobra.Command, *float64, string, string), text string) (float64, error) {
	var x float64
	var cmd cobra.Command
	add(&cmd, &x, "x", "")
	err := cmd.Flags().Set("x", text)
	return x, err
}

var (
	goodTimes = map[string]float64{
		"90": 90, " 90.5 ": 90.5, "1:30": 90, "0:01:30.25": 90.25, "100:00": 6000, "1m30s": 90, "1M30S": 90,
		"1h": 3600, "250ms": 0.25, "1.5 min": 90, "2 seconds": 2, "1h 30m": 5400, "0": 0, ".5": 0.5,
	}
	badTimes        = []string{"", "-1", "1,5", "1:60", "1:2:3:4", "1:", "1.5:00", "nan", "inf", "1e99", "0x10", "1_0", "soon", "1m30", "1 5s"}
	goodFrequencies = map[string]float64{
		"8000": 8000, "8k": 8000, "8kHz": 8000, "8 KHZ": 8000, "440Hz": 440, "44.1k": 44100, "1.5MHz": 1.5e6, "-2k": -2000, "1e3": 1000,
	}
	badFrequencies = []string{"", "k", "Hz", "8,000", "8kk", "nan", "inf", "1e999", "8 000"}
)

func TestTimesAndFrequencies(t *testing.T) {
	for _, c := range []struct {
		add  func(*cobra.Command, *float64, string, string)
		good map[string]float64
		bad  []string
	}{{flags.Time, goodTimes, badTimes}, {flags.Frequency, goodFrequencies, badFrequencies}} {
		for text, want := range c.good {
			if got, err := typed(c.add, text); got != want || err != nil {
				t.Errorf("%q: got %v and %v, want %v", text, got, err, want)
			}
		}
		for _, text := range c.bad {
			if got, err := typed(c.add, text); err == nil {
				t.Errorf("%q: got %v, want an error", text, got)
			}
		}
	}
}

func TestEveryLevelTakesItsUnit(t *testing.T) {
	root := newRootCommand(newApp(nil, nil, nil))
	for _, line := range []string{
		"spectrogram max −20dBFS", "psd range 60.5dB", "mel top-db 80DB", "sweep level −6dB", "filter attenuation 60dB", "deconvolve range 52.5dB",
	} {
		words := strings.Fields(line)
		cmd, _, err := root.Find(words[:1])
		must(t, err)
		if err := cmd.Flags().Set(words[1], words[2]); err != nil {
			t.Errorf("%s: %v", line, err)
		}
		for _, bad := range []string{"", "dB", "nan", "2000", "-2000", "60,5"} {
			if cmd.Flags().Set(words[1], bad) == nil {
				t.Errorf("%s --%s takes %q", words[0], words[1], bad)
			}
		}
	}
}

// FuzzValues gives any text to every flag of every command, which must not
// panic, and holds what the shared parsers accept to their ranges.
func FuzzValues(f *testing.F) {
	for text := range goodTimes {
		f.Add(text)
	}
	for text := range goodFrequencies {
		f.Add(text)
	}
	for _, text := range strings.Fields("2/8 0/0 mix kaiser:8.6 tukey:2 45-55 -6dBFS 1,5 nan") {
		f.Add(text)
	}
	all := map[string]*pflag.Flag{}
	for _, cmd := range newRootCommand(newApp(nil, nil, nil)).Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) { all[f.Name+" "+f.Value.Type()] = f })
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, flag := range all {
			if err := flag.Value.Set(text); err != nil && err.Error() == "" {
				t.Errorf("--%s refuses it without a reason", flag.Name)
			}
		}
		if s, err := flags.ParseTime(text); err == nil {
			if again, err := flags.ParseTime(strconv.FormatFloat(s, 'f', -1, 64)); !(s >= 0 && s <= 1e9) || again != s {
				t.Errorf("got the time %v, which reads back as %v, %v", s, again, err)
			}
		}
		if hz, err := flags.ParseFrequency(text); err == nil && !(math.Abs(hz) <= math.MaxFloat64) {
			t.Errorf("got the frequency %v", hz)
		}
		if c, err := input.ParseChannels(text); err == nil && c.Numbers != nil && slices.Min(c.Numbers) < 1 {
			t.Errorf("got the channels %v", c)
		}
	})
}
