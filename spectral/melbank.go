package spectral

import (
	"math"

	"github.com/spectro/spectro/kernels"
)

// MelScale is a mapping between frequency and pitch.
type MelScale int

// The mel scales.
const (
	// MelSlaney is the scale of Slaney's Auditory Toolbox, and librosa's
	// default: 3 mels in 200 Hz up to 1 kHz, then 27 mels in each factor of 6.4.
	MelSlaney MelScale = iota
	// MelHTK is 2595·log₁₀(1 + f/700).
	MelHTK
)

const (
	slaneyKneeHz   = 1000.0
	slaneyKneeMels = 15.0
)

var slaneyLogStep = math.Log(6.4) / 27

// String returns "slaney" or "htk".
func (s MelScale) String() string { return enumName("MelScale", int(s), "slaney", "htk") }

// FromHz returns a frequency's place on the scale.
func (s MelScale) FromHz(hz float64) float64 {
	switch {
	case s == MelHTK:
		return 2595 * math.Log10(1+hz/700)
	case hz < slaneyKneeHz:
		return hz * slaneyKneeMels / slaneyKneeHz
	}
	return slaneyKneeMels + math.Log(hz/slaneyKneeHz)/slaneyLogStep
}

// ToHz is the inverse of FromHz.
func (s MelScale) ToHz(mels float64) float64 {
	switch {
	case s == MelHTK:
		return 700 * (math.Pow(10, mels/2595) - 1)
	case mels < slaneyKneeMels:
		return mels * slaneyKneeHz / slaneyKneeMels
	}
	return slaneyKneeHz * math.Exp((mels-slaneyKneeMels)*slaneyLogStep)
}

// melEdges returns Bands+2 frequencies, evenly spaced in mels. Band i rises
// from edge i to its peak at edge i+1, and falls to edge i+2.
func melEdges(cfg MelConfig) []float64 {
	low, high := cfg.MelScale.FromHz(cfg.MinFreq), cfg.MelScale.FromHz(cfg.MaxFreq)
	edges := make([]float64, cfg.Bands+2)
	for i := range edges {
		edges[i] = cfg.MelScale.ToHz(low + (high-low)*float64(i)/float64(cfg.Bands+1))
	}
	edges[0], edges[cfg.Bands+1] = cfg.MinFreq, cfg.MaxFreq
	return edges
}

// melBands returns the triangles on the given edges, sampled at the bins that lie
// strictly inside them. Their sides are straight on the axis that warp maps Hz to.
func melBands(cfg MelConfig, edges []float64, warp func(hz float64) float64) []kernels.Band {
	bands := make([]kernels.Band, cfg.Bands)
	binHz := cfg.Rate / float64(cfg.N)
	for i := range bands {
		low, peak, high := edges[i], edges[i+1], edges[i+2]
		height := 2 / (high - low)
		if cfg.NoNorm {
			height = 1
		}
		b, from, top, to := &bands[i], warp(low), warp(peak), warp(high)
		for k := int(low / binHz); k <= cfg.N/2 && float64(k)*binHz < high; k++ {
			at := warp(float64(k) * binHz)
			if w := min((at-from)/(top-from), (to-at)/(to-top)); w > 0 {
				b.Start = k - len(b.Weights)
				b.Weights = append(b.Weights, float32(height*w))
			}
		}
	}
	return bands
}

// emptyBands returns the indices of the bands that hold no bin.
func emptyBands(bands []kernels.Band) []int {
	var empty []int
	for i, b := range bands {
		if len(b.Weights) == 0 {
			empty = append(empty, i)
		}
	}
	return empty
}

// cosineBank returns the first rows of the orthonormal DCT-II of n points, each
// times its lifter. So few are kept that a product is cheaper than a fast transform.
func cosineBank(rows, n int, lifter func(row float64) float64) (*kernels.Bank, error) {
	bands := make([]kernels.Band, rows)
	for k := range bands {
		norm := lifter(float64(k)) * math.Sqrt(float64(min(k+1, 2))/float64(n))
		bands[k].Weights = make([]float32, n)
		for j := range n {
			bands[k].Weights[j] = float32(norm * math.Cos(math.Pi*float64(k*(2*j+1))/float64(2*n)))
		}
	}
	return kernels.NewBank(n, bands)
}
