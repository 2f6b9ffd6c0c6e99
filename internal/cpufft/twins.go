package cpufft

import "fmt"

// twins is a spread whose height is half a vector, with a row in each half. It
// rounds as the spread of the narrower vector does, which takes a row left over.
type twins[T float] struct {
	*spread[T]
	wide  *ladder[T]
	table []T
}

// maxTwin keeps two rows in the first-level cache.
const maxTwin = 2048

func newTwins[T float](wide, narrow *kit[T], along []int, together int) *twins[T] {
	t := &twins[T]{spread: newSpread(narrow, narrow.lanes, along, together+together%2), wide: newLadder(wide, along, 1)}
	t.table = wide.binTwiddles(t.n, t.wide.n, t.height, wide.lanes)
	return t
}

func (t *twins[T]) String() string { return fmt.Sprintf("%v in twos", t.spread) }

func (t *twins[T]) transform(j *job[T]) {
	l, n, srcRow, paired := t.wide, t.n, j.srcRow(t.n), j.rows&^1
	if j.form&dstPairs != 0 {
		paired = 0
	}
	if paired > 0 {
		dst, src := j.sides(n)
		columns := spreadTwinsKernel
		if j.form&srcPairs != 0 {
			if src.im, columns = src.plus(srcRow).re, spreadTwinsPairsKernel; j.form&framed != 0 {
				columns = spreadTwinsFramesKernel
			}
		}
		var first, last walk[T]
		t.columns(&first, l, t.table, src, j)
		first.src.jump, first.dst.jump = 2*first.src.jump, 2*first.dst.jump
		work, span := first.dst.parts, len(l.order)
		last.inner, last.scale = span, j.scale
		last.src.set(work, 0, 0, 4*n, 0)
		last.dst.set(dst, span*t.height, t.height, 4*n, 0)
		l.setOrder(&last, 1, 0)
		for row := 0; row < paired; row += t.together {
			rows := min(t.together, paired-row)
			first.outer, last.outer, first.src.parts, last.dst.parts = rows/2, rows/2, src.plus(srcRow*row), dst.plus(2*n*row)
			t.prefetch(&first, &last, rows, j)
			l.run(&first, columns, 0, nil)
			l.descend(work, 0, rows/2, nil)
			l.run(&last, leafTwinsKernel, l.leaf, nil)
		}
	}
	if paired < j.rows {
		rest := *j
		rest.dst, rest.src, rest.rows = j.dst[2*n*paired:], j.src[srcRow*paired:], j.rows-paired
		t.spread.transform(rest.onStack())
	}
}
