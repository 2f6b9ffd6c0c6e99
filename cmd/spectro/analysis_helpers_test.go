package main

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// onBothDevices runs f in an empty folder, with each value of the --device flag.
func onBothDevices(t *testing.T, f func(t *testing.T, device string)) {
	t.Helper()
	devtest.Each(t, func(t *testing.T, _ *kernels.Device) {
		t.Chdir(t.TempDir())
		f(t, "--device="+path.Base(t.Name()))
	})
}

func whiteNoise(n int, seed uint64, deviation float64) []float32 {
	rng, x := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range x {
		x[i] = float32(deviation * rng.NormFloat64())
	}
	return x
}

// numbersOf runs a command line to a .npy file, and returns its values if it has the shape.
func numbersOf(t *testing.T, line string, shape ...int) []float32 {
	t.Helper()
	spectro(t, append(strings.Fields(line), "-o", "out.npy")...).succeeds(t)
	got, values := loadNPY(t, "out.npy")
	if !slices.Equal(got, shape) {
		t.Fatalf("%s: the shape is %v, want %v", line, got, shape)
	}
	return values
}

// linesOf runs a command line to CSV on standard output.
func linesOf(t *testing.T, line string) [][]string {
	t.Helper()
	text := spectro(t, append(strings.Fields(line), "--format", "csv", "-o", "-")...).succeeds(t)
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	return lines
}

// pictureOf runs a command line to a PNG on standard output.
func pictureOf(t *testing.T, stdin []byte, line string) image.Image {
	t.Helper()
	img, err := png.Decode(strings.NewReader(spectroPiped(t, stdin, append(strings.Fields(line), "-o", "-")...).succeeds(t)))
	must(t, err)
	return img
}

// greyLevel returns the dBFS of a pixel drawn with the flags in greyScale.
func greyLevel(img image.Image, x, y int) float64 {
	const shades, levels = 24, 232 // the palette's two parts
	return -80 + 80*(float64(img.(*image.Paletted).ColorIndexAt(x, y))-shades+0.5)/levels
}

const greyScale = " --raw --colormap gray --max 0 --range 80 "

// checkTexts runs a command to SVG, and requires a text that holds each of the phrases.
func checkTexts(t *testing.T, args []string, phrases ...string) {
	t.Helper()
	svg := xml.NewDecoder(strings.NewReader(spectro(t, append(args, "--format", "svg", "-o", "-")...).succeeds(t)))
	var texts strings.Builder
	for {
		token, err := svg.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		if text, ok := token.(xml.CharData); ok {
			texts.Write(text)
		}
	}
	for _, phrase := range phrases {
		if !strings.Contains(texts.String(), phrase) {
			t.Errorf("%q: the picture lacks %q; it says %q", args, phrase, strings.Fields(texts.String()))
		}
	}
}

// checkValues requires a relative L2 error within the tolerance.
func checkValues(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	var wrong, size float64
	for i, w := range want {
		wrong, size = math.Hypot(wrong, float64(got[i]-w)), math.Hypot(size, float64(w))
	}
	if !(wrong <= tolerance*size) {
		t.Errorf("%s: the relative error is %g, want at most %g", what, wrong/size, tolerance)
	}
}

// everyNth returns the runs of width values that start at first and every stride after it.
func everyNth(x []float32, first, width, stride int) []float32 {
	var picked []float32
	for at := first; at < len(x); at += stride {
		picked = append(picked, x[at:at+width]...)
	}
	return picked
}

// checkRefusals requires each command line to fail with the status and its phrase, and to leave no file.
func checkRefusals(t *testing.T, status int, phrases map[string]string) {
	t.Helper()
	before, err := os.ReadDir(".")
	must(t, err)
	for line, phrase := range phrases {
		spectro(t, strings.Fields(line)...).says(t, status, phrase)
		if after, _ := os.ReadDir("."); len(after) != len(before) {
			t.Fatalf("%s left a file: %v", line, after)
		}
	}
}
