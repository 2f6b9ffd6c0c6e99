package input

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
)

// Signals are what an input's channels are analysed as: each on its own or, for I/Q, in pairs.
type Signals struct {
	Count   int
	IQ      bool
	Center  float64  // the frequency that 0 Hz of I/Q stands for
	numbers []int    // of the stored channels, if some were chosen
	labels  []string // of all stored channels, or nil
}

// Signals returns each channel as a signal.
func (in *Input) Signals() Signals {
	s := Signals{Count: in.Channels, numbers: in.selected.Channels.Numbers}
	if !in.selected.Channels.Mix {
		s.labels = in.info.Labels
	}
	return s
}

// IQSignals is Signals, or for I/Q a signal for each two channels.
func (in *Input) IQSignals() (Signals, error) {
	s := in.Signals()
	if in.IQ {
		if s.Count%2 != 0 {
			return s, fmt.Errorf("--iq takes channels in pairs, I and then Q, but there are %d", s.Count)
		}
		s.Count, s.IQ, s.Center = s.Count/2, true, in.Center
	}
	return s, nil
}

// Numbered returns the signals as those of the given stored channels, if there is a number for each.
func (s Signals) Numbered(numbers []int) Signals {
	if len(numbers) > slices.Max(s.Channels(s.Count-1)) {
		s.numbers = numbers
	}
	return s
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
	if s.Center != 0 {
		return "I/Q at " + Hertz(s.Center)
	} else if s.IQ {
		return "I/Q"
	}
	return ""
}

// Label names signal i in a picture, unless it is the only one and has no name of its own.
func (s Signals) Label(i int) string {
	switch {
	case s.labels != nil && !s.IQ:
		return s.labels[s.stored(i)-1]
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
	case in.info.Channels == 1:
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
	switch {
	case hz >= 1e9:
		hz, unit = hz/1e9, " GHz"
	case hz >= 1e6:
		hz, unit = hz/1e6, " MHz"
	case hz >= 1e3:
		hz, unit = hz/1e3, " kHz"
	}
	return strconv.FormatFloat(hz, 'g', 10, 64) + unit
}

// Row returns a copy of signal i of a block: for I/Q, a split row.
func (s Signals) Row(i int, block [][]float32) (row []float32) {
	for _, c := range s.Channels(i) {
		row = append(row, block[c]...)
	}
	return row
}
