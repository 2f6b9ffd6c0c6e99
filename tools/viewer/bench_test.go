package viewer

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/spectro/spectro/spectral/wavio"
)

// hours writes mono 16-bit noise at 48 kHz.
func hours(b *testing.B, n int) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "long.wav"))
	must(b, err)
	defer file.Close()
	w, err := wavio.NewWriter(file, wavio.WriterConfig{Rate: rate, Channels: 1, Encoding: wavio.PCM16, NoDither: true})
	must(b, err)
	noise, minute := rand.New(rand.NewPCG(3, 4)), make([]float32, 60*rate)
	for i := range minute {
		minute[i] = noise.Float32()/8 - 1.0/16
	}
	for range 60 * n {
		must(b, w.Write([][]float32{minute}))
	}
	must(b, w.Close())
	must(b, file.Sync())
	return file.Name()
}

// BenchmarkView times what a user waits for, from a key to the sharp picture. It zooms
// from the whole recording to a few samples, and pans by a screen at each step.
func BenchmarkView(b *testing.B) {
	for _, n := range []int{1, 10} {
		b.Run(fmt.Sprint(n, "h"), func(b *testing.B) {
			path := hours(b, n)
			for b.Loop() {
				t := serve(b, path)
				start := time.Now()
				since := func() float64 { return time.Since(start).Seconds() * 1000 }
				t.do(chromedp.Navigate(t.url))
				t.until(`/^$|[1-9]/.test($("#status").textContent) && $("#plot").width > 300`)
				b.ReportMetric(since(), "ms-first-part")
				t.sharp()
				b.ReportMetric(since(), "ms-whole")
				var moves []float64
				for eval[float64](t, "view.end - view.start") > 0.001 {
					for _, key := range []string{"+", kb.PageDown} {
						start = time.Now()
						t.keys(key)
						t.sharp()
						moves = append(moves, since())
					}
				}
				slices.Sort(moves)
				b.ReportMetric(moves[len(moves)/2], "ms-median-move")
				b.ReportMetric(moves[len(moves)-1], "ms-slowest-move")
				b.ReportMetric(peakMegabytes(b, t.server.Process.Pid), "MB-server")
				b.ReportMetric(0, "ns/op")
			}
		})
	}
}

func peakMegabytes(b *testing.B, pid int) (peak float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(b, err)
	_, after, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(after, &peak)
	must(b, err)
	return peak * 1024 / 1e6
}
