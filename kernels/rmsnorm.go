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

// maxNormWidth keeps a thread's two loops well within maxLoopTurns.
const maxNormWidth = 256 * (maxLoopTurns + 1)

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

type rmsNormParams struct {
	dst, src, weight, factor Buffer
	rows, width, team        int
	eps                      float32
	hasWeight, hasFactor     bool
}

func (op RMSNorm) onGPU(g *gpuPlan) error {
	if op.Width == 0 {
		return nil
	}
	// A thread keeps 16 values in registers and reads the rest twice. Up to 32,
	// that costs no more than a larger team: on an H100, rows of 5120 reach 96% of
	// the copy rate with 256 threads, 85% with 512 and 79% with 128.
	team := teamSize(op.Width, 16, 256)
	if op.Width > 32*256 && g.Limits.Invocations >= 512 {
		team = 512
	}
	wide := op.Width%4 == 0 && g.aligned(4, op.Dst, op.Src, op.Weight)
	k, groups := teamKernel("rmsnorm", team, op.Rows, wideDefine(wide), view(4, "src", "weight"), storeView(wide, "dst"))
	dispatch(g, k, groups, rmsNormParams{
		dst: op.Dst, src: op.Src, weight: op.Weight, factor: op.Factor, rows: op.Rows, width: op.Width, team: team,
		eps: op.eps(), hasWeight: op.Weight.present(), hasFactor: op.Factor.present(),
	})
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
