package spectral_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func TestEmptyBandsAreThoseThatNoiseLeavesSilent(t *testing.T) {
	x := devtest.Noise(1, 400)
	for bands, hasEmpty := range map[int]bool{80: false, 128: false, 256: true} {
		p := must(spectral.NewMel(nil, spectral.MelConfig{Rate: 16000, N: 400, Bands: bands, Pad: spectral.PadNone}))
		frame := make([]float32, bands)
		var silent []int
		for i, v := range must(frame, p.Apply(frame, x)) {
			if v == 0 {
				silent = append(silent, i)
			}
		}
		if got := p.EmptyBands(); !slices.Equal(got, silent) || len(got) > 0 != hasEmpty {
			t.Errorf("%d bands: %v are reported, and %v are silent", bands, got, silent)
		}
	}
}

func TestMelScales(t *testing.T) {
	for _, c := range []struct {
		scale    spectral.MelScale
		hz, mels float64
	}{
		{spectral.MelSlaney, 200, 3}, {spectral.MelSlaney, 1000, 15}, {spectral.MelSlaney, 6400, 42},
		{spectral.MelHTK, 0, 0}, {spectral.MelHTK, 6300, 2595},
	} {
		if mels, hz := c.scale.FromHz(c.hz), c.scale.ToHz(c.mels); math.Abs(mels-c.mels)+math.Abs(hz-c.hz) > 1e-9 {
			t.Errorf("%+v: got %g mels and %g Hz", c, mels, hz)
		}
	}
}

func whisperForms(p *spectral.Whisper, inputLen int) forms {
	return forms{p.OutputLen(inputLen), p.Apply, p.ApplyOp, p.NewStream()}
}

func TestWhisperCountsPieces(t *testing.T) {
	for _, rate := range []int{8000, 16000, 44100} {
		p := must(spectral.NewWhisper(nil, spectral.WhisperConfig{Rate: rate, Bands: 128}))
		for samples, pieces := range map[int]int{0: 0, 1: 1, 30 * rate: 1, 30*rate + 1: 2} {
			if got, want := p.OutputLen(samples), pieces*spectral.WhisperFrames*128; got != want {
				t.Errorf("%d samples at %d Hz: got %d values, want %d", samples, rate, got, want)
			}
		}
		checkAllForms(t, nil, "no samples", whisperForms(p, 0), nil, nil, 0)
	}
}

func TestWhisperResamplesAsAResamplerDoes(t *testing.T) {
	at16k := must(spectral.NewWhisper(nil, spectral.WhisperConfig{}))
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		cases := [][2]int{{44100, 5000}, {8000, 30*8000 + 3}, {22050, 30*22050 + 7001}}
		if testing.Short() || dev != devtest.CPU { // where pieces meet does not depend on the device
			cases = cases[:1]
		}
		for _, c := range cases {
			rate, x := c[0], testSignal{Samples: c[1]}.values()
			y := filteredBy(t, newResampler(dev, rate, spectral.WhisperRate), x)
			want := make([]float32, at16k.OutputLen(len(y)))
			must(want, at16k.Apply(want, y))
			p := must(spectral.NewWhisper(dev, spectral.WhisperConfig{Rate: rate}))
			checkAllForms(t, dev, fmt.Sprint(rate, " Hz"), whisperForms(p, len(x)), x, want, 1e-5)
		}
	})
}

func TestDefaultSizeLeavesNoBandEmpty(t *testing.T) {
	for _, c := range []struct {
		cfg          spectral.MelConfig
		n, windowLen int
	}{
		{spectral.MelConfig{Rate: 48000}, 2048, 2048},
		{spectral.MelConfig{Rate: 192000}, 4096, 4096},
		{spectral.MelConfig{Rate: 16000, WindowLen: 400, Bands: 256}, 1024, 400},
	} {
		p := must(spectral.NewMel(nil, c.cfg))
		if got := p.Config(); got.N != c.n || got.WindowLen != c.windowLen || len(p.EmptyBands()) > 0 {
			t.Errorf("%+v: N is %d, the window %d, and bands %v are empty", c.cfg, got.N, got.WindowLen, p.EmptyBands())
		}
	}
}

// The frames are more than a stream keeps in memory, and the peak comes last.
func TestTopDBDrainsInPieces(t *testing.T) {
	x := devtest.Noise(1, 20000)
	x[len(x)-1] = 1e4
	p := must(spectral.NewMel(nil, spectral.MelConfig{Rate: 8000, N: 128, Hop: 1, Bands: 40, MFCC: 13, TopDB: 60}))
	want := make([]float32, p.OutputLen(len(x)))
	must(want, p.Apply(want, x))
	folder, s := t.TempDir(), p.NewStream()
	for _, temporary := range []string{folder, filepath.Join(folder, "missing")} {
		t.Setenv("TMPDIR", temporary)
		var got []float32
		for chunk := range slices.Chunk(x, 777) {
			got = must(s.Push(t.Context(), got, chunk))
		}
		for more := true; more; {
			var piece []float32
			var err error
			if piece, more, err = s.Drain(t.Context(), nil); err != nil || len(piece) > 1<<16 {
				t.Fatalf("a piece of %d values, and error %v", len(piece), err)
			}
			if got = append(got, piece...); more {
				_, err = s.Push(t.Context(), nil, x)
				checkRefusal(t, err, "the signal has ended")
			}
		}
		if left := must(os.ReadDir(folder)); !slices.Equal(got, want) || len(left) > 0 {
			t.Errorf("in %s: relative error %.2g, and the files %v are left", temporary, devtest.RelErr(got, want), left)
		}
	}
}
