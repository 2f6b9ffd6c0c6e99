package kernels

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/spectro/spectro/internal/vec"
)

// A Band weighs a run of consecutive bins: Weights[i] belongs to bin Start+i.
// A Band with no weights gives 0.
type Band struct {
	Start   int
	Weights []float32
}

// A Bank is a sparse matrix that maps a row of bins to a row of bands, such as
// a mel filter bank. It is immutable, and serves any device.
type Bank struct {
	bins  int
	bands []Band
	sums  *vec.Runs // the bands as the CPU sums them
	// table begins with three u32 words for each band: its first bin, its
	// number of weights, and where in the table they begin. The weights follow.
	table Buffer
	// woven returns the table that a fused transform reads.
	woven func() Buffer
}

// maxBankLen bounds the words in a Bank's table.
const maxBankLen = 1 << 28

// maxBandLen bounds the bins of one band, which one GPU invocation loops
// over, four at a time, within maxLoopTurns.
const maxBandLen = 250000

// NewBank returns the bank of the given bands, which are copied, for rows of
// the given number of bins.
func NewBank(bins int, bands []Band) (*Bank, error) {
	if bins < 1 || bins > MaxFFT || len(bands) == 0 {
		return nil, fmt.Errorf("kernels: a bank of %d bands on %d bins; want at least 1 band and 1 to %d bins", len(bands), bins, MaxFFT)
	}
	size := 3 * len(bands)
	for i, b := range bands {
		if b.Start < 0 || b.Start > bins-len(b.Weights) {
			return nil, fmt.Errorf("kernels: band %d has %d weights from bin %d; a row has %d bins", i, len(b.Weights), b.Start, bins)
		}
		if len(b.Weights) > maxBandLen {
			return nil, fmt.Errorf("kernels: band %d has %d weights; the limit is %d", i, len(b.Weights), maxBandLen)
		}
		if size += len(b.Weights); size > maxBankLen {
			return nil, fmt.Errorf("kernels: the bank has more than the limit of %d weights", maxBankLen)
		}
	}
	bands = slices.Clone(bands)
	runs := make([]vec.Run, len(bands))
	table := make([]float32, 3*len(bands), size)
	for i, b := range bands {
		at := len(table)
		for j, word := range [...]int{b.Start, len(b.Weights), at} {
			table[3*i+j] = math.Float32frombits(uint32(word))
		}
		table = append(table, b.Weights...)
		bands[i].Weights = table[at:]
		runs[i] = vec.Run(bands[i])
	}
	return &Bank{bins: bins, bands: bands, sums: vec.NewRuns(bins, runs), table: constantOf(table),
		woven: sync.OnceValue(func() Buffer { return weave(bands) })}, nil
}

// max writes each band's largest weighted bin.
func (b *Bank) max(dst, bins []float32) {
	for i, band := range b.bands {
		var largest float32
		for j, v := range bins[band.Start:][:len(band.Weights)] {
			if v *= band.Weights[j]; j == 0 {
				largest = v
			} else {
				largest = max(largest, v)
			}
		}
		dst[i] = largest
	}
}

// Bands maps each row of Src through Bank, and then through Log. A band is the
// sum of its weighted bins or, with Max, the largest of them. A bin that is
// not finite may also spoil the sums of bands that lie within 8 bins of it.
type Bands struct {
	Dst, Src Buffer
	Bank     *Bank
	Max      bool
	Log      Log
}

func (o Bands) rows() int { return o.Src.Len() / o.Bank.bins }

func (o Bands) check(c *checker) error {
	c.reads("Src", o.Src, o.Src.Len())
	switch {
	case o.Bank == nil || o.Bank.bins == 0:
		c.failf("Bank is missing; want one from NewBank")
	case o.Src.Len()%o.Bank.bins != 0:
		c.failf("Src has %d values; want a multiple of the bank's %d bins", o.Src.Len(), o.Bank.bins)
	default:
		c.writes("Dst", o.Dst, c.size(o.rows(), len(o.Bank.bands)))
	}
	o.Log.check(c)
	return c.err()
}

type bandsTask struct {
	Bands
	dst, src []float32
}

func (o Bands) onCPU(c *cpuRun) error {
	return spread(c, bandsTask{o, c.floats(o.Dst), c.floats(o.Src)}, o.rows(), 2*o.Bank.table.Len(), bandsTask.run)
}

func (t bandsTask) run(_ *worker, from, to int) {
	bins, bands := t.Bank.bins, len(t.Bank.bands)
	for r := from; r < to; r++ {
		dst, src := t.dst[r*bands:][:bands], t.src[r*bins:][:bins]
		if t.Max {
			t.Bank.max(dst, src)
		} else {
			t.Bank.sums.Apply(dst, src)
		}
		t.Log.apply(dst)
	}
}

type bandsParams struct {
	grid
	dst, src Buffer
	bank     Buffer // a Bank's table
	bins     int
	byMax    bool
	logParams
}

func (o Bands) onGPU(g *gpuPlan) error {
	dispatchEach(g, "bands", bandsParams{
		grid: grid{o.rows(), len(o.Bank.bands)}, dst: o.Dst, src: o.Src, bank: o.Bank.table, bins: o.Bank.bins,
		byMax: o.Max, logParams: o.Log.params(),
	})
	return nil
}
