package kernels

import (
	"context"
	"iter"
	"sync"

	"github.com/spectro/spectro/kernels/internal/cpurun"
	"github.com/spectro/spectro/kernels/internal/memory"
)

// A cpuRun takes ops through a cpurun.Run. Runs are pooled with their memory, so
// repeating one allocates nothing.
type cpuRun struct {
	cpurun.Run
	checker checker
	copies  map[*memory.Store][]float32 // of allocations, if they are a GPU's
	nesting int                         // calls of run in progress
}

var cpuRuns = sync.Pool{New: func() any { return new(cpuRun) }}

func runOnCPU(ctx context.Context, d *Device, ops []Op, copies map[*memory.Store][]float32) error {
	c := cpuRuns.Get().(*cpuRun)
	c.checker.dev, c.copies = d, copies
	err := c.checker.all(ops)
	if err == nil {
		err = c.Begin(ctx, &d.cpu, c.checker.uses)
		for i := 0; i < len(ops) && err == nil; i++ {
			err = c.execute(ops[i])
		}
		err = c.End(err)
	}
	c.checker.reset(nil)
	c.copies = nil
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
	if err := c.Err(); err != nil {
		return err
	}
	if c.nesting == 0 {
		c.Next()
	}
	return op.onCPU(c)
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
	if s := b.span; c.copies != nil && s.Is(memory.Allocated) {
		return c.copies[s.Store][s.Off:][:s.Len:s.Len]
	}
	return c.Floats(b.span)
}

type worker = cpurun.Worker

// spread is cpurun.Spread: it shares the items of a task among threads.
func spread[T any](c *cpuRun, task T, items, cost int, body func(task T, w *worker, from, to int)) error {
	return cpurun.Spread(&c.Run, task, items, cost, body)
}
