package kernels

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// A Program is a list of ops, checked and planned once for one device. It is
// safe for concurrent use, holds nothing on the device and needs no Close.
type Program struct {
	dev *Device
	ops []Op // on the CPU
	gpu *gpuProgram
}

// Compile prepares ops for running many times. On a GPU it compiles their
// kernels, and each run is then one submit. The program copies the ops but
// refers to their buffers, so each run sees what those hold at the time.
func (d *Device) Compile(ops ...Op) (*Program, error) {
	if d = d.orDefault(); d.cpu.Closed() {
		return nil, memory.ErrDeviceClosed
	}
	if d.gpu != nil {
		p, err := d.lower(ops)
		if err == nil {
			err = d.gpu.Compile(context.Background(), p.job)
		}
		if err == nil {
			return &Program{dev: d, gpu: p}, nil
		}
		if !d.leavesToCPU(err) {
			return nil, err
		}
	}
	c := checker{dev: d}
	if err := c.all(ops); err != nil {
		return nil, err
	}
	return &Program{dev: d, ops: appendFlat(nil, ops)}, nil
}

// appendFlat appends copies of ops to flat, opening each Sequence.
func appendFlat(flat, ops []Op) []Op {
	for _, op := range ops {
		switch op := opValue(op).(type) {
		case Sequence:
			flat = appendFlat(flat, op)
		case Map:
			op.Args = slices.Clone(op.Args)
			flat = append(flat, op)
		case Permute:
			op.Shape, op.Axes = slices.Clone(op.Shape), slices.Clone(op.Axes)
			flat = append(flat, op)
		default:
			flat = append(flat, op)
		}
	}
	return flat
}

// Run runs the program as [Device.Run] would run its ops.
func (p *Program) Run(ctx context.Context) error {
	if p == nil || p.dev == nil {
		return errors.New("kernels: the Program is empty; make one with Device.Compile")
	}
	if p.gpu == nil {
		return p.dev.Run(ctx, p.ops...)
	}
	ctx = orBackground(ctx)
	if err := p.dev.cpu.Ready(ctx); err != nil {
		return err
	}
	return p.gpu.run(ctx, p.dev)
}

// String lists a GPU program's passes, or a CPU program's ops, a line each.
// The wording is for people and may change.
func (p *Program) String() string {
	if p == nil {
		return ""
	}
	if p.gpu != nil {
		return p.gpu.plan.String()
	}
	var s strings.Builder
	for _, op := range p.ops {
		s.WriteString(opName(op))
		if planned, ok := op.(interface{ cpuPasses() string }); ok {
			s.WriteString(" " + planned.cpuPasses())
		}
		s.WriteString("\n")
	}
	return s.String()
}
