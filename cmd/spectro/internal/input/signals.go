package input

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
)

// Signals are what an input's channels are analysed as: each on its own or, for I/Q, in pairs.
type Signals struct {
	Count   int
	IQ      bool
	numbers []int // of the stored channels, if some were chosen
}

// Signals returns each channel as a signal.
func (in *Input) Signals() Signals {
	return Signals{Count: in.Channels, numbers: in.selected.Channels.Numbers}
}

// IQSignals is Signals, or with iq a signal for each two channels.
func (in *Input) IQSignals(iq bool) (Signals, error) {
	s := in.Signals()
	if iq {
		if s.Count%2 != 0 {
			return s, fmt.Errorf("--iq takes channels in pairs, I and then Q, but there are %d", s.Count)
		}
		s.Count, s.IQ = s.Count/2, true
	}
	return s, nil
}

// IQFlag adds --iq.
func IQFlag(cmd *cobra.Command, dst *bool) {
	cmd.Flags().BoolVar(dst, "iq", false, "take each two channels as I and Q, for a two-sided spectrum")
}

// CheckIQ refuses --iq with a choice of channels that makes no pairs.
func CheckIQ(iq bool, part Selection) error {
	if iq && (part.Channels.Mix || len(part.Channels.Numbers)%2 != 0) {
		return console.Usagef("--iq needs both of its channels; leave out --channel, or name a pair as in 3,4")
	}
	return nil
}

// Channels returns the indices in a block of the channels of signal i.
func (s Signals) Channels(i int) []int {
	if s.IQ {
		return []int{2 * i, 2*i + 1}
	}
	return []int{i}
}

// Number returns what signal i is called in a table: its channel in the file, or its pair's place, from 1.
func (s Signals) Number(i int) int {
	if s.IQ {
		return i + 1
	}
	return s.stored(i)
}

func (s Signals) stored(channel int) int {
	if s.numbers == nil {
		return channel + 1
	}
	return s.numbers[channel]
}

// Kind says for a caption that the signals are I/Q, if they are.
func (s Signals) Kind() string {
	if s.IQ {
		return "I/Q"
	}
	return ""
}

// Label names signal i in a picture, unless it is the only one.
func (s Signals) Label(i int) string {
	switch {
	case s.Count == 1:
		return ""
	case s.IQ:
		return fmt.Sprintf("Channels %d and %d", s.stored(2*i), s.stored(2*i+1))
	}
	return fmt.Sprint("Channel ", s.stored(i))
}

// ColumnName returns the name of a quantity of signal i.
func (s Signals) ColumnName(quantity string, i int) string {
	if s.Count == 1 {
		return quantity
	}
	return fmt.Sprint(quantity, "_", s.Number(i))
}

// Title returns the name for a picture.
func (in *Input) Title() string { return filepath.Base(in.Name) }

// Source describes the audio for a caption.
func (in *Input) Source() string {
	s := Hertz(in.Rate)
	switch chosen := in.selected.Channels; {
	case in.reader.Info().Channels == 1:
	case chosen.Mix:
		s += " · channels mixed"
	case len(chosen.Numbers) == 1:
		s += fmt.Sprint(" · channel ", chosen.Numbers[0])
	}
	return s
}

// Hertz writes a frequency with the unit that suits it.
func Hertz(hz float64) string {
	unit := " Hz"
	if hz >= 1e6 {
		hz, unit = hz/1e6, " MHz"
	} else if hz >= 1e3 {
		hz, unit = hz/1e3, " kHz"
	}
	return strconv.FormatFloat(hz, 'g', 10, 64) + unit
}
