package kernels

import (
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/kernels/internal/gpu"
)

// A gpuJob is a plan made ready to submit: all that is left for each run is to
// find an address for each region. It is immutable.
type gpuJob struct {
	plan    *gpuPlan
	regions []region
	refusal error // why the job can be printed but not run

	kernels []gpuKernel // without repeats
	steps   []jobStep
	params  []uint32 // gpu.ParamWords for each step, with buffers as offsets within their regions
	fixups  []fixup

	uploads, downloads []chunk
}

// A region is room in the arena: an allocation, a Constant, or with no store,
// n float32s leased for one run to hold a span of wrapped slices or all the Temps.
type region struct {
	store *storage
	n     int
}

// A place is an offset within one of a job's regions.
type place struct{ region, off int }

type jobStep struct{ kernel, groups int }

// A fixup is a parameter to which a region's address must be added.
type fixup struct{ param, region int }

// A chunk is what one staging buffer carries.
type chunk struct {
	n     int
	parts []chunkPart
}

type chunkPart struct {
	host    []float32
	staging int // its offset in the chunk
	arena   place
}

// transferJob returns a job with no work yet, whose region 0 is b's allocation.
func transferJob(b Buffer) *gpuJob { return &gpuJob{regions: []region{{store: b.store}}} }

func newGPUJob(g *gpuPlan, chunkLen int) (*gpuJob, error) {
	job := &gpuJob{plan: g, refusal: checkTemps(g.declared)}
	for _, span := range g.wraps {
		job.regions = append(job.regions, region{n: span.end - span.start})
	}
	temps, tempLen := placeTemps(g.passes)
	tempRegion := len(job.regions)
	job.regions = append(job.regions, region{n: tempLen})

	stores := make(map[*storage]int)
	locate := func(b Buffer) place {
		if i := g.wraps.find(b); i >= 0 {
			return place{i, b.start() - g.wraps[i].start}
		}
		if !b.is(allocatedBuffer) && !b.is(constantBuffer) {
			return place{tempRegion, temps[b.store] + b.off} // a Temp, or an empty buffer, which can be anywhere
		}
		if _, ok := stores[b.store]; !ok {
			stores[b.store] = len(job.regions)
			job.regions = append(job.regions, region{store: b.store, n: b.store.n})
		}
		return place{stores[b.store], b.off}
	}
	for _, u := range g.declared {
		if u.buf.is(allocatedBuffer) {
			locate(u.buf) // so that each run checks it, even if no pass uses it
		}
	}
	job.encodePasses(g.passes, locate)

	up, down := wrapTransfers(g.declared)
	for _, span := range up {
		job.uploads = appendChunks(job.uploads, span.floats(), locate(Wrap(span.floats())), chunkLen)
	}
	for _, span := range down {
		job.downloads = appendChunks(job.downloads, span.floats(), locate(Wrap(span.floats())), chunkLen)
	}
	return job, job.checkFits(g.limits.ArenaLen)
}

func (job *gpuJob) encodePasses(passes []gpuPass, locate func(Buffer) place) {
	kernels := make(map[string]int)
	job.params = make([]uint32, len(passes)*gpu.ParamWords)
	for i, pass := range passes {
		k, ok := kernels[pass.kernel.source]
		if !ok {
			k = len(job.kernels)
			kernels[pass.kernel.source] = k
			job.kernels = append(job.kernels, pass.kernel)
		}
		job.steps = append(job.steps, jobStep{k, pass.groups})
		for j, a := range pass.args {
			param := i*gpu.ParamWords + j
			switch a := a.(type) {
			case u32:
				job.params[param] = uint32(a)
			case f32:
				job.params[param] = math.Float32bits(float32(a))
			case Buffer:
				at := locate(a)
				job.params[param] = uint32(at.off)
				job.fixups = append(job.fixups, fixup{param, at.region})
			}
		}
	}
}

// checkFits refuses a job that even an empty arena could not hold.
func (job *gpuJob) checkFits(arenaLen int) error {
	total := 0
	for _, r := range job.regions {
		total += roundUp(r.n, arenaAlign)
	}
	if total > arenaLen {
		return fmt.Errorf("kernels: %w: these ops need %d bytes at once, with their temporaries; the limit is %d",
			ErrArenaFull, 4*total, 4*arenaLen)
	}
	return nil
}

// placeTemps gives each Temp an offset in one region of n float32s. Temps whose
// passes, from first use to last, do not overlap share room.
func placeTemps(passes []gpuPass) (offsets map[*storage]int, n int) {
	tempsOf := func(p gpuPass) (temps []*storage) {
		for _, a := range p.args {
			if b, ok := a.(Buffer); ok && b.is(tempBuffer) && !slices.Contains(temps, b.store) {
				temps = append(temps, b.store)
			}
		}
		return temps
	}
	last := make(map[*storage]int)
	for i, p := range passes {
		for _, s := range tempsOf(p) {
			last[s] = i
		}
	}
	offsets = make(map[*storage]int)
	var room freeList
	for i, p := range passes {
		temps := tempsOf(p)
		for _, s := range temps {
			if _, placed := offsets[s]; !placed {
				offsets[s], _ = room.take(s.n, math.MaxInt)
				n = max(n, room.top)
			}
		}
		for _, s := range temps {
			if last[s] == i {
				room.give(offsets[s], s.n)
			}
		}
	}
	return offsets, n
}

// appendChunks packs host, whose copy in the arena is at, into chunks of at most chunkLen.
func appendChunks(chunks []chunk, host []float32, at place, chunkLen int) []chunk {
	for len(host) > 0 {
		if len(chunks) == 0 || roundUp(chunks[len(chunks)-1].n, arenaAlign) >= chunkLen {
			chunks = append(chunks, chunk{})
		}
		c := &chunks[len(chunks)-1]
		from := roundUp(c.n, arenaAlign)
		n := min(len(host), chunkLen-from)
		c.parts, c.n = append(c.parts, chunkPart{host[:n], from, at}), from+n
		host, at.off = host[n:], at.off+n
	}
	return chunks
}
