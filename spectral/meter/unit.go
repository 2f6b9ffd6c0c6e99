// Package meter gives the figures of a measurement report: sound levels with
// their weightings and bands ([LevelMeter]), programme loudness ([LoudnessMeter]),
// and a room's decay times and clarity ([Room]).
//
// A figure that cannot be measured is NaN, and its result lists an [Absence]
// that says why. The meters take a signal in chunks and run on the CPU, in
// float64. They follow the standards that they name, and their tests check the
// parts that docs/levels.md lists; they are not certified instruments.
package meter

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
)

// A Unit gives samples a physical meaning. The zero Unit is that of dBFS, in
// which a full-scale sine reads 0.
type Unit struct {
	Name      string  // such as "Pa", "g" or "m/s²"
	FullScale float64 // what a sample of 1 stands for; 0 means 1
}

// hearing is the reference of sound pressure levels, in Pa.
const hearing = 20e-6

// Calibrated returns the unit in which a full-scale sine reads so many dB SPL.
func Calibrated(level float64) Unit { return Unit{"Pa", math.Sqrt2 * hearing * math.Pow(10, level/20)} }

// Scale returns the factor from samples to the unit.
func (u Unit) Scale() float64 { return cmp.Or(u.FullScale, 1) }

// Level returns the decibels of a mean square of samples: dB SPL for a pressure
// in Pa, dB over an RMS value of 1 for any other unit, and dBFS for none.
func (u Unit) Level(meanSquare float64) float64 {
	reference := 1.0
	switch u.Name {
	case "":
		reference = math.Sqrt(0.5)
	case "Pa":
		reference = hearing
	}
	return 10*math.Log10(meanSquare) + 20*math.Log10(u.Scale()/reference)
}

// LevelName returns what Level gives, such as "dB SPL" or "dB re 1 g".
func (u Unit) LevelName() string {
	switch u.Name {
	case "":
		return "dBFS"
	case "Pa":
		return "dB SPL"
	}
	return "dB re 1 " + u.Name
}

// Integrated returns the unit of the signal's integral over seconds. An
// acceleration in g or m/s² becomes m/s, and a velocity a length.
func (u Unit) Integrated() Unit {
	const standardGravity = 9.80665
	if u.Name == "g" {
		return Unit{"m/s", u.Scale() * standardGravity}
	}
	if name, ok := strings.CutSuffix(u.Name, "/s²"); ok {
		return Unit{name + "/s", u.FullScale}
	}
	if name, ok := strings.CutSuffix(u.Name, "/s"); ok {
		return Unit{name, u.FullScale}
	}
	return Unit{cmp.Or(u.Name, "FS") + "·s", u.FullScale}
}

// An Absence says why some figures were not measured.
type Absence struct{ Figures, Reason string }

func (a Absence) String() string { return a.Figures + ": " + a.Reason }

var errZero = errors.New("meter: this meter is a zero value; make it with its New function")

func checkRate(rate float64) error {
	if !(rate >= 1e-6 && rate <= 1e10) {
		return fmt.Errorf("meter: Rate is %g; want the sample rate in Hz, from 1e-06 to 1e+10", rate)
	}
	return nil
}

// blockLen samples in float64 stay in the nearest cache.
const blockLen = 1024

// widen fills the start of dst with x, and returns that part.
func widen(dst []float64, x []float32) []float64 {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] = float64(v)
	}
	return dst
}

var errNotFinite = errors.New("meter: a sample is not finite")
