package bench

import "github.com/spectro/spectro/kernels"

// The copy rate is the ceiling for all work that is bound by memory.
func init() {
	register("fft", Case{Name: "copy", Setup: func(e *Env) (Work, error) {
		n := e.Fit(1 << 27)
		return Work{Op: kernels.Copy{Dst: e.Alloc(n), Src: e.Random(n)}, Bytes: 8 * n, Params: Params{"values": n}}, nil
	}})
}
