package spectral

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/vec"
)

// LiveConvolverConfig describes a [LiveConvolver].
type LiveConvolverConfig struct {
	// Partition is the length of the pieces that the filter is cut into, from
	// 16 to 4096; 0 means 256. The callback's own length spreads the work
	// evenly over the calls, and a longer one does less work on a long filter.
	Partition int
}

// A LiveConvolver convolves a signal as it arrives, for an audio callback. Its
// latency is zero: a call returns the output for the very samples it was given,
// however many or few. It runs on the CPU, on the calling goroutine, allocates
// nothing, and gives the same bits however the signal is cut. It is for one
// goroutine at a time.
//
// The filter's first partition is applied directly. The others reach only back
// into finished blocks, so their part of each block is ready before it begins:
// two FFTs and a product with each partition, the same work every time.
type LiveConvolver struct {
	head    []float32   // the first partition's taps
	spectra [][]float32 // of the other partitions
	plan    *fft.Plan

	recent []float32   // the last block of input, then the current one
	filled int         // samples in the current block
	past   [][]float32 // a ring of the spectra of recent, as it was at the end of each block
	newest int
	echo   []float32 // its second half is the other partitions' part of the current block

	sum, subtotal []float32
}

// NewLiveConvolver returns a convolver whose past input is silence. It copies
// taps, which must be finite, and at most [kernels.MaxTaps].
func NewLiveConvolver(taps []float32, cfg LiveConvolverConfig) (*LiveConvolver, error) {
	n := cmp.Or(cfg.Partition, 256)
	if n < 16 || n > 4096 {
		return nil, fmt.Errorf("spectral: Partition is %d; want 16 to 4096", n)
	}
	if _, err := tapsPerFilter(taps, 1, 1); err != nil {
		return nil, err
	}
	plan, err := fft.NewReal(nil, 2*n)
	if err != nil {
		return nil, err
	}
	head, spectrumLen := min(n, len(taps)), plan.OutputLen(2*n)
	spectra := func() [][]float32 {
		return slices.Collect(slices.Chunk(make([]float32, ceilDiv(len(taps)-head, n)*spectrumLen), spectrumLen))
	}
	c := &LiveConvolver{
		head: slices.Clone(taps[:head]), spectra: spectra(), plan: plan,
		recent: make([]float32, 2*n), past: spectra(), echo: make([]float32, 2*n),
		sum: make([]float32, spectrumLen), subtotal: make([]float32, spectrumLen),
	}
	for i, spectrum := range c.spectra {
		copy(c.recent[:n], taps[(i+1)*n:])
		if err := plan.Forward(spectrum, c.recent); err != nil {
			return nil, err
		}
		clear(c.recent)
	}
	return c, nil
}

// Apply takes the next samples of the signal from src, and writes as many
// samples of its convolution to dst, which may be src but must not otherwise
// overlap it. To hear the filter ring out, go on with zeros.
func (c *LiveConvolver) Apply(dst, src []float32) error {
	if c.plan == nil {
		return errZero
	}
	if err := checkLen("dst", len(dst), len(src)); err != nil {
		return err
	}
	if len(src) > 0 && &dst[0] != &src[0] {
		if err := checkApart(dst, src); err != nil {
			return err
		}
	}
	n := len(c.recent) / 2
	for len(src) > 0 {
		at := n + c.filled
		count := copy(c.recent[at:], src)
		copy(dst[:count], c.echo[at:])
		vec.FIR(dst[:count], c.recent[at+1-len(c.head):at+count], c.head, 1)
		dst, src = dst[count:], src[count:]
		if c.filled += count; c.filled == n {
			if err := c.prepareEcho(); err != nil {
				return err
			}
			copy(c.recent, c.recent[n:])
			c.filled = 0
		}
	}
	return nil
}

func (c *LiveConvolver) prepareEcho() error {
	count := len(c.spectra)
	if count == 0 {
		return nil
	}
	c.newest = (c.newest + count - 1) % count
	if err := c.plan.Forward(c.past[c.newest], c.recent); err != nil {
		return err
	}
	// One float32 sum over thousands of partitions would lose a digit.
	group := int(math.Sqrt(float64(count))) + 1
	clear(c.sum)
	for first := 0; first < count; first += group {
		clear(c.subtotal)
		for i := first; i < min(first+group, count); i++ {
			vec.ComplexMulAdd(c.subtotal, c.past[(c.newest+i)%count], c.spectra[i])
		}
		vec.Add(c.sum, c.sum, c.subtotal)
	}
	return c.plan.Inverse(c.echo, c.sum)
}

// Reset forgets the input so far, ready for a new signal.
func (c *LiveConvolver) Reset() {
	for _, spectrum := range c.past {
		clear(spectrum)
	}
	clear(c.recent)
	clear(c.echo)
	c.filled = 0
}
