package spectral

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// Pooling says how the frames that share a column of a [Grid] become one value.
type Pooling int

// The kinds of pooling.
const (
	PoolMax  Pooling = iota // the greatest, which keeps the level of brief events
	PoolMean                // the mean, which steadies noise and shows faint, lasting tones
)

// String returns "max" or "mean".
func (p Pooling) String() string { return enumName("Pooling", int(p), "max", "mean") }

// merge pools a row into dst. Means are kept as sums until the end.
func (p Pooling) merge(dst, row []float32) {
	if p == PoolMax {
		vec.Max(dst, dst, row)
	} else {
		vec.Add(dst, dst, row)
	}
}

// maxGridCells is the most cells in a Grid.
const maxGridCells = 1 << 26

func checkGrid(columns, rows int, pooling Pooling) error {
	if columns < 1 || rows < 1 || columns > maxGridCells/rows {
		return fmt.Errorf("spectral: a grid of %d columns and %d rows; want at least 1 of each and at most %d cells", columns, rows, maxGridCells)
	}
	if pooling != PoolMax && pooling != PoolMean {
		return fmt.Errorf("spectral: unknown pooling %v; want PoolMax or PoolMean", pooling)
	}
	return nil
}

// A columnPool pools any number of frames in bounded memory. It keeps columns
// of span frames each, the last perhaps short, and whenever it is full it
// merges them in pairs and doubles the span.
type columnPool struct {
	pooling      Pooling
	width        int // values in a column
	limit        int // columns when full; even
	span, frames int64
	cells        []float32
}

// newColumnPool returns a pool that will be shared out among a number of
// columns. It keeps several times as many, because columns that got one or two
// of them by turns would stripe the picture; a very large picture has to bear that.
func newColumnPool(pooling Pooling, columns, width int) columnPool {
	limit := 8 * columns
	if limit*width > 1<<23 {
		limit = 2 * columns
	}
	return columnPool{pooling: pooling, width: width, limit: limit, span: 1}
}

// room returns the number of frames that the last column still takes.
func (p *columnPool) room() int64 { return p.span - p.frames%p.span }

func (p *columnPool) column(i int) []float32 { return p.cells[i*p.width:][:p.width] }

// add takes a row that already pools some frames, no more than there is room for.
func (p *columnPool) add(row []float32, frames int64) {
	if p.room() < p.span {
		p.pooling.merge(p.cells[len(p.cells)-p.width:], row)
	} else {
		if len(p.cells) == cap(p.cells) {
			// Room for a signal of known length first, and then for any.
			columns := p.limit
			if len(p.cells) == 0 {
				columns = p.limit/8 + 2
			}
			p.cells = slices.Grow(p.cells, columns*p.width-len(p.cells))
		}
		p.cells = append(p.cells, row...)
	}
	p.frames += frames
	if p.frames == int64(p.limit)*p.span {
		for i := range p.limit / 2 {
			copy(p.column(i), p.column(2*i))
			p.pooling.merge(p.column(i), p.column(2*i+1))
		}
		p.cells, p.span = p.cells[:len(p.cells)/2], 2*p.span
	}
}

// shareOut calls emit for each of some columns that divide the time from 0 to
// end evenly, given that frame i lies at first + i·step. A column pools the
// kept columns whose centres it holds or, if there are none, repeats the
// nearest. The pool must not be empty; emit may change the values it is given.
func (p *columnPool) shareOut(columns int, first, step, end float64, emit func(column int, values []float32)) {
	kept := len(p.cells) / p.width
	frames := func(i int) int64 { return min(p.span, p.frames-int64(i)*p.span) }
	centre := func(i int) float64 {
		return (first + step*(float64(int64(i)*p.span)+float64(frames(i)-1)/2)) / end * float64(columns)
	}
	values, next := make([]float32, p.width), 0
	for x := range columns {
		from := next
		for next < kept && (x == columns-1 || centre(next) < float64(x+1)) {
			next++
		}
		to := next
		if from == to {
			if middle := float64(x) + 0.5; from == kept || from > 0 && middle-centre(from-1) <= centre(from)-middle {
				from--
			}
			to = from + 1
		}
		copy(values, p.column(from))
		count := frames(from)
		for i := from + 1; i < to; i++ {
			p.pooling.merge(values, p.column(i))
			count += frames(i)
		}
		if p.pooling == PoolMean {
			vec.Scale(values, values, 1/float32(count))
		}
		emit(x, values)
	}
}

// TimePoolConfig holds the settings of a [TimePool].
type TimePoolConfig struct {
	// Columns is the number of columns in the grid, and Rows the number of values
	// in a frame. Both are required.
	Columns, Rows int

	Pooling Pooling

	// Frame i lies at First + i·Step seconds. A zero Step is 1.
	First, Step float64

	// Frequencies, if there are any, are the rising centres of two or more rows,
	// in Hz. The grid's edges lie halfway between them.
	Frequencies []float64
}

// A TimePool reduces any number of frames of features, such as those of a
// [Mel], to a [Grid] in constant memory. It serves one goroutine at a time.
type TimePool struct {
	config TimePoolConfig
	edges  []float64
	pool   columnPool
}

// NewTimePool returns an empty pool.
func NewTimePool(cfg TimePoolConfig) (*TimePool, error) {
	if err := checkGrid(cfg.Columns, cfg.Rows, cfg.Pooling); err != nil {
		return nil, err
	}
	if cfg.Step = cmp.Or(cfg.Step, 1); !(cfg.Step > 0) || !(math.Abs(cfg.First)+cfg.Step <= math.MaxFloat64) {
		return nil, fmt.Errorf("spectral: frames every %g s from %g s; want finite times and a positive step", cfg.Step, cfg.First)
	}
	p := &TimePool{config: cfg, pool: newColumnPool(cfg.Pooling, cfg.Columns, cfg.Rows)}
	if f := cfg.Frequencies; len(f) > 0 {
		if len(f) != cfg.Rows || len(f) < 2 || !slices.IsSorted(f) || !(f[len(f)-1]-f[0] <= maxRate) {
			return nil, fmt.Errorf("spectral: %d frequencies for %d rows; want none, or a finite, rising one for each of at least 2 rows", len(f), cfg.Rows)
		}
		p.edges = append(p.edges, f[0]-(f[1]-f[0])/2)
		for i := 1; i < len(f); i++ {
			p.edges = append(p.edges, (f[i-1]+f[i])/2)
		}
		p.edges = append(p.edges, 2*f[len(f)-1]-p.edges[len(f)-1])
	}
	return p, nil
}

// Push takes whole frames, one after another.
func (p *TimePool) Push(frames []float32) error {
	if p.config.Rows == 0 {
		return errZero
	}
	if len(frames)%p.config.Rows != 0 {
		return fmt.Errorf("spectral: %d values; want whole frames of %d", len(frames), p.config.Rows)
	}
	for frame := range slices.Chunk(frames, p.config.Rows) {
		p.pool.add(frame, 1)
	}
	return nil
}

var errNilGrid = errors.New("spectral: the destination grid is nil")

// Flush sets dst to the frames so far, on a time axis from 0 to duration
// seconds, and empties the pool. Frames beyond either end count towards the
// column there. If there were no frames, the error is [ErrTooShort].
func (p *TimePool) Flush(dst *Grid, duration float64) error {
	c := p.config
	switch {
	case c.Rows == 0:
		return errZero
	case dst == nil:
		return errNilGrid
	case p.pool.frames == 0:
		return fmt.Errorf("spectral: %w: there are no frames to draw", ErrTooShort)
	case !(duration > 0 && duration <= math.MaxFloat64):
		return fmt.Errorf("spectral: a duration of %g s; want a positive, finite one", duration)
	}
	dst.reset(c.Columns, c.Rows, duration, p.edges)
	p.pool.shareOut(c.Columns, c.First, c.Step, duration, func(x int, values []float32) {
		copy(dst.Cells[x*c.Rows:], values)
	})
	p.pool = newColumnPool(c.Pooling, c.Columns, c.Rows)
	return nil
}
