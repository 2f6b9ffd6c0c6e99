package wavio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/mewkiz/flac"
	"github.com/mewkiz/flac/frame"
	"github.com/mewkiz/flac/meta"

	"github.com/spectro/spectro/spectral/internal/tagtext"
)

const flacPacketFrames = 4096

// A flacEncoder has github.com/mewkiz/flac write the packets. The predictions are chosen
// here, since its own search makes 90 passes and cannot code the errors of 24-bit
// audio well. So is the header, which must change in place when the length is known.
type flacEncoder struct {
	cfg     WriterConfig
	packets *flac.Encoder
	out     flacSink
	pending [][]int32 // less than a packet of each channel
	size    int64     // of the packets so far
	scratch []int32
}

// A flacSink collects the library's output. It seems to seek, so that Close works out the MD5 sum.
type flacSink struct{ bytes.Buffer }

func (*flacSink) Seek(int64, int) (int64, error) { return 0, nil }

func (cfg WriterConfig) checkFLAC() error {
	const mostChannels, highestRate, mostBits = 8, 1<<20 - 1, 24
	switch {
	case cfg.Channels > mostChannels:
		return fmt.Errorf("wavio: cannot write %d channels as FLAC, which holds up to %d; write WAV", cfg.Channels, mostChannels)
	case cfg.Rate > highestRate:
		return fmt.Errorf("wavio: cannot write %d Hz as FLAC, which holds up to %d; write WAV", cfg.Rate, highestRate)
	case cfg.Bits < 0 || cfg.Bits > mostBits:
		return fmt.Errorf("wavio: cannot write FLAC of %d bits; want up to %d, or write WAV", cfg.Bits, mostBits)
	}
	return nil
}

func newFLACEncoder(cfg WriterConfig) (*flacEncoder, error) {
	e := &flacEncoder{cfg: cfg, pending: make([][]int32, cfg.Channels)}
	var err error
	e.packets, err = flac.NewEncoder(&e.out, &meta.StreamInfo{NChannels: uint8(cfg.Channels), BitsPerSample: uint8(cfg.bits())})
	if err != nil {
		return nil, fmt.Errorf("wavio: %w", err)
	}
	e.packets.EnablePredictionAnalysis(false)
	return e, nil
}

func (e *flacEncoder) header(frames int64) []byte {
	be, cfg := binary.BigEndian, e.cfg
	block := func(dst []byte, kind int, body []byte) []byte {
		return append(be.AppendUint32(dst, uint32(kind<<24|len(body))), body...)
	}
	info := append(be.AppendUint16(be.AppendUint16(nil, flacPacketFrames), flacPacketFrames), make([]byte, 6)...)
	shape := uint64(cfg.Rate)<<44 | uint64(cfg.Channels-1)<<41 | uint64(cfg.bits()-1)<<36
	if frames > 0 && frames < 1<<36 {
		shape |= uint64(frames)
	}
	info = append(be.AppendUint64(info, shape), e.packets.Info.MD5sum[:]...)

	comments := func(frames int64) []byte {
		m := cfg.Metadata.corrected(cfg.ExactRate, cfg.Channels, frames)
		if !usualSpeakers(m.Speakers, cfg.Channels) && m.Speakers != flacSpeakers[cfg.Channels] {
			m.Set(flacSpeakersKey, fmt.Sprintf("0x%04X", m.Speakers))
		}
		pairs := m.pairs()
		for i, p := range pairs {
			if !strings.Contains(p[0], ".") { // GUANO's keys keep their case
				pairs[i][0] = strings.ToUpper(p[0])
			}
		}
		if cfg.Mark {
			return tagtext.AppendVorbis(nil, markVendor, pairs)
		}
		return tagtext.AppendVorbis(nil, "wavio", pairs)
	}
	now := comments(frames)
	b := block(block([]byte("fLaC"), flacStreamInfo, info), flacComments, now)
	return block(b, flacPadding|flacLastBlock, make([]byte, len(comments(-1))+longestLength-len(now)))
}

// encode appends to dst the packets that interleaved samples complete, and if last the rest.
func (e *flacEncoder) encode(dst []byte, samples []int, last bool) ([]byte, error) {
	e.out.Reset()
	for channels := len(e.pending); len(samples) > 0 || last && len(e.pending[0]) > 0; {
		n := min(len(samples)/channels, flacPacketFrames-len(e.pending[0]))
		for c := range e.pending {
			for i := range n {
				e.pending[c] = append(e.pending[c], int32(samples[i*channels+c]))
			}
		}
		if samples = samples[n*channels:]; len(e.pending[0]) == flacPacketFrames || last {
			if err := e.packets.WriteFrame(e.plan()); err != nil {
				return nil, fmt.Errorf("wavio: %w", err)
			}
			for c := range e.pending {
				e.pending[c] = e.pending[c][:0]
			}
		}
	}
	e.size += int64(e.out.Len())
	if dst = append(dst, e.out.Bytes()...); last {
		if err := e.packets.Close(); err != nil {
			return nil, fmt.Errorf("wavio: %w", err)
		}
	}
	return dst, nil
}

// plan chooses how the pending samples are coded.
func (e *flacEncoder) plan() *frame.Frame {
	x, depth := e.pending, e.cfg.bits()
	f := &frame.Frame{Header: frame.Header{
		HasFixedBlockSize: true, BlockSize: uint16(len(x[0])), Channels: frame.Channels(len(x) - 1), BitsPerSample: uint8(depth),
	}}
	if rate := e.cfg.Rate; rate < 1<<16 || rate%10 == 0 && rate < 10<<16 {
		f.SampleRate = uint32(rate) // others do not fit a packet's header
	}
	costs := make([]int, len(x))
	for c := range x {
		f.Subframes = append(f.Subframes, &frame.Subframe{Samples: x[c], NSamples: len(x[c])})
		f.Subframes[c].SubHeader, costs[c] = e.planChannel(x[c], depth)
	}
	if len(x) == 2 {
		side := slices.Clone(x[0])
		for i, right := range x[1] {
			side[i] -= right
		}
		switch h, cost := e.planChannel(side, depth+1); {
		case cost < costs[1] && costs[1] >= costs[0]:
			f.Channels, f.Subframes[1].SubHeader = frame.ChannelsLeftSide, h
		case cost < costs[0]:
			f.Channels, f.Subframes[0].SubHeader = frame.ChannelsSideRight, h
		}
	}
	return f
}

// planChannel returns the cheapest of the fixed predictions, whose errors are the
// differences of order 0 to 4, and about how many bits it takes.
func (e *flacEncoder) planChannel(x []int32, depth int) (best frame.SubHeader, least int) {
	var used, differs int32
	for _, v := range x {
		used, differs = used|v, differs|(v^x[0])
	}
	if differs == 0 {
		return frame.SubHeader{Pred: frame.PredConstant}, depth
	}
	wasted := uint(bits.TrailingZeros32(uint32(used)))
	depth -= int(wasted)
	best, least = frame.SubHeader{Pred: frame.PredVerbatim, Wasted: wasted}, depth*len(x)
	e.scratch = slices.Grow(e.scratch[:0], len(x))[:len(x)]
	d := e.scratch
	for i, v := range x {
		d[i] = v >> wasted
	}
	partOrder := 0
	if len(x) == flacPacketFrames {
		partOrder = 4
	}
	for order := 0; order <= 4 && order < len(x); order++ {
		h := frame.SubHeader{
			Pred: frame.PredFixed, Order: order, Wasted: wasted,
			ResidualCodingMethod: frame.ResidualCodingMethodRice1, RiceSubframe: &frame.RiceSubframe{PartOrder: partOrder},
		}
		cost := order * depth
		for from, to := order, len(x)>>partOrder; to <= len(x); from, to = to, to+len(x)>>partOrder {
			k, size := riceCost(d[from:to])
			if k >= 15 {
				h.ResidualCodingMethod = frame.ResidualCodingMethodRice2
			}
			h.RiceSubframe.Partitions, cost = append(h.RiceSubframe.Partitions, frame.RicePartition{Param: k}), cost+size
		}
		if cost < least {
			best, least = h, cost
		}
		for i := len(d) - 1; i > order; i-- {
			d[i] -= d[i-1]
		}
	}
	return best, least
}

// riceCost returns the Rice parameter that suits the errors' mean size, and about how many bits they then take.
func riceCost(errs []int32) (k uint, size int) {
	var sum uint64
	for _, v := range errs {
		sum += uint64(uint32(v<<1 ^ v>>31))
	}
	k = uint(max(0, bits.Len64(sum/uint64(len(errs)))-1))
	return k, 5 + len(errs)*int(k+1) + int(sum>>k)
}
