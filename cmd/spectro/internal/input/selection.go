package input

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/spectral/audio"
	"github.com/spectro/spectro/spectral/wavio"
)

// A Selection is how to read a recording, and the part of it to use. The zero value is all of it.
type Selection struct {
	Channels        Channels
	Start, Duration float64 // in seconds; a duration of 0 runs to End
	End             float64 // 0 is the recording's
	Delay           float64 // added to Start and End, for the later of two recordings
	Format          audio.Config
	Faintest        float32 // a recording that is not silent, but has no sample this large, gets a warning
	// Margin is how many frames on each side of the part are wanted too, from Before and After.
	Margin int

	iq     bool
	center float64
	flags  *pflag.FlagSet // has --iq, if the command takes I/Q
}

// The least samples that show in decibels, which have a floor, and in float32 powers.
const (
	FaintestInDB    = 1e-9
	FaintestInPower = 1e-17
)

// AddFlags adds --channel, --start, --duration, --end, --as-stored and the flags for files with no header.
func (s *Selection) AddFlags(cmd *cobra.Command) {
	flags.Value(cmd, &s.Channels, "channel", "channel", ParseChannels, "all, mix, or channels counted from 1, as 2 or 1,3 (default all)")
	flags.Complete(cmd, "channel", "all", "mix", "1", "2")
	flags.Time(cmd, &s.Start, "start", "where to start, as 90, 1:30 or 1m30s")
	flags.Value(cmd, &s.Duration, "duration", "time", flags.ParseDuration, "how much to use (default to the end)")
	flags.Value(cmd, &s.End, "end", "time", flags.ParseDuration, "where to stop, in place of --duration")
	flags.Group(cmd, flags.Input, "channel", "start", "duration", "end")
	s.AddFormatFlags(cmd)
}

// AddFormatFlags adds only --as-stored and the flags for files with no header.
func (s *Selection) AddFormatFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.Format.AsStored, "as-stored", false, "ignore a recorder's time expansion and skipped silence")
	flags.Choice(cmd, &s.Format.Format, "input-format", audio.RawFormats(), "samples of a file with no header, of which c… are I/Q")
	flags.Value(cmd, &s.Format.Rate, "input-rate", "frequency", flags.ParseRate, "sample rate of raw samples, .npy or .csv")
	flags.Count(cmd, &s.Format.Channels, "input-channels", 1, wavio.MaxChannels, "channels of raw samples (default 1)")
	flags.Group(cmd, flags.Input, "as-stored", "input-format", "input-rate", "input-channels")
}

// AddIQFlags adds --iq and --center, for a command that takes I/Q.
func (s *Selection) AddIQFlags(cmd *cobra.Command) {
	s.flags = cmd.Flags()
	cmd.Flags().BoolVar(&s.iq, "iq", false, "take each two channels as I and Q (default if the file says so)")
	flags.Frequency(cmd, &s.center, "center", "frequency that the I/Q was tuned to, as 433.92M (default the file's)")
	flags.Group(cmd, flags.Input, "iq", "center")
}

func (s Selection) given(flag string) bool { return s.flags != nil && s.flags.Changed(flag) }

// Whole returns the selection of all of a recording that is read in the same way.
func (s Selection) Whole() Selection { return Selection{Format: s.Format} }

// Config returns the settings for audio.Open.
func (s Selection) Config() audio.Config {
	s.Format.FFmpeg = ffmpeg
	return s.Format
}

// Check refuses flags that conflict. Open calls it.
func (s Selection) Check() error {
	switch {
	case s.End > 0 && s.Duration > 0:
		return console.Usagef("give --duration or --end, not both")
	case s.End > 0 && s.End <= s.Start:
		return console.Usagef("--end %g s is not after --start %g s", s.End, s.Start)
	case s.given("center") && s.given("iq") && !s.iq:
		return console.Usagef("--center is for I/Q, which --iq=false rules out")
	case (s.iq || s.given("center")) && !s.Channels.paired():
		return console.Usagef("--iq needs both of its channels; leave out --channel, or name a pair as in 3,4")
	}
	return nil
}

// Channels says which channels to use. The zero value is all of them.
type Channels struct {
	Mix     bool  // their mean
	Numbers []int // counted from 1, in the order wanted
}

// All reports whether every channel is used as it is.
func (c Channels) All() bool { return !c.Mix && c.Numbers == nil }

func (c Channels) paired() bool { return !c.Mix && len(c.Numbers)%2 == 0 }

// ParseChannels reads all, mix, 2 or 1,3.
func ParseChannels(s string) (Channels, error) {
	c := Channels{Mix: s == "mix"}
	if c.Mix || s == "all" {
		return c, nil
	}
	for field := range strings.SplitSeq(s, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		switch {
		case err != nil || n < 1 || len(c.Numbers) == wavio.MaxChannels:
			return c, errors.New("want all, mix, or channels' numbers, counted from 1, as 2 or 1,3")
		case slices.Contains(c.Numbers, n):
			return c, fmt.Errorf("channel %d is named twice", n)
		}
		c.Numbers = append(c.Numbers, n)
	}
	return c, nil
}
