package cpufft

// halfMethod turns real rows into split rows of their bins as far as the middle.
type halfMethod[T float] interface {
	sized
	forward(j *job[T])
}

// odd transforms real rows of an odd length. Its inverse goes by way of Hartley's
// transform, Re X − Im X, which is its own inverse.
type odd[T float] struct {
	halfMethod[T]
	kit *kit[T]
	n   int
}

// held is the floats for a batch of rows and their spectra.
func (o *odd[T]) held() int { return wholeLines((2*o.n + 1) * o.batch()) }

func (o *odd[T]) scratch() int { return o.held() + o.halfMethod.scratch() }

func (o *odd[T]) inverse(j *job[T]) {
	together := o.batch()
	h, spectra, scratch := j.scratch[:o.n*together], j.scratch[o.n*together:o.held()], j.scratch[o.held():]
	for row := 0; row < j.rows; row += together {
		inner := j.inner(new(job[T]), spectra, h, min(together, j.rows-row), 0, scratch)
		o.hartley(h, j.src[(o.n+1)*row:], inner)
		o.forward(inner)
		o.hartley(j.dst[o.n*row:], spectra, inner)
	}
}

// hartley turns half spectra into rows of Re X − Im X.
func (o *odd[T]) hartley(dst, src []T, j *job[T]) {
	bins := o.n/2 + 1
	if turns, overlap := o.kit.groups(bins - 1); turns > 0 {
		w := walk[T]{outer: j.rows, inner: turns}
		w.src.set(split(src[1:], bins), 0, o.kit.lanes, 2*bins, overlap)
		w.dst.set(split(dst[1:], o.n-2), 0, o.kit.lanes, o.n, overlap)
		w.dst.opposed = true
		o.kit.run(&w, unfoldKernel, 0, j.team)
	}
	for row := range j.rows {
		dst[o.n*row] = src[2*bins*row]
	}
}

// widened transforms real rows as complex ones.
type widened[T float] struct {
	method[T]
	n int
}

func (w *widened[T]) held() int    { return wholeLines(2 * w.n * w.batch()) }
func (w *widened[T]) scratch() int { return w.held() + w.method.scratch() }

func (w *widened[T]) forward(j *job[T]) {
	n, bins, together := w.n, w.n/2+1, w.batch()
	z, scratch := j.scratch[:w.held()], j.scratch[w.held():]
	for row := 0; row < j.rows; row += together {
		count := min(together, j.rows-row)
		for r := range count {
			copy(z[2*n*r:], j.src[n*(row+r):][:n])
			clear(z[2*n*r+n:][:n])
		}
		w.transform(j.inner(new(job[T]), z, z, count, 0, scratch))
		for r := range count {
			to := j.dst[2*bins*(row+r):][:2*bins]
			copy(to[:bins], z[2*n*r:])
			copy(to[bins:], z[2*n*r+n:])
			to[bins] = 0
		}
	}
}

// paired gives a method for split half spectra one in pairs, by way of scratch.
type paired[T float] struct {
	realMethod[T]
	kit  *kit[T]
	bins int
}

func (p *paired[T]) held() int    { return wholeLines(2 * p.bins) }
func (p *paired[T]) scratch() int { return p.held() + p.realMethod.scratch() }

func (p *paired[T]) forward(j *job[T]) {
	p.realMethod.forward(j.inner(new(job[T]), j.scratch, j.src, 1, 0, j.scratch[p.held():]))
	p.kit.repack(dstPairs, j.dst, j.scratch, p.bins, 1, 1, j.team)
}

func (p *paired[T]) inverse(j *job[T]) {
	p.kit.repack(srcPairs, j.scratch, j.src, p.bins, 1, 1, j.team)
	p.realMethod.inverse(j.inner(new(job[T]), j.dst, j.scratch, 1, 0, j.scratch[p.held():]))
}
