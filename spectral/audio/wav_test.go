package audio

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/spectro/spectro/spectral/wavio"
)

func TestWAVAndFLAC(t *testing.T) {
	for _, name := range []string{"source.wav", "pipe-ffmpeg.wav", "wave64.w64", "16.flac", "pipe-ffmpeg.flac"} {
		bothWays(t, name, fixture(name), Config{}, func(t *testing.T, r *Reader) {
			if info := r.Info(); info.Rate != 8000 || info.Lossless != wavio.PCM16 || !info.Start.IsZero() || len(r.Notes()) > 0 {
				t.Errorf("got %+v and the notes %q", info, r.Notes())
			}
			holds(t, r, sourceSamples, 0)
		})
	}
}

func TestTimeExpansion(t *testing.T) {
	for name, c := range map[string]struct {
		fields string
		cfg    Config
		rate   float64
	}{
		"expanded":       {"Samplerate: 384000\nTE: 10", Config{}, 384000},
		"no rate":        {"TE: 10", Config{}, 384000},
		"rounded header": {"Samplerate: 384005\nTE: 10", Config{}, 384005},
		"already undone": {"Samplerate: 38400\nTE: 10", Config{}, 38400},
		"as stored":      {"Samplerate: 384000\nTE: 10", Config{AsStored: true}, 38400},
	} {
		file := wavFile(38400, 1, make([]int16, 100), nil, chunk("guan", []byte("GUANO|Version: 1.0\nTimestamp: 2024-06-01T22:10:05\n"+c.fields)))
		bothWays(t, name, file, c.cfg, func(t *testing.T, r *Reader) {
			info := r.Info()
			if info.Rate != c.rate || (len(r.Notes()) > 0) != (c.rate != 38400) || info.Zoned || !info.Start.Equal(time.Date(2024, 6, 1, 22, 10, 5, 0, time.UTC)) {
				t.Errorf("got %+v and the notes %q", info, r.Notes())
			}
			// A copy is not expanded a second time.
			var copied bytes.Buffer
			check(t, must(wavio.NewWriter(&copied, wavio.WriterConfig{ExactRate: info.Rate, Channels: 1, Metadata: r.Metadata()})).Close())
			if got, want := must(NewReader(&copied, Config{})).Info().Rate, must(NewReader(bytes.NewReader(file), Config{})).Info().Rate; got != want {
				t.Errorf("the copy has %v Hz, want %v", got, want)
			}
		})
	}
}

func TestTriggeredRecording(t *testing.T) {
	var stored []int16
	var want []float32
	for _, part := range [][2]int{{0, 3}, {65500, 300}, {17, 1}, {0, 2}, {2000, 5}} {
		for i := range part[0] {
			stored, want = append(stored, int16(i%3-1)), append(want, float32(i%3-1)/32768)
		}
		marker := make([]int16, 256)
		for i := range 32 {
			marker[i] = int16(part[1]>>i&1*2 - 1)
		}
		stored, want = append(stored, marker...), append(want, make([]float32, 256*part[1])...)
	}
	comment := "Recorded at 21:00:00 01/06/2022 (UTC-3:30) by AudioMoth 0 at medium gain. Amplitude threshold was 1024."
	file := wavFile(48000, 1, stored, chunk("LIST", le("INFO", chunk("ICMT", []byte(comment)))), nil)
	bothWays(t, "expanded", file, Config{}, func(t *testing.T, r *Reader) {
		holds(t, r, [][]float32{want}, 0)
		if info := r.Info(); len(r.Notes()) != 1 || !info.Zoned || !info.Start.Equal(time.Date(2022, 6, 2, 0, 30, 0, 0, time.UTC)) {
			t.Errorf("got %+v and the notes %q", info, r.Notes())
		}
	})
	bothWays(t, "as stored", file, Config{AsStored: true}, func(t *testing.T, r *Reader) {
		if n := len(rest(t, r)[0]); n != len(stored) || len(r.Notes()) > 0 {
			t.Errorf("got %d frames and the notes %q", n, r.Notes())
		}
	})
}

func TestReceiversChunk(t *testing.T) {
	auxi := le([]uint16{2024, 3, 5, 8, 12, 30, 15, 250}, make([]byte, 16), uint32(145_800_000), make([]byte, 32))
	bothWays(t, "auxi", wavFile(48000, 2, make([]int16, 8), chunk("auxi", auxi), nil), Config{}, func(t *testing.T, r *Reader) {
		if info := r.Info(); !info.IQ || info.Center != 145.8e6 || !info.Start.Equal(time.Date(2024, 3, 8, 12, 30, 15, 250e6, time.UTC)) {
			t.Errorf("got %+v", info)
		}
	})
}

func TestFractionalRatesSurviveWriting(t *testing.T) {
	for _, e := range []wavio.Encoding{wavio.Float32, wavio.FLAC} {
		for _, rate := range []float64{0.1, 99.75} {
			var b bytes.Buffer
			check(t, must(wavio.NewWriter(&b, wavio.WriterConfig{ExactRate: rate, Channels: 1, Encoding: e})).Close())
			if got := must(NewReader(&b, Config{})).Info().Rate; got != rate {
				t.Errorf("%v: got %v Hz, want %v", e, got, rate)
			}
		}
	}
}

func TestZeroAndClosedReaders(t *testing.T) {
	closed := must(NewReader(io.MultiReader(bytes.NewReader(fixture("16.flac"))), Config{}))
	_, err := closed.Count()
	wantError(t, err, nil, "pipe")
	check(t, closed.Close())
	for _, r := range []*Reader{{}, closed} {
		_, read := r.Read(nil)
		_, exact := r.ReadExact(nil)
		_, count := r.Count()
		for _, err := range []error{read, exact, count, r.SeekFrame(0)} {
			wantError(t, err, nil, "closed")
		}
		if r.Metadata() == nil || len(r.Warnings()) > 0 || !slices.Equal(r.Notes(), nil) || r.Close() != nil {
			t.Error("a getter misbehaves")
		}
	}
}
