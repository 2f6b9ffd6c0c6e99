package kernels

import (
	"context"
	"iter"

	"github.com/spectro/spectro/kernels/internal/gpurun"
	"github.com/spectro/spectro/kernels/internal/program"
)

// A gpuProgram is ops made ready for a GPU.
type gpuProgram struct {
	plan    *gpuPlan
	job     *gpurun.Job
	refusal error // why it can be printed but not run
}

func (d *Device) lower(ops []Op) (*gpuProgram, error) {
	g, err := planGPU(d, d.gpu.Limits(), ops...)
	if err != nil {
		return nil, err
	}
	var gaps program.Gaps
	p := &gpuProgram{plan: g, refusal: gaps.Find(g.Uses)}
	for _, temp := range gaps.Temps {
		g.clearAtFirstUse(Buffer{temp.Whole()})
	}
	if g.err != nil {
		return nil, g.err
	}
	p.job, err = d.gpu.NewJob(&g.Program)
	return p, err
}

func (p *gpuProgram) run(ctx context.Context, d *Device) error {
	if p.refusal != nil {
		return p.refusal
	}
	return d.gpu.Run(ctx, p.job)
}

func (d *Device) runOnGPU(ctx context.Context, ops []Op) error {
	p, err := d.lower(ops)
	if err != nil {
		return err
	}
	if err = p.run(ctx, d); d.leavesToCPU(err) {
		return d.runInPlaceOfGPU(ctx, p.plan.Uses, ops)
	}
	return err
}

func (d *Device) streamOnGPU(ctx context.Context, blocks iter.Seq[Op]) error {
	return d.gpu.Stream(ctx, func(flow *gpurun.Flow) error {
		for op := range blocks {
			p, err := d.lower([]Op{op})
			if err != nil {
				return err
			}
			if p.refusal != nil {
				return p.refusal
			}
			if err = flow.Start(p.job); d.leavesToCPU(err) {
				flow.Settle()
				err = d.runInPlaceOfGPU(ctx, p.plan.Uses, []Op{op})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
