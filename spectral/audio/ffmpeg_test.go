package audio

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral/wavio"
)

// converted returns the source as FFmpeg writes it to a file with the given extension.
func converted(t *testing.T, extension string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil || testing.Short() {
		t.Skip("runs ffmpeg")
	}
	name := filepath.Join(t.TempDir(), "a."+extension)
	args = append(append([]string{"-v", "error", "-i", formats + "source.wav", "-metadata", "title=T"}, args...), name)
	check(t, exec.Command("ffmpeg", args...).Run())
	return must(os.ReadFile(name))
}

func TestFFmpeg(t *testing.T) {
	cfg, mp4, au := Config{FFmpeg: "ffmpeg"}, converted(t, "m4a", "-c:a", "alac"), converted(t, "au")
	bothWays(t, "MP4", mp4, cfg, func(t *testing.T, r *Reader) { holds(t, r, sourceSamples, 0) })
	holds(t, must(NewReader(newPipe(au), cfg)), sourceSamples, 0)

	dir := t.TempDir()
	t.Chdir(dir)
	// The name is neither an option nor a protocol.
	r := must(Open(filepath.Base(save(t, dir, "-y;$(x) #1.m4a", mp4)), cfg))
	holds(t, r, sourceSamples, 0)
	if !r.Info().Seekable || r.Metadata().Get("title") != "T" {
		t.Errorf("got %+v and the tags %v", r.Info(), r.Metadata().Tags)
	}
	check(t, r.Close())

	_, err := Open(save(t, dir, "cut.m4a", mp4[:100]), cfg)
	wantError(t, err, ErrInvalid, "FFmpeg finds no audio")
	// By its extension alone, FFmpeg would take this for samples at 44.1 kHz.
	_, err = Open(save(t, dir, "unknown.sw", make([]byte, 4000)), cfg)
	wantError(t, err, ErrUnknown, "starts with")
}

// A stand-in for FFmpeg records its arguments.
func TestFFmpegIsAllowedLocalFilesOnly(t *testing.T) {
	if runtime.GOOS == "windows" || testing.Short() {
		t.Skip("runs a shell script")
	}
	dir := t.TempDir()
	program := save(t, dir, "ffmpeg", []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$0.args\"\n"))
	check(t, os.Chmod(program, 0o700))
	name := save(t, dir, "concat:a b.au", []byte(".snd\x00\x00"))
	_, err := Open(name, Config{FFmpeg: program})
	wantError(t, err, ErrInvalid, "Sun AU")
	if args := string(must(os.ReadFile(program + ".args"))); !strings.Contains(args, "-protocol_whitelist\nfile\n-i\nfile:"+name+"\n") {
		t.Errorf("got the arguments %q", args)
	}
}

func TestFFmpegsComplaintIsAWarning(t *testing.T) {
	file := converted(t, "mka", "-c:a", "flac", "-frame_size", "192")
	r := must(NewReader(newPipe(file[:len(file)-500]), Config{FFmpeg: "ffmpeg"}))
	if n, w := len(rest(t, r)[0]), r.Warnings(); n < 600 || len(w) != 1 || w[0].Kind != wavio.Truncated {
		t.Errorf("got %d frames and the warnings %q", n, w)
	}
	check(t, r.Close())
}
