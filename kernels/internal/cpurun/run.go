package cpurun

import (
	"context"
	"fmt"
	"slices"

	"github.com/spectro/spectro/kernels/internal/memory"
	"github.com/spectro/spectro/kernels/internal/program"
)

// A Run is the memory of one sequence of steps. It keeps that of its
// temporaries from one Begin to the next, so repeating a run allocates nothing.
type Run struct {
	ctx  context.Context
	dev  *Device
	step int // numbered as the uses number it
	err  error

	worker  Worker // of the calling goroutine, when it works alone
	held    []*memory.Store
	gaps    program.Gaps
	temps   []temp
	spare   [][]float32
	tempLen int // of the temporaries that have memory now
	hasTurn bool
}

// A temp is a temporary that the run has met.
type temp struct {
	store *memory.Store
	data  []float32 // nil until its first use
	last  int       // the step after which its memory can be reused
}

// Begin starts a run with these uses. End must follow, whatever the result.
func (r *Run) Begin(ctx context.Context, dev *Device, uses []program.Use) error {
	r.ctx, r.dev, r.step = ctx, dev, 0
	for i := range uses {
		switch store := uses[i].Span.Store; store.Kind {
		case memory.Temp:
			r.temp(store).last = uses[i].Step
		case memory.Allocated:
			if err := store.Hold(); err != nil {
				return fmt.Errorf("kernels: %w", err)
			}
			r.held = append(r.held, store)
		}
	}
	if len(r.temps) == 0 {
		return nil
	}
	return r.gaps.Find(uses)
}

// Err reports why the run cannot go on, if it cannot.
func (r *Run) Err() error {
	if r.err != nil {
		return r.err
	}
	return r.dev.Ready(r.ctx)
}

// Threads returns how many threads the run may use.
func (r *Run) Threads() int { return r.dev.Threads() }

// Next starts the next step. Temporaries whose last use is past lose their memory.
func (r *Run) Next() {
	if r.step++; len(r.temps) > 0 {
		r.retirePast()
	}
}

func (r *Run) retirePast() {
	r.temps = slices.DeleteFunc(r.temps, func(t temp) bool {
		if t.last < r.step {
			r.retire(t)
		}
		return t.last < r.step
	})
}

// End lets go of all that the run referred to, and returns err or else its own failure.
func (r *Run) End(err error) error {
	if err == nil {
		err = r.err
	}
	for i, store := range r.held {
		store.Release()
		r.held[i] = nil
	}
	if len(r.temps) > 0 || r.hasTurn {
		r.endTemps()
	}
	if r.gaps.Found() {
		r.gaps.Reset()
	}
	r.ctx, r.dev, r.err, r.held = nil, nil, nil, r.held[:0]
	return err
}

func (r *Run) endTemps() {
	for _, t := range r.temps {
		r.retire(t)
	}
	if r.hasTurn {
		<-r.dev.turn
	}
	clear(r.temps)
	r.temps, r.hasTurn = r.temps[:0], false
}

// Floats returns the memory behind s, or nil if s is absent. A temporary that no
// use declared lasts for this step. If the arena has no room for a temporary,
// the run fails at the next Spread. Do not call Floats from a Spread's body.
func (r *Run) Floats(s memory.Span) []float32 {
	switch {
	case s.Store == nil:
		return nil
	case s.Store.Kind == memory.Invalid:
		r.fail(fmt.Errorf("kernels: %w", s.Err()))
		return nil
	case s.Store.Kind != memory.Temp:
		return s.Floats()
	}
	t := r.temp(s.Store)
	if t.data == nil {
		r.charge(s.Store.Len)
		if t.data = r.takeSpare(s.Store.Len); slices.Contains(r.gaps.Temps, s.Store) {
			clear(t.data[:s.Store.Len])
		}
	}
	return t.data[s.Off : s.Off+s.Len : s.Off+s.Len]
}

func (r *Run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// charge counts n float32s of temporaries against the arena.
func (r *Run) charge(n int) {
	if r.dev.turn != nil && !r.hasTurn {
		select {
		case r.dev.turn <- struct{}{}:
			r.hasTurn = true
		case <-r.ctx.Done():
			r.fail(r.ctx.Err())
		}
	}
	if room := r.dev.Room() - r.tempLen; n > room {
		r.fail(memory.NoRoom(n, r.dev.Limit()-room, r.dev.Limit()))
	}
	r.tempLen += n
}

func (r *Run) retire(t temp) {
	if t.data != nil {
		r.tempLen -= t.store.Len
		r.spare = append(r.spare, t.data)
	}
}

func (r *Run) temp(s *memory.Store) *temp {
	for i := len(r.temps) - 1; i >= 0; i-- {
		if r.temps[i].store == s {
			return &r.temps[i]
		}
	}
	r.temps = append(r.temps, temp{store: s, last: r.step})
	return &r.temps[len(r.temps)-1]
}

// takeSpare returns the smallest spare memory that holds n. If none does, it
// replaces one, so that the spares never outnumber the temporaries live at once.
func (r *Run) takeSpare(n int) []float32 {
	if len(r.spare) == 0 {
		return newBlock(n)
	}
	best := 0
	for i, s := range r.spare {
		if len(s) >= n && (len(r.spare[best]) < n || len(s) < len(r.spare[best])) {
			best = i
		}
	}
	data := r.spare[best]
	r.spare = slices.Delete(r.spare, best, best+1)
	if len(data) < n {
		return newBlock(n)
	}
	return data
}
