package input

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/spectral/wavio"
)

// A Selection is the part of a recording to use. The zero value is all of it.
type Selection struct {
	Channels        Channels
	Start, Duration float64 // in seconds; a duration of 0 runs to the end
	Delay           float64 // added to Start, for the later of two recordings
}

// AddFlags adds --channel, --start and --duration.
func (s *Selection) AddFlags(cmd *cobra.Command) {
	flags.Value(cmd, &s.Channels, "channel", "channel", ParseChannels, "all, mix, or channels counted from 1, as 2 or 1,3 (default all)")
	flags.Complete(cmd, "channel", "all", "mix", "1", "2")
	flags.Time(cmd, &s.Start, "start", "where to start, as 90, 1:30 or 1m30s")
	flags.Value(cmd, &s.Duration, "duration", "time", flags.ParseDuration, "how much to use (default to the end)")
	flags.Group(cmd, flags.Input, "channel", "start", "duration")
}

// Channels says which channels to use. The zero value is all of them.
type Channels struct {
	Mix     bool  // their mean
	Numbers []int // counted from 1, in the order wanted
}

// All reports whether every channel is used as it is.
func (c Channels) All() bool { return !c.Mix && c.Numbers == nil }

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
