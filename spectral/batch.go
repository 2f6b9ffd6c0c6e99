package spectral

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/spectro/spectro/kernels"
)

// ApplyBatch writes to each dst[i] what Apply gives for src[i] alone. The clips
// may differ in length, and none affects another. A GPU takes all that fit a
// block in the same few dispatches, and the CPU shares them among its threads.
//
// No dst may overlap another or a src. A clip that is empty or gives no frame
// is [ErrTooShort]. An error about a clip names its index, and comes before
// anything is written.
func (p *forms) ApplyBatch(ctx context.Context, dst, src [][]float32) error {
	if err := p.checkClips(dst, src); err != nil {
		return err
	}
	if err := p.dev.Run(ctx); err != nil { // cancelled, or closed
		return err
	}
	return p.limits.run(p.dev, src, func(dev *kernels.Device) error {
		on := *p
		if on.dev = dev; dev.Info().Backend == kernels.CPU {
			return on.batchInPlace(ctx, dst, src, dev.Info())
		}
		return on.batchInBlocks(ctx, dst, src)
	})
}

// ApplyBatchOp returns ApplyBatch as an op on buffers. The clips lie end to end
// in src, with the given numbers of float32s, and their results likewise in dst.
func (p *forms) ApplyBatchOp(dst, src kernels.Buffer, lengths []int) kernels.Op {
	if p.apply == nil {
		return kernels.Fail(errZero)
	}
	inputLen, outputLen := 0, 0
	for i, n := range lengths {
		if err := p.checkClip(i, n); err != nil {
			return kernels.Fail(err)
		}
		if n > src.Len()-inputLen {
			return kernels.Fail(fmt.Errorf("spectral: clip %d, of %d float32s from %d on, ends past the %d of src", i, n, inputLen, src.Len()))
		}
		inputLen, outputLen = inputLen+n, outputLen+p.outputLen(n)
	}
	if err := cmp.Or(checkLen("src", src.Len(), inputLen), checkLen("dst", dst.Len(), outputLen)); err != nil {
		return kernels.Fail(err)
	}
	if len(lengths) == 0 {
		return idle(dst, src)
	}
	return p.batchOp(dst, src, lengths)
}

func (p *forms) checkClip(i, n int) error {
	if err := p.checkInput(max(n, 0)); err != nil {
		return fmt.Errorf("%w, in clip %d", err, i)
	}
	if n <= 0 || p.outputLen(n) == 0 {
		return fmt.Errorf("spectral: %w: clip %d holds %d float32s, and gives no frame", ErrTooShort, i, n)
	}
	return nil
}

func (p *forms) checkClips(dst, src [][]float32) error {
	if p.apply == nil {
		return errZero
	}
	if len(dst) != len(src) {
		return fmt.Errorf("spectral: dst has %d slices and src has %d; want one for each clip", len(dst), len(src))
	}
	for i, x := range src {
		if err := p.checkClip(i, len(x)); err != nil {
			return err
		}
		if want := p.outputLen(len(x)); len(dst[i]) != want {
			return fmt.Errorf("spectral: dst[%d] holds %d float32s; clip %[1]d gives %[3]d", i, len(dst[i]), want)
		}
	}
	return checkAllApart(dst, src)
}

// checkAllApart refuses a destination that shares memory with another, or with a source.
func checkAllApart(dst, src [][]float32) error {
	type span struct {
		from, to uintptr
		list, i  int // list is 0 for dst
	}
	spans := make([]span, 0, len(dst)+len(src))
	for list, clips := range [][][]float32{dst, src} {
		for i, x := range clips {
			from := uintptr(unsafe.Pointer(unsafe.SliceData(x)))
			spans = append(spans, span{from, from + 4*uintptr(len(x)), list, i})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var furthest [2]span
	for _, s := range spans {
		for _, earlier := range furthest[:2-s.list] {
			if s.from < earlier.to {
				names := [2]string{"dst", "src"}
				return fmt.Errorf("spectral: %s[%d] overlaps %s[%d]; they must be separate", names[s.list], s.i, names[earlier.list], earlier.i)
			}
		}
		if s.to > furthest[s.list].to {
			furthest[s.list] = s
		}
	}
	return nil
}

// batchInPlace is ApplyBatch on the CPU, where a call costs nothing and a copy
// does. A thread takes whole clips, but all threads share a clip that would keep
// one busy after the others are done.
func (p *forms) batchInPlace(ctx context.Context, dst, src [][]float32, info kernels.Info) error {
	thread, err := kernels.Open(kernels.Config{Backend: kernels.CPU, Threads: 1, ArenaLimit: info.ArenaLimit})
	if err != nil {
		return err
	}
	defer thread.Close()
	total := 0
	for _, x := range src {
		total += len(x)
	}
	share := max(total/(2*info.Threads), 1<<16)
	for i, x := range src {
		if len(x) > share {
			if err := p.apply(ctx, p.dev, dst[i], x); err != nil {
				return err
			}
		}
	}
	return inParallel(info.Threads, len(src), func(i int) error {
		if len(src[i]) > share {
			return nil
		}
		return p.apply(ctx, thread, dst[i], src[i])
	})
}

// inParallel calls f for each index below n, on several goroutines.
func inParallel(threads, n int, f func(i int) error) error {
	var group errgroup.Group
	var next atomic.Int64
	for range min(threads, n) {
		group.Go(func() error {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				if err := f(int(i)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// roundBlocks is the blocks of a batch whose transfers overlap, and whose
// results wait in one slice.
const roundBlocks = 8

// batchInBlocks is ApplyBatch on a GPU. Clips that are larger than a block go alone.
func (p *forms) batchInBlocks(ctx context.Context, dst, src [][]float32) error {
	var blocks [][]int // of indices
	blockLen, room := p.dev.BlockLen(), 0
	for i, x := range src {
		size := p.footprint(len(x))
		if size > blockLen {
			if err := p.apply(ctx, p.dev, dst[i], x); err != nil {
				return err
			}
			continue
		}
		if size > room {
			blocks, room = append(blocks, nil), blockLen
		}
		blocks[len(blocks)-1], room = append(blocks[len(blocks)-1], i), room-size
	}
	line, _ := batchLines.Get().(*batchLine)
	defer batchLines.Put(line)
	threads := p.dev.Info().Threads
	for round := range slices.Chunk(blocks, roundBlocks) {
		indices := slices.Concat(round...)
		var results [][]float32
		line.out, results = lineUp(line.out, dst, indices)
		err := p.dev.Stream(ctx, func(yield func(kernels.Op) bool) {
			out := line.out
			for _, block := range round {
				var clips [][]float32
				line.in, clips = lineUp(line.in, src, block)
				copyEach(threads, len(block), func(i int) (to, from []float32) { return clips[i], src[block[i]] })
				lengths := mapInts(block, func(i int) int { return len(src[i]) })
				n := sum(mapInts(lengths, p.outputLen))
				if !yield(p.batchOp(kernels.Wrap(out[:n]), kernels.Wrap(line.in), lengths)) {
					return
				}
				out = out[n:]
			}
		})
		if err != nil {
			return err
		}
		copyEach(threads, len(indices), func(i int) (to, from []float32) { return dst[indices[i]], results[i] })
	}
	return nil
}

// A batchLine is where clips and their results lie end to end.
type batchLine struct{ in, out []float32 }

var batchLines = sync.Pool{New: func() any { return new(batchLine) }}

// lineUp resizes line to hold the chosen clips end to end, and returns the place of each.
func lineUp(line []float32, clips [][]float32, chosen []int) (resized []float32, places [][]float32) {
	lengths := mapInts(chosen, func(i int) int { return len(clips[i]) })
	line = grow(line[:0], sum(lengths))
	rest := line
	for _, n := range lengths {
		places, rest = append(places, rest[:n]), rest[n:]
	}
	return line, places
}

func copyEach(threads, n int, pair func(i int) (to, from []float32)) {
	_ = inParallel(threads, n, func(i int) error {
		copy(pair(i))
		return nil
	})
}
