package spectral

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels"
)

// An OverviewStream takes a signal in chunks, in constant memory. Any chunking
// gives the same grid. It serves one goroutine at a time.
type OverviewStream struct {
	origin *Overview
	plan   *Overview // origin, or one made for the length that it did not know

	// held is the start of a signal of unknown length, kept until it proves to be
	// long, so that a short one is drawn as if its length had been known.
	held    []tracks
	heldLen int64
	samples int // given to the framer

	before, after tracks // what surrounds the signal

	framer framer
	group  int       // frames that the device pools into a row
	groups []float32 // rows fresh from the device

	// open holds the bins of the column that is being filled, from openFrames frames.
	open, scratch []float32
	openFrames    int64

	exponent int // the samples are divided by this power of two, lest their powers overflow

	levels   columnPool // of bands
	envelope columnPool // of −least and greatest samples
}

// NewStream returns a stream at the start of a signal.
func (p *Overview) NewStream() *OverviewStream {
	if p.stft == nil {
		return &OverviewStream{}
	}
	return &OverviewStream{origin: p, plan: p}
}

// Config returns the settings in use. After Flush, they are those that made the
// grid, which for a short signal of unknown length differ from the plan's.
func (s *OverviewStream) Config() OverviewConfig {
	if s.plan == nil {
		return OverviewConfig{}
	}
	return s.plan.config
}

// Push takes the next samples: with IQ, a split row of them. If the device fails
// or ctx is cancelled, the stream returns that error until it has been flushed.
func (s *OverviewStream) Push(ctx context.Context, chunk []float32) error {
	if s.origin == nil {
		return errZero
	}
	c := s.origin.config
	if err := checkSplit("chunk", len(chunk), c.IQ); err != nil {
		return err
	}
	next := s.origin.stft.split(chunk)
	if !s.started() {
		if c.Length == 0 && s.heldLen+int64(len(next[0])) <= c.longSignal() {
			s.hold(next)
			return nil
		}
		if err := s.start(ctx, s.origin); err != nil {
			return err
		}
	}
	return s.feed(ctx, next)
}

// Surround gives the samples just before and just after a signal that was cut from a
// longer one, so that frames see those where they would see padding, and the cuts
// show no click. Half a frame of each is enough; with IQ they are split rows. Before
// counts if it is given ahead of the first Push, and after ahead of Flush.
// They are not copied, and nil leaves either as it is.
func (s *OverviewStream) Surround(before, after []float32) error {
	if s.origin == nil {
		return errZero
	}
	stft := s.origin.stft
	if err := cmp.Or(checkSplit("before", len(before), stft.paired), checkSplit("after", len(after), stft.paired)); err != nil {
		return err
	}
	if before != nil && s.heldLen == 0 {
		s.before = stft.split(before)
	}
	if after != nil {
		s.after = stft.split(after)
	}
	return nil
}

// A followed reach is that of a signal whose last samples are only for its frames to see.
type followed struct {
	reach
	by int64
}

func (f followed) outputs(n int64) (from, to int64) { return f.reach.outputs(n - f.by) }

// Flush ends the signal and sets dst to its grid, reusing dst's cells if it can.
// A signal without a frame gives [ErrTooShort]. The stream is then ready for
// another signal.
func (s *OverviewStream) Flush(ctx context.Context, dst *Grid) error {
	if s.origin == nil {
		return errZero
	}
	if dst == nil {
		return errNilGrid
	}
	defer func() { *s = OverviewStream{origin: s.origin, plan: s.plan} }()
	if !s.started() {
		c := s.origin.asked
		c.Length = s.heldLen
		plan, err := NewOverview(s.origin.dev, c)
		if err == nil {
			err = s.start(ctx, plan)
		}
		if err != nil {
			return err
		}
	}
	if err := s.transform(ctx, s.after, true); err != nil {
		return err
	}
	if s.openFrames > 0 {
		s.closeColumn()
	}
	switch {
	case s.samples == 0:
		return fmt.Errorf("spectral: %w: there are no samples to draw", ErrTooShort)
	case s.levels.frames == 0:
		return fmt.Errorf("spectral: %w: %d samples; without padding, a frame takes %d", ErrTooShort, s.samples, s.plan.config.N)
	}
	s.draw(dst)
	return nil
}

func (s *OverviewStream) started() bool { return s.open != nil }

// start begins a signal with the samples that were held.
func (s *OverviewStream) start(ctx context.Context, plan *Overview) error {
	c, held := plan.config, s.held
	*s = OverviewStream{
		origin: s.origin, plan: plan, group: plan.group, after: s.after,
		framer: framer{held: tracks{slices.Clone(s.before[0]), slices.Clone(s.before[1])}},
		open:   make([]float32, plan.stft.Bins()), scratch: make([]float32, plan.rows.bands()),
		levels: newColumnPool(c.Pooling, c.Columns, plan.rows.bands()), envelope: newColumnPool(PoolMax, c.Columns, 2),
	}
	s.levels.span = plan.span
	for _, piece := range held {
		if err := s.feed(ctx, piece); err != nil {
			return err
		}
	}
	return nil
}

// hold copies a chunk. Only small ones are joined, since growing one long slice
// would take several times the memory.
func (s *OverviewStream) hold(chunk tracks) {
	if len(s.held) == 0 || len(s.held[len(s.held)-1][0]) >= 1<<15 {
		s.held = append(s.held, tracks{})
	}
	last := &s.held[len(s.held)-1]
	*last = tracks{append(last[0], chunk[0]...), append(last[1], chunk[1]...)}
	s.heldLen += int64(len(chunk[0]))
}

// readbackLen is about the most values that are fetched from the device at a time.
const readbackLen = 1 << 18

// feed transforms a chunk piece by piece, and lets the device pool more frames
// into a row as the columns grow.
func (s *OverviewStream) feed(ctx context.Context, chunk tracks) error {
	hop := s.plan.config.Hop
	if s.plan.config.Waveform {
		s.follow(chunk)
	}
	for len(chunk[0]) > 0 {
		groups := max(readbackLen/len(s.open), 1)
		if wider := 2 * s.group; s.levels.span%int64(wider) == 0 && wider <= largestGroup(hop) {
			if s.framer.next%int64(wider) == 0 {
				s.group = wider
				continue
			}
			groups = 1 // up to a boundary of the wider groups
		}
		n := min(groups*s.group*hop, len(chunk[0]))
		paired := min(n, len(chunk[1]))
		if err := s.transform(ctx, tracks{chunk[0][:n], chunk[1][:paired]}, false); err != nil {
			return err
		}
		chunk = tracks{chunk[0][n:], chunk[1][paired:]}
	}
	return nil
}

// transform pools the power of the frames that a piece completes into columns.
func (s *OverviewStream) transform(ctx context.Context, piece tracks, last bool) error {
	stft, group := s.plan.stft, s.group
	job := stft.frameJob
	job.group, job.limits = group, anySamples // inRange sees to them
	job.op = func(dst kernels.Buffer, b frameBlock) kernels.Op {
		op := stft.kernel(dst, b)
		op.Pool, op.Max, op.Log = group, s.plan.config.Pooling == PoolMax, kernels.Log{}
		return op
	}
	framed := job.job()
	if last {
		framed.reach = followed{framed.reach, int64(len(piece[0]))}
	} else {
		s.samples += len(piece[0])
	}
	frames := stft.Frames(s.samples) - int(s.framer.next) // at most
	var err error
	if s.groups, err = s.framer.push(ctx, s.inRange(framed, piece), s.groups[:0], piece, last); err != nil {
		return err
	}
	for row := range slices.Chunk(s.groups, len(s.open)) {
		if s.openFrames == 0 {
			copy(s.open, row)
		} else {
			s.plan.config.Pooling.merge(s.open, row)
		}
		s.openFrames += int64(min(group, frames))
		frames -= group
		if s.openFrames == s.levels.span {
			s.closeColumn()
		}
	}
	return nil
}

// inRange returns j with the care that keeps the powers of huge samples within float32.
func (s *OverviewStream) inRange(j job, piece tracks) job {
	careful := j
	if s.exponent > 0 {
		careful = j.scaledDown([2]int{s.exponent, s.exponent})
	}
	careful.review = func(rows []float32) (job, bool) {
		if vec.MaxOf(rows) < mostPower {
			return j, false
		}
		peaks := s.framer.peaks(piece)
		exponent := exponentOf(max(peaks[0], peaks[1])) - 38 // leaves room for the sum of 2²⁰ samples
		if exponent <= s.exponent {
			return j, false
		}
		for _, powers := range [][]float32{s.open, s.levels.cells, s.open, s.levels.cells} {
			vec.Scale(powers, powers, float32(math.Ldexp(1, s.exponent-exponent)))
		}
		s.exponent = exponent
		return j.scaledDown([2]int{exponent, exponent}), true
	}
	return careful
}

func (s *OverviewStream) closeColumn() {
	if positive := len(s.open) - s.plan.negativeBins(); positive < len(s.open) {
		slices.Reverse(s.open[:positive]) // three reversals put the negative frequencies first
		slices.Reverse(s.open[positive:])
		slices.Reverse(s.open)
	}
	s.levels.add(s.plan.rows.reduce(s.scratch, s.open), s.openFrames)
	s.openFrames = 0
}

// follow adds a chunk to the envelope, which for I/Q covers both parts.
func (s *OverviewStream) follow(chunk tracks) {
	for at := 0; at < len(chunk[0]); {
		n := int(min(s.envelope.room(), int64(len(chunk[0])-at)))
		low, high := chunk[0][at], chunk[0][at]
		for _, track := range chunk {
			for _, v := range track[min(at, len(track)):min(at+n, len(track))] {
				if v < low {
					low = v
				}
				if v > high {
					high = v
				}
			}
		}
		extremes := [2]float32{-low, high}
		s.envelope.add(extremes[:], int64(n))
		at += n
	}
}

// draw shares the pooled columns out among those of dst.
func (s *OverviewStream) draw(dst *Grid) {
	c, stft, length := s.plan.config, s.plan.stft, float64(s.samples)
	dst.reset(c.Columns, c.Rows, length/c.Rate, s.plan.edges)
	log := stft.template.Log
	s.levels.shareOut(c.Columns, stft.Time(0)*c.Rate, float64(c.Hop), length, func(x int, bands []float32) {
		if s.exponent == 0 {
			vec.Log10(bands, bands, log.Floor, log.Factor)
		} else {
			for i, v := range bands {
				bands[i] = float32(10 * math.Log10(math.Ldexp(float64(v), 2*s.exponent)))
			}
		}
		for i, v := range bands {
			if v < FloorDBFS+1e-4 { // the logarithm's rounding differs between processors
				bands[i] = FloorDBFS
			}
		}
		s.plan.rows.expand(dst.Cells[x*c.Rows:][:c.Rows], bands)
	})
	if c.Waveform {
		dst.Low, dst.High = make([]float32, c.Columns), make([]float32, c.Columns)
		s.envelope.shareOut(c.Columns, 0.5, 1, length, func(x int, extremes []float32) {
			dst.Low[x], dst.High[x] = -extremes[0], extremes[1]
		})
	}
}
