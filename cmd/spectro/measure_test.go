package main

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
)

func checkNear(t *testing.T, what string, got float32, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, tolerance)
	}
}

func checkHeader(t *testing.T, line, want string) {
	t.Helper()
	if got := strings.Join(linesOf(t, line)[0], ","); got != want {
		t.Errorf("%s: the header is %q, want %q", line, got, want)
	}
}

func TestPhysicalUnits(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 8192, tone(16384, 8192, 100, 0.5))
	const bin = "--nfft 2048 --fmin 100 --fmax 101 "
	velocity := 8 * 9.80665 / (200 * math.Pi)
	for flags, want := range map[string]float64{
		"--scale amplitude": 0.5, "--scale amplitude --full-scale 16G": 8, "--scale spectrum --calibration 100dB": 1,
		"--full-scale 2V": 0.5 / 6, "--scale amplitude --full-scale 16g --integrate 1": velocity,
	} {
		checkNear(t, flags, numbersOf(t, "psd a.wav "+bin+flags, 1, 2)[1], want, 1e-4*want)
	}
	checkNear(t, "dB SPL", numbersOf(t, "a.wav --calibration 100 "+bin, 33, 1)[9], 93.98, 0.01)
	checkNear(t, "dB re 1 g", numbersOf(t, "a.wav --full-scale 16g "+bin, 33, 1)[9], 15.05, 0.01)
	checkNear(t, "cqt", numbersOf(t, "cqt a.wav --fmin 100 --bins 1 --calibration 100", 33, 1)[16], 93.98, 0.05)
	if text := spectro(t, "info", "a.wav", "--calibration", "100").succeeds(t); !strings.Contains(text, "93.98 dB SPL") {
		t.Errorf("info says %s", text)
	}
	checkHeader(t, "psd a.wav --full-scale 9.81m/s2", "frequency,density ((m/s^2)^2/Hz)")
	checkHeader(t, "psd a.wav --calibration 94 --scale amplitude", "frequency,amplitude (Pa)")
	checkTexts(t, strings.Fields("a.wav --calibration 94"), "dB SPL")
	checkTexts(t, strings.Fields("psd a.wav --full-scale 2g --integrate 2 --scale amplitude"), "Displacement, peak (m)")
	checkRefusals(t, exitUsage, map[string]string{
		"psd a.wav --full-scale 16": "its unit", "psd a.wav --full-scale 120dB": "--calibration", "psd a.wav --full-scale 1g --calibration 9": "not both",
		"psd a.wav --smooth 3": "1/3", "psd a.wav --overlay --out-dir d": "--overlay", "psd a.wav --envelope 1k-2k --integrate 1": "--envelope",
	})
}

func TestPSDFindsABearingsFault(t *testing.T) {
	t.Chdir(t.TempDir())
	x, carrier, fault := tone(65536, 8192, 30, 1), tone(65536, 8192, 3000, 0.1), tone(65536, 8192, 107.3, 0.5)
	for i := range x {
		x[i] += 1 + carrier[i]*(1+fault[i])
	}
	saveWAV(t, "a.wav", 8192, x)
	table := spectro(t, strings.Fields("psd a.wav --envelope 2.5k-3.5k --scale amplitude --full-scale 2g --peaks 1 -o a.svg")...).succeeds(t)
	if got := strings.Join(strings.Fields(table), " "); got != "a.wav Frequency (Hz) Amplitude (g) Level (dB re 1 g) 107.300 0.1 -23.01" {
		t.Errorf("the table is %q", got)
	}
	if !strings.Contains(contents(t, "a.svg"), "107.3 Hz") {
		t.Error("the peak is not marked")
	}
	spectro(t, strings.Fields("psd a.wav --peaks 1 --format csv -o -")...).says(t, exitDone, "30.000") // and not among the rows
	checkNear(t, "0 Hz, detrended", numbersOf(t, "a.wav --detrend linear --nfft 8192 --hop 8192 --pad none --fmax 0.5", 8, 1)[3], -120, 80)
}

func TestOverlayAndMaxHold(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 8192, slices.Concat(tone(8192, 8192, 1024, 1), make([]float32, 24576)))
	saveWAV(t, "b.wav", 8192, whiteNoise(32768, 1, 0.1))
	saveWAV(t, "fast/a.wav", 16000, whiteNoise(9000, 1, 0.1), whiteNoise(9000, 2, 0.1))
	checkNear(t, "the held tone", numbersOf(t, "psd a.wav --scale amplitude --pool max --fmin 1024 --fmax 1025", 1, 2)[1], 1, 1e-4)
	checkHeader(t, "psd a.wav b.wav --overlay --smooth 1/3", "frequency,density a.wav,density b.wav")
	checkTexts(t, strings.Fields("psd a.wav fast/a.wav --overlay --fmin 1e-100"), "fast/a.wav · Channel 2")
	checkRefusals(t, exitFailed, map[string]string{"psd a.wav fast/a.wav --overlay -o t.csv": "different bins"})
}

// decay returns a response at 24 kHz that falls by 60 dB in half a second, after 10 ms.
func decay() []float32 {
	h := whiteNoise(24000, 1, 0.1)
	for i := range h {
		h[i] *= float32(math.Pow(1000, -float64(i)/12000))
	}
	return delayed(h, 240, 1)
}

func TestResponseOfAnImpulse(t *testing.T) {
	t.Chdir(t.TempDir())
	h := make([]float32, 4000)
	h[8], h[800] = 0.5, 0.4
	saveWAV(t, "h.wav", 8000, h)
	table := numbersOf(t, "response h.wav --gate 50ms --nfft 800", 399, 4)
	checkValues(t, "the first row", table[:4], []float32{20, 0.5, -2 * math.Pi * 20 * 0.001, 0.001}, 1e-7)
	checkNear(t, "the group delay", table[403], 0.001, 1e-7)
	checkHeader(t, "response h.wav", "frequency,gain,phase,group_delay")
	checkTexts(t, strings.Fields("response h.wav --smooth 1/3"), "Group delay (ms)", "1/3 octave", "delay removed · 1 ms")
	spectro(t, "psd", "h.wav", "-o", "p.npy").says(t, exitDone, "spectro response")
	saveWAV(t, "room.wav", 24000, decay())
	spectro(t, "psd", "room.wav", "-o", "p.npy").says(t, exitDone, "spectro response")
	saveWAV(t, "silent.wav", 8000, make([]float32, 9))
	checkRefusals(t, exitFailed, map[string]string{"response silent.wav": "silent", "response h.wav --gate 0.1ms": "4 samples"})
}

func TestRoomReports(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "h.wav", 24000, decay(), make([]float32, 24240))
	var got struct {
		Bands    []float32
		T30, C80 [][]*float32
		Absent   []struct{ Reason string }
	}
	must(t, json.Unmarshal([]byte(spectro(t, "room", "h.wav", "--json").succeeds(t)), &got))
	checkNear(t, "T30 at 4 kHz", *got.T30[0][6], 0.5, 0.025)
	checkNear(t, "C80 at 4 kHz", *got.C80[0][6], 9.1, 1)
	if got.Bands[6] != 4000 || got.T30[1][6] != nil || !strings.Contains(got.Absent[len(got.Absent)-1].Reason, "silent") {
		t.Errorf("got %+v", got)
	}
	if text := spectro(t, "room", "h.wav", "--bands", "third").succeeds(t); !strings.Contains(text, "6300") || !strings.Contains(text, "in channel 2: the response is silent") {
		t.Errorf("the table is %s", text)
	}
	checkHeader(t, "room h.wav --channel 1", "frequency,edt,t20,t30,c50,c80,d50")
	checkTexts(t, strings.Fields("room h.wav --channel 1"), "4 kHz: 0.", "Time (s)")
	checkRefusals(t, exitUsage, map[string]string{"room h.wav --width 900": "name one with -o"})
}

func TestLevelsReports(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 16000, tone(64000, 16000, 1000, 0.1), make([]float32, 64000))
	var got struct {
		LUFS, LRA                     float32
		TruePeak                      float32 `json:"true_peak"`
		Leq, LAeq, LCeq, LAFmax, LA90 []*float32
		Bands                         []float32
		BandLeq                       [][]*float32 `json:"band_leq"`
	}
	must(t, json.Unmarshal([]byte(spectro(t, strings.Fields("levels a.wav --json --bands octave --calibration 114")...).succeeds(t)), &got))
	for _, channels := range [][]*float32{got.Leq, got.LAeq, got.LCeq, got.LAFmax, got.LA90, {got.BandLeq[0][5], got.BandLeq[0][8]}} {
		if checkNear(t, "a level", *channels[0], 94, 0.05); channels[1] != nil || got.Bands[5] != 1000 {
			t.Errorf("got %g for what cannot be measured, with the bands %v", *channels[1], got.Bands)
		}
	}
	checkValues(t, "loudness, range and true peak", []float32{got.LUFS, got.LRA, got.TruePeak}, []float32{-23, 0, -20}, 0.003)
	if text := strings.Join(strings.Fields(spectro(t, "levels", "a.wav").succeeds(t)), " "); !strings.Contains(text, "LAeq -20.0 -") || !strings.Contains(text, "channel 2: it is silent") {
		t.Errorf("the table is %s", text)
	}
	rows := numbersOf(t, "levels a.wav --channel 1 --start 1 --interval 2", 2, 6)
	checkValues(t, "the second interval", rows[6:], []float32{3, -20, -20, -20, -20, -20}, 1e-3)
	checkHeader(t, "levels a.wav --channel 1 --interval 1 --full-scale 9Pa", "time,leq (dB SPL),laeq (dB SPL),lceq (dB SPL),lafmax (dB SPL),la90 (dB SPL)")
	checkTexts(t, strings.Fields("levels a.wav --channel 1 --interval 1"), "LAFmax", "Level (dBFS)")
	spectro(t, strings.Fields("levels a.wav --interval 0.1 -o a.csv")...).says(t, exitDone, "percentiles of some intervals in channel 1: it is too short")
	checkRefusals(t, exitUsage, map[string]string{"levels a.wav -o a.png": "--interval or --bands"})
}

func TestExtremeSamples(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "huge.wav", 8192, tone(16384, 8192, 1024, 1e25))
	saveWAV(t, "tiny.wav", 8192, tone(16384, 8192, 1024, 1e-22))
	const bin = " --fmin 1024 --fmax 1025"
	checkNear(t, "dBFS", numbersOf(t, "huge.wav"+bin, 33, 1)[9], 500, 0.01)
	checkNear(t, "a magnitude", numbersOf(t, "tiny.wav --scale magnitude"+bin, 33, 1)[9], 512e-22, 1e-24)
	checkNear(t, "an amplitude", numbersOf(t, "psd tiny.wav --scale amplitude"+bin, 1, 2)[1], 1e-22, 1e-26)
	checkTexts(t, []string{"huge.wav"}, "500")
	checkTexts(t, []string{"psd", "tiny.wav"}, "−460")
	for _, line := range []string{"tiny.wav", "tiny.wav --scale power -o p.npy", "mel tiny.wav", "cqt tiny.wav"} {
		spectro(t, strings.Fields(line)...).says(t, exitDone, "too faint")
	}
	checkRefusals(t, exitFailed, map[string]string{
		"psd tiny.wav -o no.npy": "float32", "psd huge.wav -o no.npy": "float32", "huge.wav --scale power -o no.npy": "float32",
	})
}
