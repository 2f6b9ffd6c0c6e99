package main

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"
)

// delayed returns x times a gain, some samples late.
func delayed(x []float32, samples int, gain float32) []float32 {
	y := make([]float32, samples, samples+len(x))
	for _, v := range x {
		y = append(y, gain*v)
	}
	return y
}

// checkResponse requires the columns from first on to describe a gain and a delay at 8 kHz.
func checkResponse(t *testing.T, table []float32, width, first int, gain, delay float64) {
	t.Helper()
	for row := range slices.Chunk(table, width) {
		got, want := cmplx.Rect(float64(row[first]), float64(row[first+1])), cmplx.Rect(gain, -2*math.Pi*float64(row[0])/8000*delay)
		if !(cmplx.Abs(got-want) < 0.01*math.Abs(gain) && row[first+2] > 0.99) {
			t.Fatalf("the row is %v, want %v with a coherence of 1 from column %d", row, want, first)
		}
	}
}

func TestTransferFindsGainAndDelay(t *testing.T) {
	onBothDevices(t, func(t *testing.T, device string) {
		x := whiteNoise(140000, 1, 0.1)
		saveWAV(t, "ref.wav", 8000, x)
		saveWAV(t, "out.wav", 8000, delayed(x, 3, 0.5), delayed(x, 3, -2))
		table := numbersOf(t, "transfer ref.wav out.wav --nfft 512 "+device, 257, 7)
		checkResponse(t, table, 7, 1, 0.5, 3)
		checkResponse(t, table, 7, 4, -2, 3)
	})
}

func TestTransferFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	x, y := whiteNoise(40000, 1, 0.1), whiteNoise(40000, 2, 0.1)
	saveWAV(t, "ref.wav", 8000, x)
	saveWAV(t, "late.wav", 8000, delayed(x, 800, 2))
	saveWAV(t, "both.wav", 8000, x, delayed(x, 0, 3))
	saveWAV(t, "pair.wav", 8000, y, x)
	for line, gain := range map[string]float64{
		"ref.wav late.wav --delay 100ms":                2,
		"ref.wav late.wav --delay 0.1 --start 1":        2,
		"both.wav both.wav --ref-channel 1 --channel 2": 3,
		"pair.wav both.wav --channel 2 --estimator H2":  3,
		"ref.wav both.wav --channel mix":                2,
	} {
		checkResponse(t, numbersOf(t, "transfer --nfft 256 "+line, 129, 4), 4, 1, gain, 0)
	}
	// With as much noise as signal in the output, H1 stays and H2 doubles.
	for estimator, want := range map[string]float64{"h1": 0.5, "h2": 1} {
		row := numbersOf(t, "transfer ref.wav pair.wav --channel mix --nfft 16 --estimator "+estimator, 9, 4)[16:20]
		if math.Abs(float64(row[1])/want-1) > 0.1 || math.Abs(float64(row[3])-0.5) > 0.05 {
			t.Errorf("%s: the row is %v, want a gain of %g and a coherence of 0.5", estimator, row, want)
		}
	}
	if got := strings.Join(linesOf(t, "transfer ref.wav ref.wav")[0], " "); got != "frequency gain phase coherence" {
		t.Errorf("the header is %q", got)
	}
	checkTexts(t, strings.Fields("transfer ref.wav late.wav --delay 0.1"), "ref.wav → late.wav", "Gain (dB)", "Phase (°)", "Coherence", "100 ms")
	spectro(t, "transfer", "ref.wav", "late.wav", "--nfft", "32768", "-o", "one.csv").says(t, exitDone, "warning", "one segment")
}

func TestTransferLinesUpByItself(t *testing.T) {
	t.Chdir(t.TempDir())
	x := whiteNoise(20000, 1, 1e-20)
	saveWAV(t, "ref.wav", 8000, x)
	saveWAV(t, "late.wav", 8000, delayed(x, 1201, 0.5))
	saveWAV(t, "later.wav", 8000, delayed(x, 300001, 0.5)) // after the reference has ended
	saveWAV(t, "early.wav", 8000, delayed(x[401:], 0, 0.5))
	for line, want := range map[string]struct {
		delay float64
		note  string
	}{
		"late.wav": {1201, "lined up by its delay of 150.125 ms"}, "later.wav": {300001, "37500.125 ms"}, "early.wav --smooth 1/3": {-401, "-50.125 ms"},
		"early.wav --delay auto": {0, "took out its delay of -50.125 ms"}, "early.wav --delay=-50.125ms": {},
	} {
		spectro(t, strings.Fields("transfer --nfft 256 -o out.npy ref.wav "+line)...).says(t, exitDone, want.note)
		_, table := loadNPY(t, "out.npy")
		checkResponse(t, table, 4, 1, 0.5, want.delay)
	}
	saveWAV(t, "other.wav", 8000, whiteNoise(20000, 2, 1))
	spectro(t, strings.Fields("transfer --nfft 256 -o out.npy ref.wav other.wav")...).says(t, exitDone, "warning", "no trace of ref.wav")
}

func TestTransferRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	x := whiteNoise(1000, 1, 0.1)
	saveWAV(t, "a.wav", 8000, x)
	saveWAV(t, "fast.wav", 16000, x)
	saveWAV(t, "two.wav", 8000, x, x)
	checkRefusals(t, exitFailed, map[string]string{
		"transfer a.wav fast.wav":          "16000 Hz",
		"transfer two.wav a.wav":           "--ref-channel",
		"transfer a.wav a.wav --nfft 2048": "too short",
		"transfer a.wav missing.wav":       "missing.wav",
	})
	checkRefusals(t, exitUsage, map[string]string{"transfer a.wav": "MEASURED"})
}

func TestTransferCoversTheEndOfASweep(t *testing.T) {
	t.Chdir(t.TempDir())
	x, noise := make([]float32, 8*512+500), whiteNoise(8*512+500, 1, 1e-4) // the last 500 samples sweep 3565 to 4000 Hz
	y := make([]float32, len(x))
	for i := range x {
		x[i] = float32(math.Sin(math.Pi / 2 * float64(i*i) / float64(len(x))))
		y[i] = 0.5*x[i] + noise[i]
	}
	saveWAV(t, "sweep.wav", 8000, x)
	saveWAV(t, "out.wav", 8000, y)
	checkResponse(t, numbersOf(t, "transfer sweep.wav out.wav --nfft 1024", 513, 4)[:4*500], 4, 1, 0.5, 0)
	spectro(t, "transfer", "sweep.wav", "out.wav", "--nfft", "512", "--win-length", "1s").says(t, exitFailed, "--win-length 1 s is 8000 samples")
}
