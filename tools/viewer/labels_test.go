package viewer

import (
	"encoding/binary"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestBoxesFromDetect(t *testing.T) {
	dir := t.TempDir()
	night(t, filepath.Join(dir, "a", "SITE_20240601_053000.wav"))
	night(t, filepath.Join(dir, "b", "SITE_20240601_060000.wav"))
	for _, format := range []string{"txt", "csv"} {
		t.Run(format, func(t *testing.T) {
			table, err := exec.Command("spectro", "detect", dir, "--fmin", "4k", "--min-duration", "2ms", "--channel", "1", "--format", format, "-o", "-").Output()
			must(t, err)
			b := serve(t, dir)
			b.do(chromedp.Navigate(b.url + "#file=0"))
			b.sharp()
			b.load("calls."+format, table)
			b.until(`$("#box-count").textContent === "1, 1 in other files"`)
			b.keys("nn")
			b.until("view.file === 1")
			b.sharp()
			b.near("the second file's box", eval[float64](b, "view.selection.start"), 90, 0.03)
			b.shortcut("l")
			b.keys("=owl(), \"2\"\r0")
			b.drag(b.at(10, 2000), b.at(20, 1000), shift)
			b.shortcut("b")
			b.keys("<b>hum\r")
			b.settled()

			b.do(chromedp.Reload())
			b.until(`$("#boxes").textContent.includes("<b>hum") && !$("#unsaved").hidden`)
			b.sharp()
			name, saved := b.download("#download")
			lines := strings.Split(strings.TrimSpace(string(saved)), "\n")
			if name != "calls."+format || len(lines) != 4 || !strings.Contains(lines[2], "'=owl(), ") || !strings.Contains(lines[3], "SITE_20240601_060000.wav") {
				t.Fatalf("%s holds\n%s", name, saved)
			}
			for i, line := range strings.Split(strings.TrimSpace(string(table)), "\n") {
				if !strings.HasPrefix(lines[i], line) {
					t.Errorf("%q became %q", line, lines[i])
				}
			}

			b.load(name, saved)
			b.until(`$("#boxes").textContent.includes(' =owl(), "2"') && $("#unsaved").hidden`)
			b.drag(b.at(15, 1500), b.at(15, 1500), 0)
			b.near("the box that was added", eval[float64](b, "view.selection.end"), 20, 0.2)
			b.keys(kb.Delete)
			b.until(`!$("#boxes").textContent.includes("hum")`)
			b.keys("u")
			b.until(`$("#boxes").textContent.includes("hum")`)
		})
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	b := view(t, night(t, filepath.Join(t.TempDir(), "night.wav")))
	const raven = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tSpecies\r\n" +
		"1\tWaveform 1\t1\t2.5\t3\t100\t900\tHäher\r\n1\tSpectrogram 1\t1\t2.5\t3\t100\t900\tHäher\r\n"
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+raven)))
	must(t, err)
	for name, content := range map[string]string{
		"raven.txt":      raven,
		"utf16.txt":      string(wide),
		"latin.txt":      strings.ReplaceAll(raven, "ä", "\xe4"),
		"semicolons.csv": "\ufeffSurvey 2024;;;;\n\nstart;end;low;high;label\n2,5;3;100;900;\"Häher\"\n;;;;\n",
		"joined.csv":     "Start , End,low,high,label\n2.5,3,100,900,Häher\nStart , End,low,high,label",
	} {
		b.load("empty.csv", []byte("start,end\n"))
		b.until(`$("#boxes").children.length === 0`)
		b.load(name, []byte(content))
		b.until(`$("#boxes").children.length > 0 || !$("#error").hidden`)
		got := eval[string](b, `(await import("./labels.js")).boxesInFile().map((b) => [b.start, b.end, b.low, b.high, b.label]).join()`)
		if got != "2.5,3,100,900,Häher" {
			t.Errorf("%s gives %q: %s", name, got, b.text("#error-text"))
		}
	}
	for content, want := range map[string]string{
		"start,end\n1,2\n3,soon\n": `row 3: "soon"`,
		"start,end\n1,5,2,5\n":     "more cells",
		"\x00\x01\x02":             "not a table",
	} {
		b.load("bad.csv", []byte(content))
		b.until(fmt.Sprintf(`$("#error-text").textContent.includes(%q) && $("#boxes").children.length === 1`, want))
	}
}
