package kernels

import (
	"context"
	"errors"

	"github.com/spectro/spectro/kernels/internal/gpu"
	"github.com/spectro/spectro/kernels/internal/memory"
	"github.com/spectro/spectro/kernels/internal/program"
)

// leavesToCPU reports whether err is a failure of the GPU's compiler that Auto goes round.
func (d *Device) leavesToCPU(err error) bool { return d.fallsBack && errors.Is(err, gpu.ErrCompile) }

// runInPlaceOfGPU runs a GPU device's ops, which have these uses, on the CPU.
// What they use of its allocations is copied out, and what they write is copied back.
func (d *Device) runInPlaceOfGPU(ctx context.Context, uses []program.Use, ops []Op) error {
	copies := make(map[*memory.Store][]float32)
	for _, u := range uses {
		if s := u.Span.Store; s.Kind == memory.Allocated && copies[s] == nil {
			copies[s] = memory.Aligned(s.Len)
		}
	}
	transfer := func(access program.Access, move func(Buffer, []float32) error) error {
		for _, u := range uses {
			if s := u.Span; s.Is(memory.Allocated) && u.Access == access {
				if err := move(Buffer{s}, copies[s.Store][s.Off:][:s.Len]); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := transfer(program.Read, Buffer.Read); err != nil {
		return err
	}
	if err := runOnCPU(ctx, d, ops, copies); err != nil {
		return err
	}
	return transfer(program.Write, Buffer.Write)
}
