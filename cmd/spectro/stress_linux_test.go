//go:build !race

// The race detector's shadow memory would count against the cap.

package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/spectral/wavio"
)

// Every command gets a recording that, as float32s, is larger than the memory it may use.
func TestStressLongRecordingUnderAMemoryCap(t *testing.T) {
	const rate, capped = 48000, `ulimit -d 262144 && exec "$@"` // KiB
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
		{"convolve long.wav ir.wav", seconds * rate * 4},
		{"filter long.wav --lowpass 4k", seconds * rate * 4},
		{"resample long.wav --rate 44100", seconds * 44100 * 4},
		{"deconvolve long.wav sweep.wav", seconds * rate * 4},
	} {
		line := c.line
		if !strings.HasPrefix(line, "info") {
			line += " --device cpu -o -"
		}
		// Each thread's stack counts too, so their number is fixed.
		cmd := process(t, line, "GOMAXPROCS=2")
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", capped, "sh"}, cmd.Args...)
		var messages strings.Builder
		cmd.Stderr = &messages
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		start := time.Now()
		must(t, cmd.Start())
		peak := watchResident(cmd.Process.Pid)
		printed, _ := io.Copy(io.Discard, stdout) // a failure shows as too few bytes
		if err := cmd.Wait(); err != nil || printed < int64(c.bytes) {
			t.Errorf("%s: printed %d bytes of %d and ended with %v:\n%.500s", c.line, printed, c.bytes, err, &messages)
		}
		mib := peak() >> 10
		t.Logf("%-58s %5.1f s %4d MiB", c.line, time.Since(start).Seconds(), mib)
		if mib == 0 || mib > 256 {
			t.Errorf("%s: %d MiB were resident; want 1 to 256", c.line, mib)
		}
	}
}

// watchResident follows a process's peak resident KiB until the function that it returns is called.
// The peak that wait reports will not do: it starts at the parent's.
func watchResident(pid int) (stop func() int) {
	peak := make(chan int)
	go func() {
		for kib := 0; ; {
			status, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/status")) // empty once it has ended
			if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
				_, _ = fmt.Sscan(rest, &kib)
			}
			select {
			case peak <- kib:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() int { return <-peak }
}
