package meter

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spectro/spectro/spectral/iir"
)

// LoudnessConfig describes a [LoudnessMeter].
type LoudnessConfig struct {
	Rate     float64 // the sample rate in Hz
	Channels int
	// Speakers is WAV's speaker mask: a bit for each channel's place, the first
	// channel's the lowest. The LFE channel is left out, and those at the sides and
	// the back count 1.5 dB more. 0 means 5.0, 5.1, 6.1 or 7.1 for 5 to 8
	// channels, and otherwise equal weights.
	Speakers uint32
}

// Loudness holds a programme's figures after ITU-R BS.1770 and EBU Tech 3341 and 3342.
type Loudness struct {
	Integrated float64 // gated, in LUFS
	Range      float64 // in LU
	TruePeak   float64 // of any channel, in dBTP

	MaxMomentary, MaxShortTerm float64 // over 0.4 s and 3 s, in LUFS

	Absent []Absence
}

// A LoudnessMeter measures a programme of any number of channels. It keeps 80
// bytes for each second, and is for one goroutine.
type LoudnessMeter struct {
	cfg      LoudnessConfig
	weights  []float64
	filters  []*iir.State // none at a rate that is too low
	peak     *peakFinder
	frames   int64
	energies []float64 // of each whole tenth of a second
	energy   float64   // of the tenth that is being filled
	block    [blockLen]float64
}

// NewLoudnessMeter returns a meter at the start of a programme.
func NewLoudnessMeter(cfg LoudnessConfig) (*LoudnessMeter, error) {
	if err := checkRate(cfg.Rate); err != nil {
		return nil, err
	}
	if cfg.Channels < 1 || cfg.Channels > 1<<16 {
		return nil, fmt.Errorf("meter: there are %d channels; want 1 to %d", cfg.Channels, 1<<16)
	}
	peak, err := newPeakFinder(cfg.Rate, cfg.Channels)
	m := &LoudnessMeter{cfg: cfg, weights: speakerWeights(cfg.Speakers, cfg.Channels), peak: peak}
	if err != nil || cfg.Rate < leastAudioRate {
		return m, err
	}
	k, err := kWeighting(cfg.Rate)
	if err != nil {
		return nil, err
	}
	for range cfg.Channels {
		m.filters = append(m.filters, k.NewState())
	}
	return m, nil
}

func speakerWeights(mask uint32, channels int) []float64 {
	const lfe, surround = 0x8, 0x38730
	if mask == 0 {
		mask = map[int]uint32{5: 0x37, 6: 0x3f, 7: 0x70f, 8: 0x63f}[channels]
	}
	weights := make([]float64, channels)
	for c := range weights {
		switch place := uint32(1) << bits.TrailingZeros32(mask); {
		case place&surround != 0:
			weights[c] = 1.41
		case place != lfe:
			weights[c] = 1
		}
		mask &= mask - 1
	}
	return weights
}

// Push takes the next frames, one slice a channel.
func (m *LoudnessMeter) Push(block [][]float32) error {
	if m.peak == nil {
		return errZero
	}
	if len(block) != m.cfg.Channels || slices.ContainsFunc(block, func(x []float32) bool { return len(x) != len(block[0]) }) {
		return fmt.Errorf("meter: a block of %d channels; want %d, all of one length", len(block), m.cfg.Channels)
	}
	for c, x := range block {
		m.peak.push(c, x)
	}
	for at := 0; at < len(block[0]) && m.filters != nil; {
		room := m.tenthsEnd(len(m.energies)+1) - m.frames
		n := int(min(int64(len(block[0])-at), blockLen, room))
		for c, f := range m.filters {
			if m.weights[c] > 0 {
				x := widen(m.block[:], block[c][at:at+n])
				f.Filter(x)
				m.energy += m.weights[c] * floats.Dot(x, x)
			}
		}
		if at, m.frames = at+n, m.frames+int64(n); int64(n) == room {
			m.energies, m.energy = append(m.energies, m.energy), 0
		}
	}
	return nil
}

// tenthsEnd returns the frames in so many tenths of a second.
func (m *LoudnessMeter) tenthsEnd(n int) int64 {
	return int64(math.Round(float64(n) * m.cfg.Rate / 10))
}

// windows returns the weighted mean square of each run of so many tenths.
func (m *LoudnessMeter) windows(tenths int) (powers []float64) {
	for end := tenths; end <= len(m.energies); end++ {
		powers = append(powers, floats.Sum(m.energies[end-tenths:end])/float64(m.tenthsEnd(end)-m.tenthsEnd(end-tenths)))
	}
	return powers
}

func lufs(power float64) float64 { return 10*math.Log10(power) - 0.691 }

// gated returns, in rising order, the powers that are above −70 LUFS, and less than so many LU under the mean of those.
func gated(powers []float64, under float64) []float64 {
	powers = slices.DeleteFunc(powers, func(p float64) bool { return lufs(p) <= -70 })
	gate := floats.Sum(powers) / float64(len(powers)) * math.Pow(10, -under/10)
	powers = slices.DeleteFunc(powers, func(p float64) bool { return p <= gate })
	slices.Sort(powers)
	return powers
}

// Flush ends the programme and returns its figures. The meter is then ready for another.
func (m *LoudnessMeter) Flush() (Loudness, error) {
	if m.peak == nil {
		return Loudness{}, errZero
	}
	nan, peak := math.NaN(), m.peak.flush()
	momentary, short := gated(m.windows(4), 10), gated(m.windows(30), 20)
	l, tenths := Loudness{nan, nan, nan, nan, nan, nil}, len(m.energies)
	m.frames, m.energies, m.energy = 0, nil, 0
	for _, f := range m.filters {
		f.Settle(0)
	}
	absent := func(figures, reason string) { l.Absent = append(l.Absent, Absence{figures, reason}) }
	switch {
	case peak == 0:
		absent("loudness and true peak", "it is silent")
		return l, nil
	case !(peak <= math.MaxFloat32):
		return l, errNotFinite
	}
	const quiet = "it is all under the gate of −70 LUFS"
	switch l.TruePeak = 20 * math.Log10(float64(peak)); {
	case m.filters == nil:
		absent("loudness", tooSlow)
	case tenths < 4:
		absent("loudness", "it is shorter than 0.4 s")
	case len(momentary) == 0:
		absent("loudness", quiet)
	case tenths < 30:
		absent("loudness range", "it is shorter than 3 s")
	case len(short) == 0:
		absent("loudness range", quiet)
	}
	if n := len(momentary); n > 0 {
		l.Integrated, l.MaxMomentary = lufs(floats.Sum(momentary)/float64(n)), lufs(momentary[n-1])
	}
	if len(short) > 0 {
		at := func(share float64) float64 { return lufs(short[max(int(math.Round(share*float64(len(short))))-1, 0)]) }
		l.Range, l.MaxShortTerm = at(0.95)-at(0.1), at(1)
	}
	return l, nil
}
