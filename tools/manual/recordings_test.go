package manual

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral/wavio"
)

// A word of a command line that is a file or a folder, unless it follows a flag that names a result.
var operand = regexp.MustCompile(`(-o |--out-dir |--clips |> ?)?\b([\w/]+(?:\.(?:wav|flac|mp3|csv|raw|cu8|sigmf-meta)|/)|card)(?:\s|$)`)

// provide makes the inputs of a command line that are not there yet.
func provide(t *testing.T, dir, line string) {
	line, _, _ = strings.Cut(line, "#")
	for _, match := range operand.FindAllStringSubmatch(line, -1) {
		path := filepath.Join(dir, match[2])
		if _, err := os.Stat(path); err == nil || match[1] != "" {
			continue
		}
		if filepath.Ext(path) != "" {
			record(t, path)
			continue
		}
		for _, name := range []string{"WOOD_20240601_053000.wav", "WOOD_20240601_060000.wav", "WOOD_20240601_063000.wav"} {
			record(t, filepath.Join(path, name))
		}
	}
}

// record makes a file that suits its name.
func record(t *testing.T, path string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	name, extension, _ := strings.Cut(filepath.Base(path), ".")
	noise := rand.New(rand.NewPCG(1, 2))
	audio := &wavio.Audio{Rate: 48000}
	seconds, channels := 15, 1
	sample := func(at float64) float64 { // a call each second
		return 0.01*noise.NormFloat64() + 0.2*math.Sin(2*math.Pi*4000*at)*max(0, math.Sin(2*math.Pi*at)-0.8)
	}
	switch {
	case name == "sweep":
		must(t, exec.Command("spectro", "sweep", "-o", path).Run())
		return
	case name == "recorded":
		dir := t.TempDir()
		sweep, hall := filepath.Join(dir, "sweep.wav"), filepath.Join(dir, "hall.wav")
		record(t, sweep)
		record(t, hall)
		must(t, exec.Command("spectro", "convolve", sweep, hall, "--normalize", "-o", path).Run())
		return
	case slices.Contains([]string{"room", "hall", "speaker", "left", "right", "filter"}, name) || strings.Contains(path, "positions"):
		seconds, sample = 2, func(at float64) float64 { return noise.NormFloat64() * (0.2*math.Exp(-12*at) + 1e-5) }
	case name == "night": // the examples cut it at 1:30:00
		audio.Rate, seconds, sample = 24000, 5430, func(float64) float64 { return 0.01 }
	case name == "owl" || strings.HasPrefix(name, "WOOD"):
		seconds = 120
	case name == "array" || name == "radio" || name == "both":
		audio.Rate, channels = 96000, map[string]int{"array": 4, "radio": 2, "both": 2}[name]
	}
	audio.Channels = make([][]float32, channels)
	for c := range audio.Channels {
		audio.Channels[c] = make([]float32, min(seconds, 120)*audio.Rate)
		for i := range audio.Channels[c] {
			audio.Channels[c][i] = float32(sample(float64(i) / float64(audio.Rate)))
		}
	}
	switch extension {
	case "wav", "flac", "mp3": // a format is known by its content
		encoding := map[bool]wavio.Encoding{true: wavio.FLAC, false: wavio.PCM16}[extension == "flac"]
		file, err := os.Create(path)
		must(t, err)
		defer file.Close()
		w, err := wavio.NewWriter(file, wavio.WriterConfig{Rate: audio.Rate, Channels: channels, Encoding: encoding, NoDither: true})
		must(t, err)
		for done := 0; done < seconds; done += 120 {
			must(t, w.Write(audio.Channels))
		}
		must(t, w.Close())
	case "csv":
		var table strings.Builder
		table.WriteString("time,z\n")
		for i, v := range audio.Channels[0][:256000] {
			fmt.Fprintf(&table, "%.8f,%g\n", float64(i)/25600, 1+v)
		}
		must(t, os.WriteFile(path, []byte(table.String()), 0o644))
	case "sigmf-meta":
		const meta = `{"global": {"core:datatype": "cu8", "core:sample_rate": 2400000}, "captures": [{"core:sample_start": 0, "core:frequency": 433920000}]}`
		must(t, os.WriteFile(path, []byte(meta), 0o644))
		path = strings.Replace(path, "-meta", "-data", 1)
		fallthrough
	default:
		samples := make([]byte, 12*40000)
		for i := range samples {
			samples[i] = byte(noise.Uint32())
		}
		must(t, os.WriteFile(path, samples, 0o644))
	}
}
