package viewer

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/audio"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// showing returns a server of raw samples: "f32", or "cf32" for I/Q.
func showing(t *testing.T, format string, rate float64, samples []float32) *Server {
	path := filepath.Join(t.TempDir(), "samples.raw")
	data, err := binary.Append(nil, binary.LittleEndian, samples)
	must(t, err)
	must(t, os.WriteFile(path, data, 0o600))
	s, err := Listen(Config{Files: []string{path}, Open: func(name string) (*input.Input, error) {
		return input.Open(&console.Console{Stderr: io.Discard}, name, input.Selection{Format: audio.Config{Format: format, Rate: rate}})
	}}, 0)
	must(t, err)
	t.Cleanup(func() {
		s.shelf.close()
		must(t, s.listener.Close())
	})
	return s
}

func (s *Server) answer(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.guard(s.routes()).ServeHTTP(w, r)
	return w
}

func (s *Server) ask(ctx context.Context, path string) *httptest.ResponseRecorder {
	return s.answer(httptest.NewRequestWithContext(ctx, http.MethodGet, s.URL()+path, nil))
}

func (s *Server) body(t *testing.T, path string) []byte {
	t.Helper()
	w := s.ask(t.Context(), path)
	if w.Code != http.StatusOK {
		t.Fatalf("%s: %d %s", path, w.Code, w.Body)
	}
	return w.Body.Bytes()
}

func noise(n int) []float32 {
	random, x := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range x {
		x[i] = (random.Float32() - 0.5) * float32(1+i/1000%7) / 8
	}
	return x
}

func TestOnlyThePageIsAnswered(t *testing.T) {
	s := showing(t, "f32", 8000, noise(8000))
	host, ticket := s.listener.Addr().String(), s.Ticket()
	port, ok := strings.CutPrefix(host, "127.0.0.1:")
	if !ok {
		t.Fatalf("listening on %s", host)
	}
	for _, c := range []struct {
		method, url, host, origin string
		want                      int
	}{
		{url: s.URL(), want: http.StatusOK},
		{url: s.URL() + "api/files", host: "localhost:" + port, origin: "http://localhost:" + port, want: http.StatusOK},
		{url: "http://" + host + "/", want: http.StatusForbidden},
		{url: "http://" + host + "/api/files", want: http.StatusForbidden},
		{url: "http://" + host + "/" + s.token[1:] + "/api/files", want: http.StatusForbidden},
		{url: s.URL() + "api/files", host: "example.org:" + port, want: http.StatusForbidden},
		{url: s.URL() + "api/files", origin: "http://example.org", want: http.StatusForbidden},
		{url: s.URL() + "api/files", origin: "null", want: http.StatusForbidden},
		{url: s.URL() + "api/files", method: http.MethodPost, want: http.StatusMethodNotAllowed},
		{url: s.URL() + "server.go", want: http.StatusNotFound},
		{url: ticket, want: http.StatusSeeOther},
		{url: ticket, want: http.StatusForbidden},
	} {
		r := httptest.NewRequest(c.method, c.url, nil)
		if c.host != "" {
			r.Host = c.host
		}
		r.Header.Set("Origin", c.origin)
		if w := s.answer(r); w.Code != c.want || w.Code == http.StatusForbidden && strings.Contains(w.Body.String(), s.token) {
			t.Errorf("%+v: %d %s", c, w.Code, w.Body)
		}
	}
}

func TestAbsurdRequestsAreRefused(t *testing.T) {
	s := showing(t, "f32", 8000, noise(8000))
	const region = "file=0&channel=1&nfft=0&axis=linear&start=0&end=1&low=0&high=4000"
	for path, mistakes := range map[string][]string{
		"layer?" + region + "&width=100": {
			"file=1", "file=../x", "channel=2", "nfft=1", "nfft=1073741824", "axis=up", "start=NaN", "start=-1", "end=0", "end=1e300",
			"low=4000", "high=Inf", "width=0", "width=1000000",
		},
		"tile?file=0&channel=1&n=64&step=16&first=0&merge=1&rows=33&index=0": {
			"n=0", "step=0", "step=17", "step=4611686018427387904", "first=33", "merge=0", "rows=34", "index=-1", "index=4",
		},
		"sound?" + region + "&speed=1":                             {"speed=0", "speed=1e9"},
		"exports?" + region + "&colormap=grey&theme=dark&range=80": {"colormap=--force", "range=0", "max=x"},
	} {
		s.body(t, "api/"+path)
		for _, mistake := range mistakes {
			// The first of two values counts.
			if w := s.ask(t.Context(), "api/"+strings.Replace(path, "?", "?"+mistake+"&", 1)); w.Code != http.StatusBadRequest {
				t.Errorf("%s with %s: %d %.80s", path, mistake, w.Code, w.Body)
			}
		}
	}
}

// Tiles are compared with the frames of the whole signal, at steps that come
// from the signal and that are merged, up to the recording's ragged end.
func TestTilesHoldTheGreatestOfTheirFrames(t *testing.T) {
	const frames, rate = 300_001, 8000
	for _, c := range []struct {
		format, band  string
		n, width, end int
	}{
		{"f32", "low=0&high=4000", 64, 8192, 1},
		{"f32", "low=0&high=4000", 256, 600, 37},
		{"f32", "low=0&high=4000", 32, 140, 37},
		{"f32", "low=900&high=1000", 8192, 8, 37},
		{"cf32", "low=-4000&high=4000", 16384, 4, 37},
		{"cf32", "low=-4000&high=4000", 64, 100, 37},
	} {
		tracks := len(c.format) - 2
		stored := noise(frames * tracks)
		s := showing(t, c.format, rate, stored)
		var plan struct {
			Query           layer
			FirstHz, StepHz float64
		}
		must(t, json.Unmarshal(s.body(t, fmt.Sprintf("api/layer?file=0&channel=1&axis=linear&start=0&end=%d&nfft=%d&width=%d&%s", c.end, c.n, c.width, c.band)), &plan))
		l := plan.Query
		hop := min(longestHop(l.N, rate), l.Step)
		stft, err := spectral.NewSTFT(nil, spectral.STFTConfig{Rate: rate, N: l.N, Hop: hop, Pad: spectral.PadNone, Scale: spectral.ScaleDBFS, IQ: tracks == 2})
		must(t, err)
		last := (frames - 1) / l.Step / tileColumns
		for _, index := range slices.Compact([]int{0, last / 2, last}) {
			data := s.body(t, fmt.Sprintf("api/tile?file=0&channel=1&n=%d&step=%d&first=%d&merge=%d&rows=%d&index=%d", l.N, l.Step, l.First, l.Merge, l.Rows, index))
			envelope, levels := make([]float32, 2*tileColumns), make([]int16, tileColumns*l.Rows)
			n, err := binary.Decode(data, binary.LittleEndian, envelope)
			must(t, err)
			_, err = binary.Decode(data[n:], binary.LittleEndian, levels)
			must(t, err)
			for column := 0; column < tileColumns && (index*tileColumns+column)*l.Step < frames; column++ {
				start := (index*tileColumns + column) * l.Step
				x := excerpt(stored, tracks, start+hop/2-l.N/2, l.Step-hop+l.N)
				want := make([]float32, stft.OutputLen(len(x)))
				must(t, stft.Forward(want, x))
				most := make(map[int]float32)
				for bin, hz := range stft.Frequencies() {
					row := int(math.Round((hz - plan.FirstHz) / plan.StepHz))
					for at := bin; at < len(want); at += stft.Bins() {
						if v, ok := most[row]; !ok || want[at] > v {
							most[row] = want[at]
						}
					}
				}
				for row := range l.Rows {
					// A merged column leaves out frames past the end, which are faint.
					if got := float32(levels[column*l.Rows+row]) / unitsPerDecibel; math.Abs(float64(got-most[row])) > 0.03 && start+l.Step <= frames {
						t.Fatalf("%+v: tile %d, column %d, row %d is %g, want %g", l, index, column, row, got, most[row])
					}
				}
				length := min(l.Step, frames-start)
				if own := excerpt(stored, tracks, start, length)[:length]; envelope[column] != slices.Min(own) || envelope[tileColumns+column] != slices.Max(own) {
					t.Fatalf("%+v: tile %d, column %d has the wrong envelope", l, index, column)
				}
			}
		}
	}
}

// excerpt returns n interleaved frames as a split row, with silence outside them.
func excerpt(stored []float32, tracks, from, n int) []float32 {
	x := make([]float32, tracks*n)
	for i := range x {
		if at := (from+i%n)*tracks + i/n; from+i%n >= 0 && at < len(stored) {
			x[i] = stored[at]
		}
	}
	return x
}

func TestDroppedAndChangedRecordingsGiveNoTile(t *testing.T) {
	s := showing(t, "f32", 8000, noise(400_000))
	const path = "api/tile?file=0&channel=1&n=64&step=21&first=0&merge=1&rows=33&index=100"
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if w := s.ask(ctx, path); w.Code == http.StatusOK || s.cache.bytes != 0 {
		t.Errorf("a dropped request gave %d, and left %d bytes", w.Code, s.cache.bytes)
	}
	must(t, os.Truncate(s.Files[0], 4000))
	if w := s.ask(t.Context(), path); !strings.Contains(w.Body.String(), "has changed") {
		t.Errorf("a shortened file gave %d %.80q", w.Code, w.Body)
	}
}

func TestCacheKeepsTheLatestWithinItsBound(t *testing.T) {
	var c tileCache
	large := &tile{levels: make([]int16, cacheBytes/20)}
	for i := range 100 {
		c.put(tileKey{index: i / 2}, large)
		c.get(tileKey{})
	}
	if c.bytes != 9*large.size() || c.get(tileKey{}) == nil || c.get(tileKey{index: 49}) == nil || c.get(tileKey{index: 1}) != nil {
		t.Errorf("%d bytes in the tiles %v", c.bytes, c.tiles.Keys())
	}
}

func TestSoundIsTheBandAtItsSpeed(t *testing.T) {
	const rate = 250_000
	ultrasound, iq := make([]float32, rate/5), make([]float32, 2*rate/5)
	for i := range ultrasound {
		turn := func(hz float64) complex128 { return cmplx.Rect(0.25, 2*math.Pi*hz*float64(i)/rate) }
		ultrasound[i] = float32(real(turn(40_000) + turn(70_000)))
		z := turn(-50_000) + turn(-54_000) + turn(50_000)
		iq[2*i], iq[2*i+1] = float32(real(z)), float32(imag(z))
	}
	for _, c := range []struct {
		format, query string
		samples       []float32
		seconds, hz   float64
	}{
		{"f32", "low=60000&high=80000&speed=0.1", ultrasound, 1, 7000},
		{"cf32", "low=-51000&high=-48000&speed=1", iq, 0.1, 1000},
	} {
		data := showing(t, c.format, rate, c.samples).body(t, "api/sound?file=0&channel=1&nfft=0&axis=linear&start=0.05&end=0.15&"+c.query)
		sound := make([]float32, len(data)/4)
		_, err := binary.Decode(data, binary.LittleEndian, sound)
		must(t, err)
		if len(sound) != int(c.seconds*soundRate) {
			t.Fatalf("%s: %d samples", c.query, len(sound))
		}
		middle := sound[len(sound)/4:][:2400]
		var tone complex128
		var power float64
		for i, v := range middle {
			tone += cmplx.Rect(2*float64(v)/2400, 2*math.Pi*c.hz*float64(i)/soundRate)
			power += 2 * float64(v*v) / 2400
		}
		if math.Abs(cmplx.Abs(tone)-0.25) > 1e-3 || math.Abs(math.Sqrt(power)-0.25) > 1e-3 {
			t.Errorf("%s: an amplitude of %g at %g Hz and %g in all, want 0.25 for both", c.query, cmplx.Abs(tone), c.hz, math.Sqrt(power))
		}
	}
}
