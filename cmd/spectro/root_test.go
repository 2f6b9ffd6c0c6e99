package main

import (
	"os"
	"strings"
	"testing"
)

func TestExitStatuses(t *testing.T) {
	t.Chdir(t.TempDir())
	saveWAV(t, "a.wav", 8000, tone(800, 8000, 440, 0.5))
	must(t, os.WriteFile("song.wav", []byte("\xff\xfb\x90\x00"), 0o666))
	for _, c := range []struct {
		line   string
		status int
		phrase string
	}{
		{"", exitUsage, "name a recording"},
		{"inof a.wav", exitUsage, `did you mean "info"`},
		{"a.wav --bogus", exitUsage, "--bogus"},
		{"a.wav --start soon", exitUsage, "1:30"},
		{"a.wav --channel 0", exitUsage, "counted from 1"},
		{"a.wav --device tpu", exitUsage, "auto, gpu or cpu"},
		{"a.wav --shard 3/2", exitUsage, "K/N"},
		{"a.wav a.png", exitUsage, "-o a.png"},
		{"a.wav --out-dir=", exitUsage, "empty"},
		{"a.wav -o a.jpg", exitUsage, ".png"},
		{"a.wav -o a.png --format svg", exitUsage, "contradicts"},
		{"a.wav -o .", exitUsage, "--out-dir"},
		{"a.wav song.wav -o a.png", exitUsage, "--out-dir"},
		{"resample a.wav --rate 8k", exitUsage, "-o"},
		{"transfer a.wav", exitUsage, "MEASURED is missing"},
		{"transfer - - -o t.csv", exitFailed, "stdin"},
		{"transfer a.wav a.wav -o .", exitUsage, "name a file\n"},
		{"a.wav --out-dir -", exitUsage, "-o -"},
		{"a.wav --window bogus", exitUsage, "flag: unknown window"},
		{"devices all", exitUsage, `"all"; want`},
		{"help nosuch", exitUsage, `no help on "nosuch"`},
		{"help mle", exitUsage, `did you mean "mel"`},
		{"completion bsh", exitUsage, "name a shell"},
		{"transfer a.wav a.wav --delay 5", exitFailed, "--delay is at 5 s"},
		{"a.wav --width 10", exitFailed, "see --width"},
		{"missing.wav", exitFailed, "missing.wav"},
		{"a.wav -o missing/a.png", exitFailed, "missing/a.png"},
		{"a.wav --channel 2", exitFailed, "it has 1"},
		{"a.wav --start 5", exitFailed, "ends at 0.1 s"},
		{"mel song.wav", exitFailed, "song.wav: it holds no audio"},
	} {
		t.Run(c.line, func(t *testing.T) { spectro(t, strings.Fields(c.line)...).says(t, c.status, c.phrase) })
	}
	holdsOnly(t, ".", "a.wav", "song.wav")
}

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	for _, cmd := range newRootCommand(newApp(nil, nil, nil)).Commands() {
		help := spectro(t, cmd.Name(), "--help").succeeds(t)
		for _, phrase := range []string{"Examples:\n  spectro ", "--verbose", "--help"} {
			if !strings.Contains(help, phrase) {
				t.Errorf("the help of %s lacks %q", cmd.Name(), phrase)
			}
		}
	}
}

func TestVersionAndCompletions(t *testing.T) {
	for line, phrase := range map[string]string{
		"help mel":                  "--mfcc",
		"help":                      "Features for models:",
		"--version":                 "spectro version",
		"completion bash":           "__start_spectro",
		"__complete mel --device g": "gpu",
		"__complete --theme d":      "dark",
	} {
		if got := spectro(t, strings.Fields(line)...); got.status != exitDone || !strings.Contains(got.stdout, phrase) {
			t.Errorf("%s: got %+v, want %q", line, got, phrase)
		}
	}
}
