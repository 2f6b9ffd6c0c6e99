package survey

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// TimelineConfig describes a [Timeline].
type TimelineConfig struct {
	// Start is the moment at which the first column starts. It is only kept, and may be zero.
	Start time.Time `json:"start"`
	// Duration is the least time that the columns span. Recordings may go past it.
	Duration float64 `json:"duration"`
	// Resolution is the time in a column. The default is the longest round time
	// that gives the Duration 2400 columns, but a third of a frame or more; or 1 s if there is no Duration.
	Resolution float64 `json:"resolution"`

	// Rate is the highest sample rate of the recordings, and is required. N is the
	// FFT size at that rate, 1024 by default. At a lower rate the size shrinks in
	// proportion, so that bins are as wide, and tones and noise read the same.
	Rate float64 `json:"rate"`
	N    int     `json:"nfft"`

	Channels int  `json:"channels"` // 0 means 1
	Max      bool `json:"max"`      // a column holds the greatest power of its frames, in place of their mean

	// IQ makes signals complex split rows, and the spectrum two-sided about Center, in Hz.
	IQ     bool    `json:"iq"`
	Center float64 `json:"center"`
}

// MaxColumns is the most columns in a timeline.
const MaxColumns = 1 << 24

const maxChannels = 1024

// A Timeline is a long-term spectral average: the levels of any number of
// recordings, in columns of equal time. Streams add recordings to it in any order,
// several at once, and the order does not change the result. Past 4 MiB the
// levels wait in a temporary file, which Close removes. It is safe for concurrent use.
type Timeline struct {
	dev  *kernels.Device
	bins int

	mu     sync.Mutex
	cfg    TimelineConfig
	plans  map[[2]int]spectra // by size and hop
	pieces []piece
	sorted bool
	store  store
	sums   []struct{ power, seconds float64 } // of each bin, for Levels
}

// A piece is what one recording gave one column of one channel.
type piece struct {
	Channel int     `json:"channel"`
	Column  int     `json:"column"`
	Start   float64 `json:"start"`
	Seconds float64 `json:"seconds"`
	row     int     // of its powers in the store; they are NaN above its Nyquist frequency
}

// NewTimeline returns an empty timeline that runs on dev, or on the CPU if dev is nil.
func NewTimeline(dev *kernels.Device, cfg TimelineConfig) (*Timeline, error) {
	cfg.N, cfg.Channels = cmp.Or(cfg.N, 1024), cmp.Or(cfg.Channels, 1)
	if err := checkRate(cfg.Rate); err != nil {
		return nil, err
	}
	switch {
	case cfg.N < 4 || cfg.N > maxN:
		return nil, fmt.Errorf("survey: an FFT size of %d; want 4 to %d", cfg.N, maxN)
	case cfg.Channels < 1 || cfg.Channels > maxChannels:
		return nil, fmt.Errorf("survey: %d channels; want 1 to %d", cfg.Channels, maxChannels)
	case !(cfg.Duration >= 0 && cfg.Resolution >= 0 && cfg.Duration+cfg.Resolution+math.Abs(cfg.Center) <= math.MaxFloat32):
		return nil, fmt.Errorf("survey: %g s in columns of %g s, about %g Hz; want finite values, and times of 0 or more", cfg.Duration, cfg.Resolution, cfg.Center)
	}
	if cfg.Resolution == 0 {
		cfg.Resolution = cfg.defaultResolution()
	}
	t := &Timeline{dev: dev, cfg: cfg, bins: cfg.N/2 + 1, plans: map[[2]int]spectra{}}
	if cfg.IQ {
		t.bins = cfg.N
	}
	if cfg.Resolution*cfg.Rate < 1 {
		return nil, fmt.Errorf("survey: columns of %g s; want at least a sample, %.3g s", cfg.Resolution, 1/cfg.Rate)
	}
	if err := cfg.checkSpan(cfg.Duration); err != nil {
		return nil, err
	}
	return t, nil
}

func (c TimelineConfig) checkSpan(end float64) error {
	if !(end/c.Resolution <= MaxColumns) {
		return fmt.Errorf("survey: %.6g s in columns of %g s is more than %d columns; want longer ones", end, c.Resolution, MaxColumns)
	}
	return nil
}

// roundTimes are the default resolutions, in seconds.
var roundTimes = []float64{
	1e-6, 1e-5, 1e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30,
	60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400,
}

func (c TimelineConfig) defaultResolution() float64 {
	const columns = 2400 // two or more for each pixel of a picture
	wanted, least := cmp.Or(c.Duration/columns, 1), float64(c.N)/3/c.Rate
	for i, t := range roundTimes {
		if t >= least && (i == len(roundTimes)-1 || roundTimes[i+1] > wanted) {
			return t
		}
	}
	return least
}

// edge is the share of a column that rounding may put a recording's end past a boundary.
const edge = 1e-6

// columnsTo returns how many columns it takes to reach a time.
func (c TimelineConfig) columnsTo(end float64) int {
	return max(0, int(math.Ceil(end/c.Resolution-edge)))
}

// Config returns the settings with their defaults filled in, and a Duration that covers what has been added.
func (t *Timeline) Config() TimelineConfig {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cfg
}

// Columns returns the number of columns.
func (t *Timeline) Columns() int {
	if t.bins == 0 {
		return 0
	}
	c := t.Config()
	return c.columnsTo(c.Duration)
}

// Frequencies returns that of each bin in Hz, rising.
func (t *Timeline) Frequencies() []float64 {
	c, frequencies := t.Config(), make([]float64, t.bins)
	for i := range frequencies {
		frequencies[i] = c.Center + float64(i-zeroBin(c.N, c.IQ))*c.Rate/float64(c.N)
	}
	return frequencies
}

// Close removes the temporary file, if there is one, and empties the timeline.
func (t *Timeline) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pieces = nil
	return t.store.close()
}

func (t *Timeline) add(p piece, powers []float32) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p.row, err = t.store.add(powers); err != nil {
		return err
	}
	t.pieces, t.sorted = append(t.pieces, p), false
	t.cfg.Duration = max(t.cfg.Duration, p.Start+p.Seconds)
	return nil
}

// sort puts the pieces in the order in which they are pooled. The caller holds the lock.
func (t *Timeline) sort() {
	if !t.sorted {
		slices.SortFunc(t.pieces, func(a, b piece) int { return cmp.Or(a.compare(b), cmp.Compare(a.Start, b.Start)) })
		t.sorted = true
	}
}

func (p piece) compare(q piece) int {
	return cmp.Or(cmp.Compare(p.Channel, q.Channel), cmp.Compare(p.Column, q.Column))
}

// Levels appends to dst the level of each bin of a channel, counted from 0, over
// the columns from first up to but not including end. It is NaN where nothing was recorded.
func (t *Timeline) Levels(dst []float32, channel, first, end int) ([]float32, error) {
	if t.bins == 0 {
		return dst, errZero
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if channel < 0 || channel >= t.cfg.Channels {
		return dst, fmt.Errorf("survey: channel %d; want 0 to %d", channel, t.cfg.Channels-1)
	}
	t.sort()
	from, _ := slices.BinarySearchFunc(t.pieces, piece{Channel: channel, Column: first}, piece.compare)
	to, _ := slices.BinarySearchFunc(t.pieces, piece{Channel: channel, Column: max(first, end)}, piece.compare)
	at := len(dst)
	dst = slices.Grow(dst, t.bins)[:at+t.bins]
	t.sums = slices.Grow(t.sums[:0], t.bins)[:t.bins]
	row, sums := dst[at:], t.sums
	clear(sums)
	for _, p := range t.pieces[from:to] {
		if err := t.store.read(row, p.row); err != nil {
			return dst[:at], err
		}
		for i, v := range row {
			switch s := &sums[i]; {
			case v != v:
			case t.cfg.Max:
				s.power, s.seconds = max(s.power, float64(v)), 1
			default:
				s.power, s.seconds = s.power+float64(v)*p.Seconds, s.seconds+p.Seconds
			}
		}
	}
	for i, s := range sums {
		row[i] = float32(decibels(s.power / s.seconds)) // 0/0 is the NaN of a gap
	}
	return dst, nil
}

// Grid sets dst to a channel as a picture's cells: columns that divide the Duration
// evenly, by the rows between rising edges in Hz. Bins that share a row give their
// greatest level, so that a tone reads the same at any height.
func (t *Timeline) Grid(dst *spectral.Grid, channel, columns int, edges []float64) error {
	const mostCells = 1 << 26
	c, frequencies, rows := t.Config(), t.Frequencies(), len(edges)-1
	switch {
	case t.bins == 0:
		return errZero
	case dst == nil || columns < 1 || rows < 1 || columns > mostCells/rows || !slices.IsSorted(edges):
		return fmt.Errorf("survey: a grid of %d columns and %d edges; want a destination, rising edges, and 1 to %d cells", columns, len(edges), mostCells)
	}
	width := c.Rate / float64(c.N)
	bins := make([][2]int, rows)
	for r := range bins {
		from, to := share((edges[r]-frequencies[0])/width+0.5, (edges[r+1]-frequencies[0])/width+0.5, t.bins)
		bins[r] = [2]int{from, to}
	}
	*dst = spectral.Grid{Columns: columns, Rows: rows, Cells: dst.Cells[:0], Duration: c.Duration, Edges: slices.Clone(edges)}
	var levels []float32
	for x, step := 0, c.Duration/c.Resolution/float64(columns); x < columns; x++ {
		first, end := share(float64(x)*step, float64(x+1)*step, max(1, t.Columns()))
		if x == columns-1 {
			end = t.Columns() // the last may be too short to have its centre inside
		}
		var err error
		if levels, err = t.Levels(levels[:0], channel, first, end); err != nil {
			return err
		}
		for _, b := range bins {
			greatest := levels[b[0]]
			for _, v := range levels[b[0]+1 : b[1]] {
				if v > greatest || greatest != greatest {
					greatest = v
				}
			}
			dst.Cells = append(dst.Cells, greatest)
		}
	}
	return nil
}

// share returns which of n cells, each 1 long, the stretch from lo to hi shows:
// those whose centres it holds or, failing that, the one at its own centre.
func share(lo, hi float64, n int) (from, to int) {
	within := func(x float64, most int) int { return int(min(max(x, 0), float64(most))) }
	if from, to = within(math.Ceil(lo-0.5), n), within(math.Ceil(hi-0.5), n); from >= to {
		from = within((lo+hi)/2, n-1)
		return from, from + 1
	}
	return from, to
}
