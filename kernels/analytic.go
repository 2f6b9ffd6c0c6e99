package kernels

import "github.com/spectro/spectro/internal/vec"

// Analytic turns each row of N reals into its analytic signal, a split row
// whose real part is the input and whose imaginary part is its circular
// Hilbert transform. With Envelope it writes that signal's N magnitudes.
type Analytic struct {
	Dst, Src Buffer
	N        int
	Envelope bool
}

func (o Analytic) width() int {
	if o.Envelope {
		return o.N
	}
	return 2 * o.N
}

func (o Analytic) check(c *checker) error {
	c.writes("Dst", o.Dst, c.size(countRows(c, "Src", o.Src, o.N, 1), o.width()))
	return c.err()
}

type analyticTask struct {
	Analytic
	dst, src []float32
	fft      frameFFT
}

func (o Analytic) onCPU(c *cpuRun) error {
	task := analyticTask{o, c.floats(o.Dst), c.floats(o.Src), newFrameFFT(o.N, false)}
	return spread(c, task, o.Src.Len()/o.N, 2*frameCost(o.N), analyticTask.run)
}

func (t analyticTask) run(w *worker, from, to int) {
	n, bins := t.N, t.N/2+1
	spectrum, work := w.Scratch(2*bins), w.Scratch(t.fft.scratch())
	re, im := spectrum[:bins], spectrum[bins:]
	for r := from; r < to; r++ {
		dst, src := t.dst[r*t.width():][:t.width()], t.src[r*n:][:n]
		t.fft.transform(spectrum, src, false, 1, work)
		for k := range re { // times −i; DC and Nyquist become imaginary, and so are dropped
			re[k], im[k] = im[k], -re[k]
		}
		t.fft.transform(dst[len(dst)-n:], spectrum, true, 1/float32(n), work)
		if t.Envelope {
			vec.Power(dst, dst, src, 1)
			vec.Sqrt(dst, dst)
		} else {
			copy(dst, src)
		}
	}
}

func (o Analytic) onGPU(g *gpuPlan) error {
	rows, bins := o.Src.Len()/o.N, o.N/2+1
	limit, result := max(1, g.pieceLen/(4*bins)), "complex(x, y)"
	if o.Envelope {
		result = "abs(complex(x, y))"
	}
	for first := 0; first < rows; first += limit {
		p := signalPiece{signals: 1, row: first, rows: min(limit, rows-first)}
		src, spectra, hilbert := p.rowsOf(o.Src, rows, o.N), Temp(p.rows*2*bins), Temp(p.rows*o.N)
		err := g.lower(Sequence{
			RealFFT{Dst: spectra, Src: src, N: o.N},
			Map{Dst: spectra, Width: bins, Expr: "z * -1i", Args: []Arg{ComplexArg("z", spectra)}},
			RealFFT{Dst: hilbert, Src: spectra, N: o.N, Inverse: true, Scale: 1 / float32(o.N)},
			Map{Dst: p.rowsOf(o.Dst, rows, o.width()), Width: o.N, Expr: result, Args: []Arg{RealArg("x", src), RealArg("y", hilbert)}},
		})
		if err != nil {
			return err
		}
	}
	return nil
}
