package kernels

import (
	"context"
	"iter"
	"slices"
	"sync"
)

// A cpuRun is the state of one Run on the CPU. Runs are pooled with the memory
// of their temporaries, so repeating one allocates nothing.
type cpuRun struct {
	ctx     context.Context
	dev     *Device
	checker checker
	temps   []cpuTemp
	spare   [][]float32
	step    int // the outermost op being run, numbered as the checker numbers it
	nesting int // calls of run in progress
}

// A cpuTemp is a Temp that this run has met.
type cpuTemp struct {
	store *storage
	data  []float32 // nil until its first use
	last  int       // the step after which its memory can be reused
}

var cpuRuns = sync.Pool{New: func() any { return new(cpuRun) }}

func runOnCPU(ctx context.Context, d *Device, ops []Op) error {
	c := cpuRuns.Get().(*cpuRun)
	c.ctx, c.dev, c.step = ctx, d, 0
	c.checker.dev = d
	err := c.checker.all(ops)
	if err == nil {
		err = checkTemps(c.checker.uses)
	}
	if err == nil {
		for i := range c.checker.uses {
			if u := &c.checker.uses[i]; u.buf.store.kind == tempBuffer {
				c.temp(u.buf.store).last = u.step
			}
		}
		for _, op := range ops {
			if err = c.execute(op); err != nil {
				break
			}
		}
	}
	c.step = c.checker.steps
	c.releaseTemps()
	c.checker.reset(nil)
	c.ctx, c.dev = nil, nil
	cpuRuns.Put(c)
	return err
}

// A cpuStream stands for the body of a range loop, which would allocate.
type cpuStream struct {
	ctx   context.Context
	dev   *Device
	op    [1]Op
	err   error
	yield func(Op) bool
}

var cpuStreams = sync.Pool{New: func() any {
	s := new(cpuStream)
	s.yield = func(op Op) bool {
		if s.op[0] = op; s.err == nil {
			s.err = s.dev.Run(s.ctx, s.op[:]...)
		}
		return s.err == nil
	}
	return s
}}

func streamOnCPU(ctx context.Context, d *Device, blocks iter.Seq[Op]) error {
	s := cpuStreams.Get().(*cpuStream)
	s.ctx, s.dev = ctx, d
	blocks(s.yield)
	err := s.err
	*s = cpuStream{yield: s.yield}
	cpuStreams.Put(s)
	return err
}

// execute runs an op that has been checked.
func (c *cpuRun) execute(op Op) error {
	if err := c.dev.ready(c.ctx); err != nil {
		return err
	}
	if c.nesting > 0 {
		return op.onCPU(c)
	}
	c.step++
	err := op.onCPU(c)
	c.releaseTemps()
	return err
}

// run checks and runs another op as part of the current one. Temporaries that
// first appear in it last until the outermost op ends.
func (c *cpuRun) run(op Op) error {
	steps, uses := c.checker.steps, len(c.checker.uses)
	err := c.checker.all([]Op{op})
	clear(c.checker.uses[uses:])
	c.checker.steps, c.checker.uses = steps, c.checker.uses[:uses]
	if err != nil {
		return err
	}
	c.nesting++
	err = c.execute(op)
	c.nesting--
	return err
}

// floats returns the memory behind b, or nil for the zero Buffer. Call it from
// onCPU itself, not from the body of a spread.
func (c *cpuRun) floats(b Buffer) []float32 {
	if b.store == nil {
		return nil
	}
	if b.store.kind != tempBuffer {
		return b.hostFloats()
	}
	t := c.temp(b.store)
	if t.data == nil {
		t.data = c.takeSpare(b.store.n)
	}
	return t.data[b.off : b.off+b.n : b.off+b.n]
}

func (c *cpuRun) temp(s *storage) *cpuTemp {
	for i := range c.temps {
		if c.temps[i].store == s {
			return &c.temps[i]
		}
	}
	c.temps = append(c.temps, cpuTemp{store: s, last: c.step})
	return &c.temps[len(c.temps)-1]
}

// takeSpare returns the smallest spare memory that holds n. If none does, it
// replaces one, so that the spares never outnumber the temporaries live at once.
func (c *cpuRun) takeSpare(n int) []float32 {
	if len(c.spare) == 0 {
		return alignedFloats(n)
	}
	best := 0
	for i, s := range c.spare {
		if len(s) >= n && (len(c.spare[best]) < n || len(s) < len(c.spare[best])) {
			best = i
		}
	}
	data := c.spare[best]
	c.spare = slices.Delete(c.spare, best, best+1)
	if len(data) < n {
		return alignedFloats(n)
	}
	return data
}

// releaseTemps makes spares of the temporaries whose last use is past.
func (c *cpuRun) releaseTemps() {
	if len(c.temps) == 0 {
		return
	}
	c.temps = slices.DeleteFunc(c.temps, func(t cpuTemp) bool {
		if t.last <= c.step && t.data != nil {
			c.spare = append(c.spare, t.data)
		}
		return t.last <= c.step
	})
}
