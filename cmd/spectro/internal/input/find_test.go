package input

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWildcardsAsOnWindows(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"A.WAV", "b[1].wav", "c.txt", "day1/d.wav", "day2/e.wav", "$RECYCLE.BIN/f.wav"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, want := range map[string]string{
		"*.wav": "A.WAV b[1].wav", "b[1]*": "b[1].wav", "*/?.wav": "day1/d.wav day2/e.wav", "day*/d.wav": "day1/d.wav", "*.mp3": "*.mp3", "-": "-",
	} {
		if got := filepath.ToSlash(strings.Join(expandWildcards([]string{pattern}), " ")); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}
