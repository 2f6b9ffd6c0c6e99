package kernels

import "math"

// Rephase gives each Magnitude the phase of z = Src − Momentum·Prev, which is
// a step of the Griffin-Lim algorithm:
//
//	Dst = Magnitude · z/|z|
//
// Magnitude holds rows of Bins values, and the others as many split rows.
// Where z is 0 the phase is 0. Prev may be absent, and Dst may be Prev. If Src
// is absent too, the phases are pseudo-random and depend on Seed alone, or
// are all 0 if Seed is.
type Rephase struct {
	Dst, Magnitude, Src, Prev Buffer
	Bins                      int
	Momentum                  float32
	Seed                      uint32
}

func (o Rephase) check(c *checker) error {
	n := c.size(countRows(c, "Magnitude", o.Magnitude, o.Bins, 1), 2, o.Bins)
	c.writes("Dst", o.Dst, n)
	if o.Src != (Buffer{}) || o.Prev != (Buffer{}) {
		c.reads("Src", o.Src, n)
	}
	if o.Prev != (Buffer{}) {
		c.reads("Prev", o.Prev, n)
		c.inPlace("Dst", "Prev")
	}
	return c.err()
}

type rephaseTask struct {
	Rephase
	dst, magnitude, src, prev []float32
}

func (o Rephase) onCPU(c *cpuRun) error {
	task := rephaseTask{o, c.floats(o.Dst), c.floats(o.Magnitude), c.floats(o.Src), c.floats(o.Prev)}
	return spread(c, task, o.Magnitude.Len()/o.Bins, 64*o.Bins, rephaseTask.run)
}

func (t rephaseTask) run(_ *worker, from, to int) {
	n := t.Bins
	for r := from; r < to; r++ {
		for k, m := range t.magnitude[r*n:][:n] {
			at := 2*r*n + k
			var re, im float64
			switch {
			case t.prev != nil:
				re, im = float64(t.src[at]-t.Momentum*t.prev[at]), float64(t.src[at+n]-t.Momentum*t.prev[at+n])
			case t.src != nil:
				re, im = float64(t.src[at]), float64(t.src[at+n])
			case t.Seed != 0:
				h := scramble(scramble(t.Seed) + uint32(r*n+k))
				re, im = float64(int16(h)), float64(int16(h>>16))
			}
			if re == 0 && im == 0 {
				re = 1
			}
			gain := float64(m) / math.Sqrt(re*re+im*im)
			t.dst[at], t.dst[at+n] = float32(gain*re), float32(gain*im)
		}
	}
}

// scramble is the finaliser of MurmurHash3, as in rephase.wgsl.
func scramble(h uint32) uint32 {
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

type rephaseParams struct {
	grid
	dst, magnitude, src, prev Buffer
	hasSrc, hasPrev           bool
	momentum                  float32
	seed                      uint32
}

func (o Rephase) onGPU(g *gpuPlan) error {
	dispatchEach(g, "rephase", rephaseParams{
		grid: grid{o.Magnitude.Len() / o.Bins, o.Bins}, dst: o.Dst, magnitude: o.Magnitude, src: o.Src, prev: o.Prev,
		hasSrc: o.Src.present(), hasPrev: o.Prev.present(), momentum: o.Momentum, seed: o.Seed,
	})
	return nil
}
