package survey

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

var (
	errZero     = errors.New("survey: this plan or stream is a zero value; make it with its New function")
	errOverflow = errors.New("survey: the signal's power is not finite in float32; it has NaNs, or samples far beyond full scale")
)

const maxN = 1 << 20

func checkRate(rate float64) error {
	if !(rate >= 1e-9 && rate <= 1e12) {
		return fmt.Errorf("survey: a rate of %g Hz; want a positive, finite one", rate)
	}
	return nil
}

// A spectra is a plan for the power of Hann-windowed frames that lie wholly within
// a signal, since one that ran past an end would see a click. Its bins rise in frequency.
type spectra struct {
	stft         *spectral.STFT
	n, hop, bins int
	iq           bool
}

func newSpectra(dev *kernels.Device, n, hop int, iq bool) (spectra, error) {
	stft, err := spectral.NewSTFT(dev, spectral.STFTConfig{N: n, Hop: hop, Pad: spectral.PadNone, Scale: spectral.ScalePower, IQ: iq})
	if err != nil {
		return spectra{}, err
	}
	return spectra{stft, n, hop, stft.Bins(), iq}, nil
}

// zeroBin returns the index of the bin at 0 Hz.
func zeroBin(n int, iq bool) int {
	if iq {
		return n / 2
	}
	return 0
}

// gain returns what makes a bin's power 1 for a full-scale tone.
func (p spectra) gain(bin int) float64 {
	sum := float64(p.n) / 2 // of the window
	if p.iq || bin == 0 || 2*bin == p.n {
		return 1 / (sum * sum)
	}
	return 4 / (sum * sum) // half of a sine's amplitude lies in its mirror bin
}

// A spectraStream hands out frames one by one.
type spectraStream struct {
	spectra
	stream      *spectral.FrameStream
	samples     int64
	piece, turn []float32
}

func (p spectra) newStream() spectraStream {
	return spectraStream{spectra: p, stream: p.stft.NewStream()}
}

// framePool spares each of many short recordings the allocation of its frames.
var framePool = sync.Pool{New: func() any { return new([]float32) }}

// push calls take with each frame that chunk completes, in order.
func (s *spectraStream) push(ctx context.Context, chunk []float32, take func(frame []float32) error) (err error) {
	const heldValues = 1 << 18 // of frames at a time, which then stay in a processor's cache
	frames := framePool.Get().(*[]float32)
	defer framePool.Put(frames)
	samples, step := len(chunk), max(1, heldValues/s.bins)*s.hop
	if s.iq {
		if samples /= 2; len(chunk)%2 != 0 {
			return fmt.Errorf("survey: a chunk of %d values; want a split row of I and then Q", len(chunk))
		}
	}
	for at := 0; at < samples; at += step {
		piece := chunk[at:min(at+step, samples)]
		if s.iq {
			s.piece = append(append(s.piece[:0], piece...), chunk[samples+at:][:len(piece)]...)
			piece = s.piece
		}
		if *frames, err = s.stream.Push(ctx, (*frames)[:0], piece); err != nil {
			return err
		}
		for frame := range slices.Chunk(*frames, s.bins) {
			if s.iq {
				positive := s.n - zeroBin(s.n, true)
				s.turn = append(append(s.turn[:0], frame[positive:]...), frame[:positive]...)
				frame = s.turn
			}
			if err := take(frame); err != nil {
				return err
			}
		}
	}
	s.samples += int64(samples)
	return nil
}

func (s *spectraStream) errTooShort() error {
	return fmt.Errorf("survey: %w: %d samples, and a frame takes %d", spectral.ErrTooShort, s.samples, s.n)
}

// decibels returns the level of a power, with a floor for silence.
func decibels(power float64) float64 { return max(10*math.Log10(power), spectral.FloorDBFS) }
