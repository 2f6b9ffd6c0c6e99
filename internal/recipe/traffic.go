package recipe

import "math"

// Traffic is what an end of a kernel does for each point of a line.
type Traffic struct {
	Accesses float64 // loads or stores of data, before any are joined into wider ones
	Floats   float64 // that each of those moves
	Tables   float64 // loads of complex factors
	Flops    float64
	Bytes    float64 // that cross device memory
	Skewed   bool    // runs of points do not begin on a sector of memory
}

// sector is the floats that device memory moves together.
const sector = 8

// cachedPoints is the longest table that stays in the cache while rows pass through.
const cachedPoints = 1 << 19

var formTraffic = [...]Traffic{
	Split:      {Accesses: 2, Floats: 1, Flops: 1, Bytes: 8},
	Columns:    {Accesses: 2, Floats: 1, Flops: 1, Bytes: 8},
	Pairs:      {Accesses: 1, Floats: 2, Flops: 1, Bytes: 8},
	Reals:      {Accesses: 1, Floats: 1, Bytes: 4},
	Bins:       {Accesses: 2, Floats: 1, Flops: 2, Bytes: 8, Skewed: true},
	Tangled:    {Accesses: 4, Floats: 1, Tables: 1, Flops: 10, Bytes: 8, Skewed: true},
	Hermitian:  {Accesses: 2, Floats: 1, Flops: 6, Bytes: 4, Skewed: true},
	Frames:     {Accesses: 2, Floats: 2, Flops: 2, Bytes: 2},
	Blocks:     {Accesses: 2, Floats: 1, Flops: 4, Bytes: 8},
	Levels:     {Accesses: 1, Floats: 1, Flops: 3, Bytes: 4, Skewed: true},
	Pooled:     {Floats: 1, Flops: 3},
	Banded:     {Floats: 1, Flops: 16, Bytes: 1.5},
	Work:       {Accesses: 1, Floats: 2, Bytes: 8},
	Shuffled:   {Accesses: 1, Floats: 4, Flops: 2, Bytes: 8},
	Cosines:    {Accesses: 2, Floats: 1, Tables: 1, Flops: 8, Bytes: 8},
	Halved:     {Accesses: 4, Floats: 1, Flops: 7, Bytes: 8},
	Overlapped: {Accesses: 0.5, Floats: 2, Tables: 1, Flops: 10, Bytes: 2},
}

// traffic returns what the kernel's source and sink do, with the products that are fused into them.
func (k Kernel) traffic() (source, sink Traffic) {
	source, sink = formTraffic[k.Source.Form], formTraffic[k.Sink.Form]
	for _, t := range []*Traffic{&source, &sink} {
		run := k.Points
		if k.Source.Form == Columns || k.Sink.Form == Columns {
			run = max(k.Source.Width, k.Sink.Width)
		} else if k.Stride > 1 && (t == &source || k.Reorder == nil) {
			run = k.Stride
		}
		t.Skewed = t.Skewed || run*int(t.Floats)%sector != 0
	}
	if k.Unpack {
		source.Accesses, source.Flops, source.Bytes, source.Skewed = 2, 6, 8, true
	}
	points, size := k.Chirp()
	if k.ChirpIn {
		source = source.withFactor().times(float64(points) / float64(size))
	}
	if k.ChirpOut {
		sink = sink.withFactor().times(float64(points) / float64(size))
	}
	if k.Sink.Bins > 0 && k.Sink.Bins < k.Points && !k.Folded {
		sink = sink.times(0.5)
	}
	if k.Twiddle != Never {
		source.Tables, source.Flops = source.Tables+0.5, source.Flops+8
		if share := 2 / math.Sqrt(float64(k.N)); share*float64(k.N*k.Stride) > cachedPoints {
			source.Bytes += 8 * share // the table is read from device memory for each row
		}
	}
	return source, sink
}

// withFactor adds a product with an entry of a table.
func (t Traffic) withFactor() Traffic {
	t.Tables, t.Flops = t.Tables+1, t.Flops+4
	return t
}

// times returns the traffic of an end that only a share of the points pass.
func (t Traffic) times(share float64) Traffic {
	t.Accesses, t.Tables, t.Flops, t.Bytes = t.Accesses*share, t.Tables*share, t.Flops*share, t.Bytes*share
	return t
}
