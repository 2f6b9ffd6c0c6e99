package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// signals are what an input's channels are analysed as: each on its own or, with --iq, in pairs.
type signals struct {
	count  int
	iq     bool
	row    []float32
	length int64 // samples of each that have been analysed so far
}

func newSignals(in *input, iq bool) (*signals, error) {
	if !iq {
		return &signals{count: in.channels}, nil
	}
	if in.channels%2 != 0 {
		return nil, fmt.Errorf("--iq takes channels in pairs, I and then Q, but there are %d", in.channels)
	}
	return &signals{count: in.channels / 2, iq: true}, nil
}

// iqFlag adds --iq.
func iqFlag(cmd *cobra.Command, dst *bool) {
	cmd.Flags().BoolVar(dst, "iq", false, "take each two channels as I and Q, for a two-sided spectrum")
}

func checkIQ(iq bool, part selection) error {
	if iq && part.channel != allChannels {
		return usagef("--iq needs both of its channels; leave out --channel")
	}
	return nil
}

// samples returns signal i of a block, for I/Q as a split row that lasts until the next call.
func (s *signals) samples(block [][]float32, i int) []float32 {
	if !s.iq {
		return block[i]
	}
	s.row = append(append(s.row[:0], block[2*i]...), block[2*i+1]...)
	return s.row
}

// kind says for a caption that the signals are I/Q, if they are.
func (s *signals) kind() string {
	if s.iq {
		return "I/Q"
	}
	return ""
}

// label names signal i in a picture, unless it is the only one.
func (s *signals) label(i int) string {
	switch {
	case s.count == 1:
		return ""
	case s.iq:
		return fmt.Sprintf("Channels %d and %d", 2*i+1, 2*i+2)
	}
	return fmt.Sprint("Channel ", i+1)
}

// columnName returns the name of a quantity of signal i.
func (s *signals) columnName(quantity string, i int) string {
	if s.count == 1 {
		return quantity
	}
	return fmt.Sprint(quantity, "_", i+1)
}
