package gpurun

import (
	"fmt"
	"slices"
	"weak"

	"github.com/spectro/spectro/kernels/internal/gpu"
	"github.com/spectro/spectro/kernels/internal/memory"
	"github.com/spectro/spectro/kernels/internal/program"
)

// A Job is a program made ready to submit: all that is left for each run is to
// find room for each region. It is immutable.
type Job struct {
	regions    []region
	dispatches []gpu.Dispatch
	params     []uint32  // gpu.ParamWords for each dispatch
	bindings   []binding // of all dispatches, in order

	uploads, downloads []chunk
}

// A region is room in the arena: an allocation, a constant, or with no store,
// n float32s leased for one run to hold wrapped slices or temporaries.
type region struct {
	store *memory.Store
	key   weak.Pointer[memory.Store] // of a constant
	n     int
}

// A place is an offset within one of a job's regions.
type place struct{ region, off int }

// A binding of no length is for a buffer that the shader never touches.
type binding struct {
	place
	n int
}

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

// NewJob prepares a program for the device. It refuses one that even an empty arena could not hold.
func (d *Device) NewJob(p *program.Program) (*Job, error) {
	job := &Job{
		dispatches: make([]gpu.Dispatch, len(p.Passes)),
		params:     make([]uint32, len(p.Passes)*gpu.ParamWords),
	}
	for _, span := range p.Wraps {
		job.regions = append(job.regions, region{n: span.Len})
	}
	places := job.placeTemps(p)
	locate := func(s memory.Span) place {
		if s.Is(memory.Wrapped) {
			i := p.Wraps.Find(s)
			return place{i, s.Start() - p.Wraps[i].Start()}
		}
		at, ok := places[s.Store]
		if !ok {
			r := region{store: s.Store, n: s.Store.Len}
			if s.Is(memory.Constant) {
				r.key = weak.Make(s.Store)
			}
			at.region, job.regions = len(job.regions), append(job.regions, r)
			places[s.Store] = at
		}
		return at
	}
	for _, u := range p.Uses {
		if u.Span.Is(memory.Allocated) {
			locate(u.Span) // so that each run checks it, even if no pass uses it
		}
	}
	for i, pass := range p.Passes {
		job.dispatches[i] = gpu.Dispatch{Shader: (*gpu.Shader)(pass.Shader), Groups: pass.Groups}
		copy(job.params[i*gpu.ParamWords:][:gpu.ParamWords], pass.Params)
		for _, s := range pass.Buffers {
			b := binding{n: memory.Padded(s.Len)}
			if s.Len > 0 {
				b.place = locate(s)
			}
			job.bindings = append(job.bindings, b)
		}
	}
	up, down := p.Transfers()
	for _, s := range up {
		job.uploads = appendChunks(job.uploads, s.Floats(), locate(s), d.Tuning.ChunkLen)
	}
	for _, s := range down {
		job.downloads = appendChunks(job.downloads, s.Floats(), locate(s), d.Tuning.ChunkLen)
	}
	return job, job.checkFits(p.Limits)
}

func (job *Job) checkFits(limits program.Limits) error {
	total := 0
	for _, r := range job.regions {
		if err := limits.CheckBuffer(r.n); err != nil {
			return fmt.Errorf("kernels: %w", err)
		}
		total += memory.Padded(r.n)
	}
	if total > limits.ArenaLen {
		return fmt.Errorf("kernels: %w: these ops need %d bytes at once, with their temporaries; the limit is %d",
			memory.ErrArenaFull, 4*total, 4*limits.ArenaLen)
	}
	return nil
}

// placeTemps puts the temporaries in as few new regions as hold them. Those
// whose passes, from first use to last, do not overlap share room.
func (job *Job) placeTemps(p *program.Program) map[*memory.Store]place {
	places, last := make(map[*memory.Store]place), make(map[*memory.Store]int)
	for i, pass := range p.Passes {
		for _, s := range pass.Buffers {
			if s.Is(memory.Temp) {
				last[s.Store] = i
			}
		}
	}
	first := len(job.regions)
	var lists []memory.FreeList // of the regions from first on
	take := func(n int) place {
		for i := 0; ; i++ {
			if i == len(lists) {
				lists, job.regions = append(lists, memory.FreeList{}), append(job.regions, region{})
			}
			if off, ok := lists[i].Take(n, p.Limits.BufferLen); ok {
				job.regions[first+i].n = max(job.regions[first+i].n, lists[i].Top)
				return place{first + i, off}
			}
		}
	}
	for i, pass := range p.Passes {
		if !slices.ContainsFunc(pass.Buffers, func(s memory.Span) bool { return s.Is(memory.Temp) }) {
			continue
		}
		for _, s := range pass.Buffers {
			if _, placed := places[s.Store]; !placed && s.Is(memory.Temp) {
				places[s.Store] = take(s.Len)
			}
		}
		for _, s := range pass.Buffers {
			if at := places[s.Store]; s.Is(memory.Temp) && last[s.Store] == i {
				lists[at.region-first].Give(at.off, s.Len)
				last[s.Store] = -1 // it may be bound twice
			}
		}
	}
	return places
}

// appendChunks packs host, whose copy in the arena is at, into chunks of at most chunkLen.
func appendChunks(chunks []chunk, host []float32, at place, chunkLen int) []chunk {
	for len(host) > 0 {
		if len(chunks) == 0 || memory.Padded(chunks[len(chunks)-1].n) >= chunkLen {
			chunks = append(chunks, chunk{})
		}
		c := &chunks[len(chunks)-1]
		from := memory.Padded(c.n)
		n := min(len(host), chunkLen-from)
		c.parts, c.n = append(c.parts, chunkPart{host[:n], from, at}), from+n
		host, at.off = host[n:], at.off+n
	}
	return chunks
}
