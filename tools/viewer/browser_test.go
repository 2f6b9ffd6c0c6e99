package viewer

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/spectro/spectro/spectral/wavio"
	"github.com/spectro/spectro/tools/internal/product"
)

var shots = flag.String("shots", "", "folder for a screenshot from each test")

func TestMain(m *testing.M) { product.Main(m) }

var must = product.Must

const rate = 48000

func sine(hz, dbfs, t float64) float64 { return math.Pow(10, dbfs/20) * math.Sin(2*math.Pi*hz*t) }

// night is two minutes of stereo over faint noise: on the left 1.5 kHz at −20 dBFS
// and, at 90 s, 10 ms of 6 kHz at −6 dBFS; on the right 3 kHz at −40 dBFS.
func night(t testing.TB, path string) string {
	noise := rand.New(rand.NewPCG(1, 2))
	left, right := make([]float32, 120*rate), make([]float32, 120*rate)
	for i := range left {
		at, hiss := float64(i)/rate, 1e-3*(noise.Float64()-0.5)
		left[i], right[i] = float32(sine(1500, -20, at)+hiss), float32(sine(3000, -40, at)+hiss)
		if at >= 90 && at < 90.01 {
			left[i] += float32(sine(6000, -6, at))
		}
	}
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	_, err := wavio.WriteFile(path, &wavio.Audio{Rate: rate, Channels: [][]float32{left, right}}, wavio.PCM16)
	must(t, err)
	return path
}

// A tab is a browser, and the server of its page.
type tab struct {
	testing.TB
	ctx       context.Context
	url       string
	server    *exec.Cmd
	downloads string
}

// serve starts spectro view and a browser, which shows nothing yet.
func serve(t testing.TB, args ...string) *tab {
	b := &tab{TB: t, server: exec.Command("spectro", append([]string{"view", "--no-open"}, args...)...), downloads: t.TempDir()}
	b.server.Stderr = os.Stderr
	stdout, err := b.server.StdoutPipe()
	must(t, err)
	must(t, b.server.Start())
	t.Cleanup(b.stopServer)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	b.url = strings.TrimSpace(line)

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.DisableGPU, chromedp.Flag("mute-audio", true))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	messages := chromedp.Console(b.ctx)
	go func() {
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security") {
				t.Errorf("the page says: %v", m)
			}
		}
	}()
	b.do(chromedp.EmulateViewport(1400, 800))
	_, err = chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads})
	must(t, err)
	t.Cleanup(b.screenshot)
	return b
}

// view is serve, and then the first picture.
func view(t testing.TB, args ...string) *tab {
	b := serve(t, args...)
	b.do(chromedp.Navigate(b.url))
	b.sharp()
	return b
}

func (b *tab) stopServer() {
	_ = b.server.Process.Kill() // it may have been stopped before
	_ = b.server.Wait()
}

func (b *tab) screenshot() {
	if *shots != "" {
		png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		must(b, err)
		must(b, os.WriteFile(filepath.Join(*shots, strings.ReplaceAll(b.Name(), "/", "_")+".png"), png, 0o644))
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, steps...))
}

// eval returns the value of an expression, in which $ finds an element and view is the page's.
func eval[T any](b *tab, expression string) T {
	b.Helper()
	script := `(async () => { const $ = (s) => document.querySelector(s); const {view} = await import("./view.js"); return ` + expression + `; })()`
	v, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(b, err)
	return v
}

func (b *tab) text(selector string) string {
	b.Helper()
	return eval[string](b, fmt.Sprintf("$(%q).textContent", selector))
}

// until waits for a condition, which it tries after each frame.
func (b *tab) until(condition string) {
	b.Helper()
	if !eval[bool](b, `(async () => { for (const end = Date.now() + 120000; Date.now() < end; ) { await new Promise(requestAnimationFrame); if (`+condition+`) return true; } return false; })()`) {
		b.Fatalf("never true: %s; the page's error is %q", condition, b.text("#error-text"))
	}
}

// sharp waits until all that is in view has been computed and drawn.
func (b *tab) sharp() {
	b.Helper()
	b.until(`!$("#viewer").hidden && $("#plot").ariaBusy === "false"`)
}

// settled waits until the address holds the view.
func (b *tab) settled() { b.until(`location.hash === (await import("./view.js")).address(view)`) }

func (b *tab) keys(keys string) { b.do(chromedp.KeyEvent(keys)) }

// shortcut presses a key that moves the focus to a field. KeyEvent would also type it there.
func (b *tab) shortcut(key string) {
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key, Text: key})
	must(b, err)
}

func (b *tab) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }

// set changes a field or a menu.
func (b *tab) set(selector, value string) {
	eval[bool](b, fmt.Sprintf(`($(%q).value = %q, $(%[1]q).dispatchEvent(new Event("change", {bubbles: true})))`, selector, value))
}

type point struct{ X, Y float64 }

// at returns where a time and a frequency are in the window.
func (b *tab) at(seconds, hz float64) point {
	return eval[point](b, fmt.Sprintf(`import("./plot.js").then((p) => {
		const [r, {panel}] = [p.canvas.getBoundingClientRect(), p.layout()];
		return {X: r.x + panel.x + p.timeShare(%g) * panel.width, Y: r.y + panel.y + (1 - p.bandShare(%g)) * panel.height};
	})`, seconds, hz))
}

func (b *tab) mouse(event input.DispatchMouseEventParams, p point) {
	event.X, event.Y = p.X, p.Y
	_, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, event)
	must(b, err)
}

// Modifier keys.
const (
	alt   = 1
	shift = 8
)

func (b *tab) wheel(p point, turn float64, modifiers int64) {
	before := eval[string](b, "JSON.stringify(view)")
	// The protocol wants both deltas, and a zero is not sent.
	b.mouse(input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseWheel, DeltaX: 1e-9, DeltaY: turn, Modifiers: modifiers}, p)
	b.until(fmt.Sprintf("JSON.stringify(view) !== %q", before))
}

func (b *tab) drag(from, to point, modifiers int64) {
	event := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMousePressed, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1, Modifiers: modifiers}
	b.mouse(event, from)
	event.Type = input.DispatchMouseEventTypeMouseMoved
	b.mouse(event, to)
	event.Type, event.Buttons = input.DispatchMouseEventTypeMouseReleased, 0
	b.mouse(event, to)
}

// readout returns what the page says of a point.
func (b *tab) readout(p point) string {
	b.sharp()
	b.mouse(input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved}, p)
	return b.text("#readout")
}

// level returns the greatest level that the pointer reads within a pixel of a point.
func (b *tab) level(seconds, hz float64) float64 {
	b.Helper()
	b.sharp()
	p, most := b.at(seconds, hz), math.Inf(-1)
	for i := range 9 {
		parts := strings.Split(b.readout(point{p.X + float64(i%3-1), p.Y + float64(i/3-1)}), "·")
		var level float64
		_, err := fmt.Sscanf(strings.ReplaceAll(parts[len(parts)-1], "−", "-"), "%f dBFS", &level)
		must(b, err)
		most = max(most, level)
	}
	return most
}

func (b *tab) near(what string, got, want, tolerance float64) {
	b.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		b.Errorf("%s is %g, want %g within %g", what, got, want, tolerance)
	}
}

// download clicks a button, and returns the name and content of the file that it saves.
func (b *tab) download(selector string) (string, []byte) {
	b.Helper()
	b.click(selector)
	for ; eval[bool](b, `$("#error").hidden`); time.Sleep(20 * time.Millisecond) {
		entries, err := os.ReadDir(b.downloads)
		must(b, err)
		if len(entries) == 1 && !strings.HasSuffix(entries[0].Name(), ".crdownload") && entries[0].Name()[0] != '.' {
			path := filepath.Join(b.downloads, entries[0].Name())
			data, err := os.ReadFile(path)
			must(b, err)
			must(b, os.Remove(path))
			return entries[0].Name(), data
		}
	}
	b.Fatal(b.text("#error-text"))
	return "", nil
}

// load gives the page a table.
func (b *tab) load(name string, content []byte) {
	path := filepath.Join(b.TempDir(), name)
	must(b, os.WriteFile(path, content, 0o644))
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#table-file"), []string{path}, chromedp.NodeReady))
}
