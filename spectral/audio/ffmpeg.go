package audio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/sniff"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/wavio"
)

// An ffmpegStream reads the WAV that FFmpeg makes of a recording. Its own seeks are not
// exact, so the first that goes back has all of it decoded to a temporary file.
type ffmpegStream struct {
	wavStream
	program string
	path    string // of the input, or empty if that is a pipe
	run     *ffmpegRun
	cached  bool
}

type ffmpegRun struct {
	cmd  *exec.Cmd
	out  io.Reader
	said firstBytes
	fed  chan error // the result of copying the input to it
}

// firstBytes keeps the start of what is written to it.
type firstBytes struct{ text []byte }

func (f *firstBytes) Write(p []byte) (int, error) {
	f.text = append(f.text, p[:min(len(p), 1024-len(f.text))]...)
	return len(p), nil
}

// openFFmpeg opens s, which has the given name or none, and whose format is called what, or "" if it is not known.
func (r *Reader) openFFmpeg(s *source.Source, name, what string) error {
	rewound := s.Rewind()
	unknown := failure(ErrUnknown, "it starts with %q", s.Peek(12))
	program, err := exec.LookPath(r.cfg.FFmpeg)
	switch {
	case err != nil && what == "":
		return unknown
	case r.cfg.FFmpeg == "":
		return failure(ErrUnsupported, "this is %s; let FFmpeg decode it, with Config.FFmpeg", what)
	case err != nil:
		return failure(ErrUnsupported, "this is %s, which needs FFmpeg; install that and put %s on the PATH", what, r.cfg.FFmpeg)
	case !rewound:
		return failure(ErrUnsupported, "this is %s with a very long header; read it from a file, not a pipe", what)
	}
	s.Unmark()
	f := &ffmpegStream{wavStream: wavStream{owner: r}, program: program}
	// FFmpeg would guess at raw samples from a name's extension, so it sees the name only of a known format.
	if name != "" && s.Seekable() && what != "" {
		f.path = name
	} else if what == sniff.MP4 {
		if f.path, err = r.copyToFile(s); err != nil {
			return err
		}
	}
	r.closers = append(r.closers, func() error { f.stop(); return nil })
	if err := f.start(s, what == ""); err != nil {
		return err
	}
	if f.wav, err = wavio.NewReader(f.run.out); err != nil {
		if complaint, _ := f.finish(); what != "" {
			return invalid("this is %s, but FFmpeg finds no audio that it can decode: %s", what, cmp.Or(complaint, "it says nothing"))
		}
		return unknown
	}
	if f.path != name {
		_ = os.Remove(f.path) // FFmpeg has it open
		f.path = ""
	}
	info := f.wav.Info()
	r.metadata = *f.wav.Metadata()
	container := shortName.FindStringSubmatch(cmp.Or(what, "other"))[1]
	r.info = Info{Container: container, Encoding: "ffmpeg", Rate: float64(info.Rate), Channels: info.Channels, Frames: -1}
	if err := r.start(&source.Source{}, f); err != nil {
		return err
	}
	r.info.Seekable, r.cursor.Seekable = f.path != "", f.path != ""
	return r.ownRate(nil)
}

// shortName finds a format's name in the words that a message has for it.
var shortName = regexp.MustCompile(`^(?:an? )?(.*?)(?:$| file| with| or| \()`)

func (r *Reader) copyToFile(in io.Reader) (string, error) {
	f, err := r.temporary()
	if err != nil {
		return "", err
	}
	if _, err := io.Copy(f, in); err != nil {
		return "", fmt.Errorf("audio: %w", err)
	}
	return f.Name(), nil
}

// start runs FFmpeg on the file, or if there is none on in. If strict, it gives up at the first error.
func (f *ffmpegStream) start(in io.Reader, strict bool) error {
	protocol, input := "pipe", "pipe:0"
	if f.path != "" {
		// With its protocol spelled out, no name is taken for an option or an address.
		path, err := filepath.Abs(f.path)
		if err != nil {
			return fmt.Errorf("audio: %w", err)
		}
		protocol, input = "file", "file:"+path
	}
	args := []string{"-nostdin", "-v", "error", "-protocol_whitelist", protocol, "-i", input}
	if strict {
		args = append(args, "-xerror")
	}
	run := &ffmpegRun{fed: make(chan error, 1)}
	run.cmd = exec.Command(f.program, append(args, "-map", "0:a:0", "-c:a", "pcm_f32le", "-fflags", "+bitexact", "-f", "wav", "pipe:1")...)
	run.cmd.Stderr, run.cmd.WaitDelay = &run.said, time.Second
	out, err := run.cmd.StdoutPipe()
	var feed io.WriteCloser
	if err == nil && f.path == "" {
		feed, err = run.cmd.StdinPipe()
	}
	if err == nil {
		err = run.cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("audio: starting FFmpeg: %w", err)
	}
	if run.out, f.run = out, run; feed != nil {
		// Nothing waits for this, since reading a pipe cannot be interrupted.
		go func() {
			defer feed.Close()
			for b := make([]byte, 64<<10); ; {
				n, err := in.Read(b)
				if _, stopped := feed.Write(b[:n]); err != nil || stopped != nil {
					run.fed <- err
					return
				}
			}
		}()
	}
	return nil
}

func (f *ffmpegStream) stop() {
	if f.run != nil {
		_ = f.run.cmd.Process.Kill() // it may have ended
		_, _ = f.finish()
	}
}

// ffmpegPrefix matches what FFmpeg puts before a message: its part's name and address, or the input.
var ffmpegPrefix = regexp.MustCompile(`^(\[[^\]]* @ [^\]]*\] *)+|^(file:.*|pipe:0): `)

// finish waits for the run, and returns its first complaint and any failure of its input.
func (f *ffmpegStream) finish() (complaint string, err error) {
	run := f.run
	f.run = nil
	exit := run.cmd.Wait()
	complaint, _, _ = strings.Cut(strings.TrimSpace(string(run.said.text)), "\n")
	if complaint = strings.TrimSpace(ffmpegPrefix.ReplaceAllString(complaint, "")); complaint == "" && exit != nil {
		complaint = exit.Error()
	} else if strings.Contains(complaint, "matches no streams") {
		complaint = "it has no audio track"
	}
	select {
	case err = <-run.fed:
		if err != nil && !errors.Is(err, io.EOF) {
			return complaint, fmt.Errorf("audio: %w", err)
		}
	default:
	}
	return complaint, nil
}

// end reports how the run went, once all its output was read.
func (f *ffmpegStream) end() error {
	complaint, err := f.finish()
	if complaint != "" {
		f.owner.warn(wavio.Truncated, "some audio may be missing, since FFmpeg says: %s", complaint)
	}
	return err
}

func (f *ffmpegStream) Decode(dst pcm.Block) (n int, err error) {
	if n, err = f.wavStream.Decode(dst); errors.Is(err, io.EOF) && f.run != nil {
		err = cmp.Or(f.end(), err)
	}
	return n, err
}

func (f *ffmpegStream) SeekNear(frame int64) int64 {
	if !f.cached && (frame < f.wav.Position() || frame == math.MaxInt64) {
		if f.err = f.cache(); f.err != nil {
			return 0
		}
	}
	return f.wavStream.SeekNear(frame)
}

func (f *ffmpegStream) cache() error {
	f.stop()
	if err := f.start(nil, false); err != nil {
		return err
	}
	s, err := f.owner.spool(f.run.out)
	if err != nil {
		return err
	}
	if err := f.end(); err != nil {
		return err
	}
	wav, err := wavio.NewReader(s)
	if err != nil {
		return fromWAV(err)
	}
	f.wav, f.cached = wav, true
	return nil
}
