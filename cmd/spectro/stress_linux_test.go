//go:build !race

// The race detector's shadow memory would count against the cap.

package main

import (
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/spectral/wavio"
)

// Every command gets a recording that, as float32s, is larger than the memory it may use.
func TestStressLongRecordingUnderAMemoryCap(t *testing.T) {
	const rate, capped = 48000, `ulimit -d 262144 && exec "$@"` // KiB
	const mostKiB = 146_000                                     // 150 MB
	seconds := 25 * 60
	if os.Getenv("SPECTRO_STRESS") == "full" {
		seconds = 10 * 3600
	}
	t.Chdir(t.TempDir())
	f, err := os.Create("long.wav")
	must(t, err)
	w, err := wavio.NewWriter(f, wavio.WriterConfig{Rate: rate, Channels: 1, Encoding: wavio.PCM16})
	must(t, err)
	second := [][]float32{tone(rate, rate, 440, 0.5)}
	for range seconds {
		must(t, w.Write(second))
	}
	must(t, w.Close())
	must(t, f.Close())
	saveWAV(t, "ir.wav", rate, devtest.Noise(1, 2*rate))
	spectro(t, "sweep", "--duration", "2s", "-o", "sweep.wav").succeeds(t)

	const picture = 5000
	for _, c := range []struct {
		line  string
		bytes int // the least that it should print
	}{
		{"info long.wav", 100},
		{"spectrogram long.wav --format png", picture},
		{"spectrogram long.wav --nfft 1024 --hop 1024 --format npy", seconds * rate / 1024 * 513 * 4},
		{"mel long.wav --format png", picture},
		{"mel long.wav --preset whisper --format npy", seconds * 100 * 80 * 4},
		{"psd long.wav --format png", picture},
		{"transfer long.wav long.wav --format png", picture},
		{"timeline long.wav --resolution 0.1 --format npy", seconds * 10 * 513 * 4},
		{"detect long.wav", 100},
		{"cut long.wav", seconds * rate * 2},
		{"convolve long.wav ir.wav", seconds * rate * 4},
		{"filter long.wav --lowpass 4k", seconds * rate * 4},
		{"filter long.wav --highpass 5 --design butter --zero-phase", seconds * rate * 4},
		{"levels long.wav --interval 1m --format png", picture},
		{"resample long.wav --rate 44100", seconds * 44100 * 4},
		{"deconvolve long.wav sweep.wav", seconds * rate * 4},
	} {
		line := c.line
		if !strings.HasPrefix(line, "info") {
			line += " --device cpu -o -"
		}
		// Each thread's stack counts too, so their number is fixed.
		cmd := process(t, line, "GOMAXPROCS=2", "GOGC=100", "SPECTRO_TEST_PEAK=1")
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", capped, "sh"}, cmd.Args...)
		var messages strings.Builder
		cmd.Stderr = &messages
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		start := time.Now()
		must(t, cmd.Start())
		printed, _ := io.Copy(io.Discard, stdout) // a failure shows as too few bytes
		if err := cmd.Wait(); err != nil || printed < int64(c.bytes) {
			t.Errorf("%s: printed %d bytes of %d and ended with %v:\n%.500s", c.line, printed, c.bytes, err, &messages)
		}
		_, said, _ := strings.Cut("\n"+messages.String(), "\npeak ")
		peak, err := strconv.Atoi(strings.TrimSpace(said))
		if err != nil || peak > mostKiB {
			t.Errorf("%s: a peak of %q KiB, want at most %d", c.line, said, mostKiB)
		}
		t.Logf("%-58s %5.1f s %4d MiB", c.line, time.Since(start).Seconds(), peak>>10)
	}
}
