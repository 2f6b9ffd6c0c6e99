package cpufft

import "fmt"

// folded is a spread for a real row of n = height·width points, both odd. Since
// X[n−k] = conj X[k], the columns' bins need go only just past the middle, to the
// end of a vector. The mirror images of the later points supply the others.
type folded[T float] struct {
	n, height int
	groups    int // of lanes that the columns' bins take
	together  int // rows
	along     *ladder[T]
	twiddles  []T
}

func newFolded[T float](k *kit[T], height int, along []int, together int) *folded[T] {
	f := &folded[T]{height: height, together: together}
	f.groups, _ = k.groups(height/2 + 1)
	f.along = newLadder(k, along, f.groups)
	f.n, f.twiddles = height*f.along.n, k.binTwiddles(height*f.along.n, f.along.n, f.groups*k.lanes, k.lanes)
	return f
}

func (f *folded[T]) String() string {
	return fmt.Sprintf("%d of %d × %v", f.groups*f.along.lanes, f.height, f.along)
}

func (f *folded[T]) batch() int   { return f.together }
func (f *folded[T]) held() int    { return f.along.scratch(f.groups * f.together) }
func (f *folded[T]) scratch() int { return 2 * f.held() }

func (f *folded[T]) forward(j *job[T]) {
	l, n, bins := f.along, f.n, f.n/2+1
	width, lanes, block := l.n, l.lanes, l.block()
	point := f.groups * block // the floats for all bins of a column
	row, span := width*point, len(l.order)
	// y holds bin k1 + height·k2 in lane k1 of point k2.
	work, y := split(j.scratch, lanes), j.scratch[f.held():]
	turns, overlap := l.groups(width)
	first, last, fold := walk[T]{inner: turns}, walk[T]{inner: span, scale: j.scale}, walk[T]{inner: width / 2}
	first.dst.set(work, width*block, lanes*block, row, overlap*block)
	first.table.set(split(f.twiddles, 0), 0, point*lanes, 0, 0)
	last.src.set(work, 0, 0, row, 0)
	last.dst.set(split(y, lanes), span*block, block, row, 0)
	last.src.ahead = leafAhead(row * sizeOf[T]())
	l.setOrder(&last, 1, 0)
	fold.src.set(split(y, row-point), 0, point, row, 0)
	fold.src.opposed = true
	for done := 0; done < j.rows; done += f.together {
		rows, to := min(f.together, j.rows-done), j.dst[2*bins*done:]
		first.outer, last.outer, fold.outer = rows, rows, rows
		first.src.set(split(j.src[n*done:], 0), width, lanes, n, overlap)
		fold.dst.set(split(to, bins), 0, f.height, 2*bins, 0)
		l.run(&first, spreadRealKernel, f.height, nil)
		l.descend(work, 0, f.groups*rows, nil)
		l.run(&last, leafKernel, l.leaf, nil)
		l.run(&fold, foldKernel, f.height, nil)
		for r := range rows {
			x, middle := to[2*bins*r:][:2*bins], y[row*r+width/2*point:]
			for k := width / 2 * f.height; k < bins; k, middle = k+lanes, middle[block:] {
				copy(x[k:bins], middle[:lanes])
				copy(x[bins+k:], middle[lanes:block])
			}
			x[bins] = 0
		}
	}
}
