package kernels

import (
	"cmp"
	"math"

	"github.com/spectro/spectro/internal/vec"
)

// RMSNorm is an Op that multiplies each row by 1/sqrt(mean of its squares + Eps)
// and then by Weight. Dst may be Src.
type RMSNorm struct {
	Dst, Src    Buffer  // [Rows][Width]
	Weight      Buffer  // [Width]; zero means ones
	Factor      Buffer  // [Rows], optional: each row's factor, used in place of the computed one
	Rows, Width int     // Width is at most 2^24
	Eps         float32 // 0 means 1e-6
}

// maxNormWidth keeps a thread's loops within the 65,535 turns that Mesa's software adapter allows.
const maxNormWidth = 1 << 24

func (op RMSNorm) eps() float32 { return cmp.Or(op.Eps, 1e-6) }

func (op RMSNorm) check(c *checker) error {
	if err := c.counts(field{"Rows", op.Rows}, field{"Width", op.Width}); err != nil {
		return err
	}
	if op.Width > maxNormWidth {
		return c.failf("Width is %d; the limit is %d", op.Width, maxNormWidth)
	}
	// A GPU may flush a subnormal Eps to zero, and a silent row would then give NaNs.
	if eps := op.eps(); !(eps >= 0x1p-126 && eps <= math.MaxFloat32) {
		return c.failf("Eps is %v; it must be finite and at least 1.2e-38, or 0 for 1e-6", op.Eps)
	}
	n := c.size(op.Rows, op.Width)
	c.reads("Src", op.Src, n)
	c.readsOptional("Weight", op.Weight, op.Width)
	c.readsOptional("Factor", op.Factor, op.Rows)
	c.writes("Dst", op.Dst, n)
	c.inPlace("Dst", "Src")
	return c.err()
}

func (op RMSNorm) onGPU(g *gpuPlan) error {
	if op.Width == 0 {
		return nil
	}
	// A thread keeps 16 values in registers and reads the rest twice. Up to 32,
	// that costs no more than a larger team: on an H100, rows of 5120 reach 96% of
	// the copy rate with 256 threads, 85% with 512 and 79% with 128.
	team := teamSize(op.Width, 16, 256)
	if op.Width > 32*256 && g.limits.Invocations >= 512 {
		team = 512
	}
	k, groups := teamKernel("rmsnorm", op.Width%4 == 0 && g.allAligned(4, op.Dst, op.Src, op.Weight), team, op.Rows)
	g.dispatch(k, groups,
		op.Dst, op.Src, op.Weight, op.Factor, u32(op.Rows), u32(op.Width), u32(team), f32(op.eps()),
		flag(op.Weight.present()), flag(op.Factor.present()))
	return nil
}

func (op RMSNorm) onCPU(c *cpuRun) error {
	if op.Width == 0 {
		return nil
	}
	task := rmsNormTask{c.floats(op.Dst), c.floats(op.Src), c.floats(op.Weight), c.floats(op.Factor), op.Width, op.eps()}
	return spread(c, task, op.Rows, moveCost*op.Width, rmsNormTask.run)
}

type rmsNormTask struct {
	dst, src, weight, factor []float32
	width                    int
	eps                      float32
}

func (t rmsNormTask) run(_ *worker, from, to int) {
	for row := from; row < to; row++ {
		dst, src := t.dst[row*t.width:][:t.width], t.src[row*t.width:][:t.width]
		if t.factor != nil {
			vec.Scale(dst, src, t.factor[row])
		} else {
			vec.Scale(dst, src, float32(1/math.Sqrt(float64(vec.Dot(src, src))/float64(t.width)+float64(t.eps))))
		}
		if t.weight != nil {
			vec.Mul(dst, dst, t.weight[:t.width])
		}
	}
}
