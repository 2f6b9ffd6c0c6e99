package viewer

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestLevelsAtEveryZoom(t *testing.T) {
	b := view(t, night(t, filepath.Join(t.TempDir(), "SITE_20240601_053000.wav")))
	b.near("the tone", b.level(30, 1500), -20, 0.1)
	b.near("the top of the colour bar", eval[float64](b, "view.max"), -5, 0)
	if got := b.readout(b.at(30.04, 1500)); !strings.HasPrefix(got, "0:30.") || !strings.Contains(got, "2024-06-01 05:30:30.") || !strings.Contains(got, " Hz") {
		t.Errorf("the pointer reads %q", got)
	}
	for eval[float64](b, "view.end - view.start") > 0.002 {
		// A window of 1024 samples is twice as long as the burst.
		if level := b.level(90.005, 6000); level < -9 || level > -5.9 {
			t.Errorf("the burst reads %g dBFS in a view of %g s", level, eval[float64](b, "view.end - view.start"))
		}
		b.wheel(b.at(90.005, 6000), -400, 0)
	}
	b.near("the time in view", eval[float64](b, "view.start"), 90.005, 0.002)
	b.keys("0")
	b.set("[name=channel]", "2")
	b.near("the right channel", b.level(30, 3000), -40, 0.2) // the peaks of the noise add 0.08 dB
	b.set("[name=channel]", "0")
	b.set("[name=axis]", "log")
	b.set("[name=nfft]", "32768")
	b.near("the mix", b.level(30, 1500), -26, 0.1)
}

func TestGesturesAndHistory(t *testing.T) {
	b := view(t, night(t, filepath.Join(t.TempDir(), "night.wav")))
	bounds := func(what string, start, end, low, high float64) {
		t.Helper()
		got := eval[[4]float64](b, "[view.start, view.end, view.low, view.high]")
		for i, want := range []float64{start, end, low, high} {
			b.near(what, got[i], want, []float64{0.3, 100}[i/2])
		}
	}
	b.keys("+]")
	bounds("after keys", 30, 90, 6000, 18000)
	b.settled()
	b.drag(b.at(60, 9000), b.at(40, 12000), 0)
	bounds("after a drag", 50, 110, 3000, 15000)
	b.settled()
	b.do(chromedp.Reload())
	b.sharp()
	bounds("after a reload", 50, 110, 3000, 15000)
	eval[bool](b, "(history.back(), true)")
	b.until("view.start === 30")
	bounds("after Back", 30, 90, 6000, 18000)

	b.wheel(b.at(60, 12000), 300*math.Log(0.5), alt)
	bounds("after the wheel", 30, 90, 9000, 15000)
	b.keys(kb.ArrowRight + kb.ArrowDown)
	bounds("after arrows", 42, 102, 7800, 13800)

	touch := func(kind input.DispatchTouchEventType, points ...point) {
		event := input.DispatchTouchEventParams{Type: kind, TouchPoints: []*input.TouchPoint{}}
		for i, p := range points {
			event.TouchPoints = append(event.TouchPoints, &input.TouchPoint{X: p.X, Y: p.Y, ID: new(float64(i))})
		}
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, event)
		must(t, err)
	}
	from, to := []point{b.at(62, 10000), b.at(82, 10000)}, []point{b.at(52, 10000), b.at(92, 10000)}
	touch(input.DispatchTouchEventTypeTouchStart, from...)
	touch(input.DispatchTouchEventTypeTouchMove, to...)
	touch(input.DispatchTouchEventTypeTouchEnd)
	b.until("view.end < 90")
	bounds("after a pinch", 57, 87, 7800, 13800)

	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.url+"#start=1e99&end=x&low=-5&nfft=-1&axis=<b>&channel=9&range=0&selection=3,2"))
	b.sharp()
	bounds("at a senseless address", 0, 120, 0, 24000)
}

func TestSelection(t *testing.T) {
	b := view(t, night(t, filepath.Join(t.TempDir(), "it's $night.wav")))
	b.drag(b.at(85, 8000), b.at(95, 4000), shift)
	b.until(`$("#peak").textContent.includes("Peak") && $("#save-band") && !$("#exports").inert`)
	if got := b.text("#peak"); !strings.Contains(got, "Peak −") || !strings.Contains(got, " at 60") && !strings.Contains(got, " at 59") {
		t.Errorf("the spectrum says %q", got)
	}
	for _, kind := range []string{"picture", "audio", "band"} {
		name, saved := b.download("#save-" + kind)
		shell := exec.Command("sh", "-c", b.text("#command-"+kind))
		shell.Dir = t.TempDir()
		if out, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v: %s", shell.Args, err, out)
		}
		made, err := os.ReadFile(filepath.Join(shell.Dir, name))
		must(t, err)
		if kind != "picture" { // a file has room for a longer header than a pipe's
			_, saved, _ = bytes.Cut(saved, []byte("fmt "))
			_, made, _ = bytes.Cut(made, []byte("fmt "))
		}
		if len(saved) == 0 || !bytes.Equal(saved, made) {
			t.Errorf("%s differs from the result of %v", name, shell.Args)
		}
	}

	b.set("#bounds [name=end]", "85.5")
	b.set("#bounds [name=start]", "85")
	b.keys(" ")
	b.until(`(await import("./player.js")).cursor() > 85.1 && $("#play").textContent === "Pause"`)
	b.until(`$("#play").textContent === "Play"`)
	b.drag(b.at(20, 8000), b.at(20, 8000), 0)
	b.keys(" ")
	b.until(`!view.selection && (await import("./player.js")).cursor() > 20.3`)
	b.keys(" ")
	b.near("the cursor after a pause", eval[float64](b, `(await import("./player.js")).cursor()`), 25, 5)
	b.drag(b.at(85, 8000), b.at(95, 1000), shift)
	b.until(`$("#peak").textContent.includes("Peak")`)
}

func TestIQShowsTrueFrequencies(t *testing.T) {
	samples := make([]float32, 0, 2*250000)
	for i := range 250000 {
		im, re := math.Sincos(2 * math.Pi * -62500 * float64(i) / 250000)
		samples = append(samples, float32(0.1*re), float32(0.1*im))
	}
	data, err := binary.Append(nil, binary.LittleEndian, samples)
	must(t, err)
	path := filepath.Join(t.TempDir(), "band.cf32")
	must(t, os.WriteFile(path, data, 0o644))
	b := view(t, path, "--input-rate", "250k", "--center", "433.92M")
	b.near("the carrier", b.level(0.5, 433.92e6-62500), -20, 0.1)
	if got := b.readout(b.at(0.5, 433.92e6-62500)); !strings.Contains(got, "433.857") {
		t.Errorf("the pointer reads %q", got)
	}
	b.drag(b.at(0.2, 433.85e6), b.at(0.6, 433.87e6), shift)
	b.until(`$("#peak").textContent.includes("at 433.857") && $("#save-band")`)
	for _, kind := range []string{"picture", "audio", "band"} {
		if name, saved := b.download("#save-" + kind); len(saved) < 1000 {
			t.Errorf("%s has %d bytes", name, len(saved))
		}
	}
}

func TestFolderAndErrors(t *testing.T) {
	dir := t.TempDir()
	const markup = `<img src=x onerror=alert(1)> & "owl".wav`
	night(t, filepath.Join(dir, markup))
	must(t, os.WriteFile(filepath.Join(dir, "broken.wav"), []byte("RIFF and nothing more"), 0o644))
	b := serve(t, dir)
	b.do(chromedp.Navigate(b.url))
	b.until(`$("#files").children.length === 2`)
	b.click("#files li:last-child a")
	b.until(`!$("#error").hidden && $("#error-text").textContent.includes("broken.wav")`)
	b.click("#to-list")
	b.until(`!$("#list").hidden && $("#error").hidden`)
	b.keys("OWL\t\r")
	b.sharp()
	if got := b.text("#name"); !strings.HasSuffix(got, markup) || eval[int](b, "document.images.length") != 0 {
		t.Errorf("the name shows as %q", got)
	}
	b.stopServer()
	b.keys("++")
	b.until(`!$("#error").hidden && $("#error-text").textContent.includes("still running")`)
}

func TestNarrowAndDark(t *testing.T) {
	b := view(t, night(t, filepath.Join(t.TempDir(), "SITE_20240601_053000.wav")))
	const paper = `[...$("#plot").getContext("2d").getImageData(1, 1, 1, 1).data].join()`
	b.until(paper + ` === "255,255,255,255"`)
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	must(t, err)
	b.do(chromedp.EmulateViewport(380, 720))
	b.until(paper + ` === "22,24,30,255"`)
	b.set("[name=time]", "clock")
	b.keys("s")
	b.until(`$("#peak").textContent.includes("Peak")`)
	b.near("the tone", b.level(30, 1500), -20, 0.1)
	b.near("the page's width", eval[float64](b, "document.documentElement.scrollWidth"), 380, 0)
}
