package viewer

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/spectro/spectro/spectral"
)

// A layer is a signal at one resolution, cut into tiles. Column c holds the
// greatest levels of the frames centred from sample c·Step to the next column's.
// Row r holds the greatest of Merge bins from First + r·Merge, counted from the
// lowest frequency.
type layer struct {
	File    int `json:"file"`
	Channel int `json:"channel"`
	N       int `json:"n"`
	Step    int `json:"step"`
	First   int `json:"first"`
	Merge   int `json:"merge"`
	Rows    int `json:"rows"`
}

const (
	// A spectrum of up to wholeRows bins is kept whole, so that a move in frequency needs no new tiles.
	wholeRows = 2049
	mostRows  = 4097
	mostWidth = 8192
)

// longestHop returns the distance between frames where a column has several. As in
// the command's pictures, a burst of 10 ms then keeps its level wherever it falls.
func longestHop(n int, rate float64) int {
	if float64(n) < 0.012*rate {
		return n / 3
	}
	return n / 4
}

// stepWithin returns the longest step of at most so many samples. Steps double,
// so that a tile can be made from two of the layer below.
func stepWithin(samples int64, hop int) int {
	unit := int64(1)
	if samples >= int64(hop) {
		unit = int64(hop)
	}
	return int(unit << (bits.Len64(uint64(max(samples/unit, 1))) - 1))
}

// bins returns the number of bins of an FFT, and how many lie below 0 Hz.
func (s signal) bins(n int) (all, negative int) {
	if s.IQ {
		return n, n / 2
	}
	return n/2 + 1, 0
}

// layer answers with the layer that suits a region at a width in pixels.
func (s *Server) layer(q *request) error {
	width := q.count("width", 1, mostWidth)
	r, err := s.region(q)
	if err != nil {
		return err
	}
	overview, err := spectral.NewOverview(nil, r.overview(1, 1))
	if err != nil {
		return err
	}
	n := min(max(overview.Config().N, leastN), mostN)
	hop := longestHop(n, r.Rate)
	bins, negative := r.bins(n)
	l := layer{File: r.file, Channel: r.channel, N: n, Step: stepWithin((r.to-r.from)/int64(width), hop), Merge: 1, Rows: bins}
	binHz := r.Rate / float64(n)
	if bins > wholeRows {
		// Whole blocks of bins round the view, so that a small move keeps the layer.
		low, high := int(math.Floor(r.low/binHz))+negative, int(math.Ceil(r.high/binHz))+negative
		block := max(1<<bits.Len(uint(high-low))/4, 256)
		l.First = max(low, 0) / block * block
		count := min((high/block+1)*block+1, bins) - l.First
		l.Merge = 1 << bits.Len(uint((count-2)/(mostRows-1)))
		l.Rows = (count + l.Merge - 1) / l.Merge
	}
	caption := fmt.Sprintf("FFT %d · hop %d · Hann window", n, min(hop, l.Step))
	if frames := float64(r.to-r.from) / float64(width*hop); frames >= 1.5 {
		caption += " · max of the frames in a column"
	}
	return reply(q, struct {
		Query   layer   `json:"query"`
		Step    int     `json:"step"`
		Rows    int     `json:"rows"`
		FirstHz float64 `json:"firstHz"`
		StepHz  float64 `json:"stepHz"`
		Caption string  `json:"caption"`
	}{l, l.Step, l.Rows, r.center + (float64(l.First-negative)+float64(l.Merge-1)/2)*binHz, float64(l.Merge) * binHz, caption})
}

// requestedLayer returns the layer that a request names, if it is one that the server could have offered.
func (s *Server) requestedLayer(q *request) (signal, layer, error) {
	sig, err := s.signal(q)
	if err != nil {
		return sig, layer{}, err
	}
	l := layer{File: sig.file, Channel: sig.channel, N: q.count("n", leastN, mostN), Step: q.count("step", 1, int(sig.frames))}
	bins, _ := sig.bins(l.N)
	l.First, l.Merge = q.count("first", 0, bins-1), q.count("merge", 1, bins)
	l.Rows = q.count("rows", 1, min(mostRows, (bins-l.First+l.Merge-1)/l.Merge))
	if hop := longestHop(l.N, sig.Rate); l.Step != stepWithin(int64(l.Step), hop) {
		q.refuse("step", fmt.Sprintf("a power of two below %d, or that times %[1]d", hop))
	}
	return sig, l, q.err
}
