package kernels

import (
	"context"
	"fmt"
	"iter"
)

type gpuDevice struct{}
type gpuJob struct{ plan *gpuPlan }

func openGPU(*Device, Config) (*gpuDevice, error) { return nil, fmt.Errorf("kernels: %w", ErrNoGPU) }

func (*gpuDevice) close()                                     {}
func (*gpuDevice) free(int, int)                              {}
func (*gpuDevice) blockLen() int                              { return 0 }
func (*gpuDevice) alloc(int) (int, error)                     { return 0, ErrNoGPU }
func (*gpuDevice) read([]float32, Buffer) error               { return ErrNoGPU }
func (*gpuDevice) write(Buffer, []float32) error              { return ErrNoGPU }
func (*gpuDevice) run(context.Context, []Op) error            { return ErrNoGPU }
func (*gpuDevice) runJob(context.Context, *gpuJob) error      { return ErrNoGPU }
func (*gpuDevice) compile([]Op) (*gpuJob, error)              { return nil, ErrNoGPU }
func (*gpuDevice) stream(context.Context, iter.Seq[Op]) error { return ErrNoGPU }
