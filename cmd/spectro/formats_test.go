package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral/npy"
	"github.com/spectro/spectro/spectral/wavio"
)

// saveCarrier writes one second of I/Q at 64 kHz, as cf32, with a carrier 12,250 Hz below its centre.
func saveCarrier(t *testing.T, path string) {
	t.Helper()
	var b []byte
	for i := range 64000 {
		sin, cos := math.Sincos(-2 * math.Pi * 12250 * float64(i) / 64000)
		b = binary.LittleEndian.AppendUint64(b, uint64(math.Float32bits(float32(cos)))|uint64(math.Float32bits(float32(sin)))<<32)
	}
	must(t, os.WriteFile(path, b, 0o666))
}

// strongest returns the frequency of the highest bin in the table of a spectrum.
func strongest(t *testing.T, table string) (hz float64) {
	t.Helper()
	most := 0.0
	for _, line := range strings.Split(strings.TrimSpace(table), "\n")[1:] {
		var f, power float64
		_, err := fmt.Sscanf(line, "%g,%g", &f, &power)
		if must(t, err); power > most {
			hz, most = f, power
		}
	}
	return hz
}

func TestTrueFrequencies(t *testing.T) {
	t.Chdir(t.TempDir())
	saveCarrier(t, "a.cf32")
	const tuned = " a.cf32 --input-rate 64k --center 2.4G"
	runLine(t, "psd a.cf32").says(t, exitFailed, "--input-rate")
	runLine(t, "psd --fmin 2.3G"+tuned).says(t, exitFailed, "covers 2399968000 to 2400032000 Hz")
	for _, band := range []string{"", "--fmin -13k --fmax -12k", "--fmin 2399.98M --fmax 2399.99M"} {
		if hz := strongest(t, runLine(t, "psd -o - --format csv "+band+tuned).succeeds(t)); hz != 2.4e9-12250 {
			t.Errorf("%s: got %v Hz", band, hz)
		}
	}
	if head := runLine(t, "spectrogram -o - --format csv --nfft 4 --duration 1ms"+tuned).succeeds(t); !strings.HasPrefix(head, "time,2399968000,2399984000,2400000000,2400016000\n") {
		t.Errorf("got %.80q", head)
	}
	if svg := runLine(t, "spectrogram -o - --format svg"+tuned).succeeds(t); !strings.Contains(svg, "2399.98") {
		t.Error("the picture's axis lacks true frequencies")
	}
	runLine(t, "psd -o p.npy"+tuned).succeeds(t)
	if a, err := npy.ReadFile("p.npy"); err != nil || a.Data[0] != 2399968000 || !strings.Contains(contents(t, "p.npy"), "<f8") {
		t.Errorf("want a table of float64; got the error %v", err)
	}
}

func TestShiftExtractsAChannel(t *testing.T) {
	t.Chdir(t.TempDir())
	saveCarrier(t, "a.cf32")
	for _, shift := range []string{"-12250", "99987750"} {
		got := audioResult(t, "resample a.cf32 --input-rate 64k --center 100M --rate 8k --start 0.1001 --end 0.6001 --shift "+shift)
		if center := got.Metadata.Center(); center != 99987750 || len(got.Channels[0]) != 4000 {
			t.Errorf("got a centre of %v Hz and %d frames", center, len(got.Channels[0]))
		}
		// The phase counts from the recording's start, where it is 0.
		for i := 100; i < 3900; i++ {
			if re, im := got.Channels[0][i], got.Channels[1][i]; math.Hypot(float64(re-1), float64(im)) > 1e-4 {
				t.Fatalf("frame %d is %v%+vi, want 1", i, re, im)
			}
		}
	}
	runLine(t, "resample a.cf32 --input-rate 64k --shift 40k -o b.wav").says(t, exitFailed, "only 32000 Hz")
	runLine(t, "resample a.cf32 --input-rate 64k --shift 1k --iq=false -o b.wav").says(t, exitUsage, "--iq")
}

func TestASensorsTable(t *testing.T) {
	t.Chdir(t.TempDir())
	table := "time (s);Temperature\n"
	for i, x := range tone(2000, 16, 1, 1) {
		table += strings.ReplaceAll(fmt.Sprintf("%d;%f\n", 8*i, x), ".", ",")
	}
	must(t, os.WriteFile("a.csv", []byte(table), 0o666))
	runLine(t, "resample a.csv --rate 0.05 -o b.flac --normalize").succeeds(t)
	for name, nfft := range map[string]int{"a.csv": 160, "b.flac": 64} {
		if hz := strongest(t, runLine(t, fmt.Sprint("psd -o - --format csv --nfft ", nfft, " ", name)).succeeds(t)); math.Abs(hz-1.0/128) > 1e-12 {
			t.Errorf("%s: got %v Hz, want 1/128", name, hz)
		}
	}
	if text := runLine(t, "info a.csv").succeeds(t); !strings.Contains(text, "0.125 Hz") || !strings.Contains(text, "(Temperature)") {
		t.Errorf("got %q", text)
	}
}

func TestRecordersConventionsAreNoted(t *testing.T) {
	t.Chdir(t.TempDir())
	m := &wavio.Metadata{Tags: []wavio.Tag{{Key: "guano.TE", Value: "10"}}}
	_, err := wavio.WriteFile("a.wav", &wavio.Audio{Rate: 38400, Channels: [][]float32{tone(9000, 38400, 4500, 0.5)}, Metadata: m}, wavio.PCM16)
	must(t, err)
	got := runLine(t, "psd a.wav -o - --format csv")
	got.says(t, exitDone, "note: a.wav: it is time-expanded")
	if hz, stored := strongest(t, got.stdout), strongest(t, runLine(t, "psd a.wav -o - --format csv --as-stored").succeeds(t)); hz != 45000 || stored != 4500 {
		t.Errorf("got %v Hz, and %v as stored", hz, stored)
	}
}

func TestLengthsAsTimes(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 16000, tone(4000, 16000, 440, 0.5))
	for _, command := range []string{"spectrogram", "psd", "mel --mels 20"} {
		line := command + " a.wav -o - --format npy --nfft 512 "
		if runLine(t, line+"--hop 10ms --win-length 25ms").succeeds(t) != runLine(t, line+"--hop 160 --win-length 400").succeeds(t) {
			t.Errorf("%s: times and samples differ", command)
		}
		runLine(t, line+"--win-length 1s").says(t, exitFailed, "16000 samples")
	}
	runLine(t, "a.wav --hop 0.01").says(t, exitUsage, "with its unit")
	runLine(t, "a.wav --end 1 --duration 1").says(t, exitUsage, "not both")
	runLine(t, "a.wav --start 2 --end 1").says(t, exitUsage, "not after")
}

func TestAMixThatCancelsIsReported(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 8000, tone(800, 8000, 440, 0.5), tone(800, 8000, 440, -0.5))
	runLine(t, "info a.wav --channel mix").says(t, exitDone, "channels cancel")
}

func TestWhatAFolderGives(t *testing.T) {
	mp3 := contents(t, "../../testdata/formats/mpeg2.mp3")
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "")
	saveWAV(t, "in/a.wav", 8000, tone(800, 8000, 440, 0.5))
	must(t, os.Mkdir("tables", 0o777))
	const table = "t,x\n0,1\n1,0\n2,1\n"
	for name, text := range map[string]string{"in/a.mp3": mp3, "in/b.MP3": mp3, "in/c.m4a": "", "in/d.raw": "abcd", "in/sites.csv": table, "tables/e.csv": table} {
		must(t, os.WriteFile(name, []byte(text), 0o666))
	}
	runLine(t, "psd in tables --format npy --out-dir out").says(t, exitDone, "a.mp3", "needs ffmpeg", "c.m4a", "--input-format", "d.raw")
	holdsOnly(t, "out", "a.npy", "b.npy", "e.npy")
}
