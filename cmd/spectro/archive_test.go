package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
)

func saveTones(t *testing.T, paths ...string) {
	t.Helper()
	for i, path := range paths {
		saveWAV(t, path, 8000+1000*(i%3), tone(5000, 8000, 100*float64(1+i), 0.5))
	}
}

func tabulateAll(t *testing.T, line string) outcome {
	t.Helper()
	return spectro(t, strings.Fields("psd --format npy "+line)...)
}

func TestArchiveKeepsTheTreeAndGoesOnAfterABadFile(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "in/a.wav", "in/x/a.WAV", "in/x/y/b.c.wav", "in/x/._a.wav", "in/.trash/d.wav", "in/$RECYCLE.BIN/e.wav", "in/System Volume Information/f.wav")
	for _, name := range []string{"in/bad.wav", "in/notes.txt", "in/song.mp3"} {
		must(t, os.WriteFile(name, []byte("text"), 0o666))
	}
	tabulateAll(t, "in --out-dir out --jobs 3").says(t, exitFailed, "bad.wav: invalid file", "2 of 5 files failed", "song.mp3: invalid file")
	holdsOnly(t, "out", "a.npy", "x/a.npy", "x/y/b.c.npy")
	if alone := tabulateAll(t, "in/x/a.WAV -o -").succeeds(t); alone != contents(t, "out/x/a.npy") {
		t.Error("a file's result differs in an archive")
	}
}

func TestNameClashesStopAllWork(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "x/a.wav", "x/b.wav", "y/b.wav", "y/b.flac")
	for _, line := range []string{"x/a.wav x/b.wav y/b.wav", "y"} {
		tabulateAll(t, line+" --out-dir out").says(t, exitUsage, "would both be written to")
	}
	holdsOnly(t, ".", "x/a.wav", "x/b.wav", "y/b.flac", "y/b.wav")
	tabulateAll(t, "x/a.wav ./x/a.wav --out-dir out").succeeds(t)
}

func TestSkipExisting(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "in/a.wav", "in/b.wav", "in/c.wav")
	must(t, os.WriteFile("a.npy", []byte("old"), 0o666))
	must(t, os.WriteFile("b.npy", nil, 0o666))
	tabulateAll(t, "in --skip-existing -v").says(t, exitDone, "1 already done, 2 to do")
	if contents(t, "a.npy") != "old" || contents(t, "b.npy") == "" || contents(t, "c.npy") == "" {
		t.Error("want a.npy kept, and the others made")
	}
	tabulateAll(t, "in --skip-existing").succeeds(t)
}

func TestResultsAreNotTakenForInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "a.wav")
	for range 2 {
		spectro(t, "resample", ".", "--rate", "4k", "--out-dir", "low").succeeds(t)
	}
	holdsOnly(t, ".", "a.wav", "low/a.wav")
}

func TestShards(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "in/a.wav", "in/b.wav", "in/c.wav", "in/x/a.wav", "in/x/b.wav", "in/x/c.wav")
	// The first 16 digits of sha256sum for each path, modulo 3. Runs of different versions must agree.
	for k, want := range [][]string{{"a.npy", "x/a.npy", "x/c.npy"}, {"b.npy"}, {"c.npy", "x/b.npy"}} {
		out := fmt.Sprint("out", k)
		must(t, os.Mkdir(out, 0o777))
		tabulateAll(t, fmt.Sprintf("./in/ --shard %d/3 --out-dir %s", k+1, out)).succeeds(t)
		holdsOnly(t, out, want...)
	}
}

func TestVerboseSaysWhatRanAndWhy(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "a.wav")
	tabulateAll(t, "a.wav -v").says(t, exitDone, "running on the CPU", "an estimated", "wrote a.npy")
	tabulateAll(t, "a.wav -v --device CPU").says(t, exitDone, "running on the CPU", "--device cpu")
}

func TestLinkedFoldersAreSearchedOnce(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	t.Chdir(t.TempDir())
	saveTones(t, "in/x/a.wav", "in/y/a.wav", "far/a.wav")
	for link, to := range map[string]string{"in/x/see": "../y", "in/y/see": "../x", "in/a": "y", "in/far": "../far", "far/back": "../in"} {
		must(t, os.Symlink(to, link))
	}
	tabulateAll(t, "in --out-dir out").succeeds(t)
	holdsOnly(t, "out", "far/a.npy", "x/a.npy", "y/a.npy")
}

func TestARecordingInANamedFolderIsNeverReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	saveTones(t, "rec/a.wav", "rec/b.wav", "rec/day2/a.wav", "rec/day2/c.wav", "rec/.kept/a.wav", "other/a.wav")
	before := contents(t, "rec/day2/a.wav") + contents(t, "rec/.kept/a.wav")
	for _, out := range []string{"rec/day2", "rec/new/../day2 --force"} {
		runLine(t, "resample rec --rate 4k --out-dir "+out).says(t, exitFailed, "never overwritten", "c.wav, are left out", "1 of 2 files failed")
	}
	runLine(t, "resample rec --rate 4k --force --out-dir rec/.kept").says(t, exitFailed, "never overwritten")
	if contents(t, "rec/day2/a.wav")+contents(t, "rec/.kept/a.wav") != before {
		t.Error("a recording changed")
	}
	must(t, os.MkdirAll("logs/day2", 0o777))
	for _, name := range []string{"logs/a.csv", "logs/day2/a.csv"} {
		must(t, os.WriteFile(name, []byte("time,x\n0,1\n1,2\n2,3\n"), 0o666))
	}
	runLine(t, "cut logs --format csv --force --out-dir logs/day2").says(t, exitFailed, "never overwritten")
	const elsewhere = "resample rec/a.wav --rate 4k --out-dir other"
	runLine(t, elsewhere).says(t, exitFailed, "--force")
	runLine(t, elsewhere+" --force").succeeds(t)
	runLine(t, elsewhere).succeeds(t)
}
