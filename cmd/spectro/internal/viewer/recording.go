package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/spectro/spectro/cmd/spectro/internal/clock"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/spectral/audio"
	"github.com/spectro/spectro/spectral/wavio"
)

// A description is what the page is told of a recording.
type description struct {
	Facts     string        `json:"facts"`
	Notes     []string      `json:"notes"`
	Rate      float64       `json:"rate"`
	Duration  float64       `json:"duration"`
	Low       float64       `json:"low"` // of the frequencies that it holds
	High      float64       `json:"high"`
	IQ        bool          `json:"iq"`
	Channels  []string      `json:"channels"` // or pairs of them
	Unit      string        `json:"unit"`
	FullScale float64       `json:"fullScale"` // what a sample of 1 stands for
	Clock     *clockReading `json:"clock"`
}

// A clockReading is what a clock on the spot showed, in seconds from 1970.
type clockReading struct {
	Seconds float64 `json:"seconds"`
	Zone    string  `json:"zone"`
}

// A recording is a file whose length is known.
type recording struct {
	description
	file   int
	frames int64
	center float64
	gain   float32 // dB from dBFS to the Unit

	mu       sync.Mutex
	warnings map[wavio.WarningKind]string
}

// requested returns the recording that a request names.
func (s *Server) requested(q *request) (*recording, error) {
	file := q.count("file", 0, len(s.Files)-1)
	if q.err != nil {
		return nil, q.err
	}
	s.mu.Lock()
	if s.described[file] == nil {
		s.described[file] = sync.OnceValues(func() (*recording, error) { return s.describe(file) })
	}
	describe := s.described[file]
	s.mu.Unlock()
	r, err := describe()
	if err != nil { // the user may put it right, and try again
		s.mu.Lock()
		delete(s.described, file)
		s.mu.Unlock()
	}
	return r, console.About(s.Files[file], err)
}

func (s *Server) describe(file int) (*recording, error) {
	in, err := s.Open(s.Files[file])
	if err != nil {
		return nil, err
	}
	signals, err := in.IQSignals()
	frames, countErr := in.Reader().Count()
	if err = cmp.Or(err, countErr); err != nil || frames == 0 {
		in.Close()
		return nil, cmp.Or(err, input.ErrNoAudio)
	}
	r := &recording{file: file, frames: frames, center: in.Center, warnings: map[wavio.WarningKind]string{}}
	r.description = description{Rate: in.Rate, Duration: float64(frames) / in.Rate, High: in.Rate / 2, IQ: in.IQ, Unit: "dBFS", FullScale: 1, Notes: in.Reader().Notes()}
	r.Facts = fmt.Sprintf("%s · %s", in.Source(), length(r.Duration))
	if r.IQ {
		r.Low, r.High, r.Facts = in.Center-in.Rate/2, in.Center+in.Rate/2, r.Facts+" · "+signals.Kind()
	}
	if s.Units.Physical() {
		r.Unit, r.gain, r.FullScale = s.Units.LevelName(), s.Units.Offset(signals), s.Units.Scale()
	}
	for i := range signals.Count {
		r.Channels = append(r.Channels, signals.Label(i))
	}
	if start, err := s.Zone.Start(in); err == nil {
		_, offset := start.Zone()
		r.Clock = &clockReading{Seconds: float64(start.UnixMicro())/1e6 + float64(offset)}
		if text, _ := s.Zone.Text(in); text != start.Format("2006-01-02T15:04:05.999999") { // the zone is known
			r.Clock.Zone = start.Format("UTC-07:00")
		}
		r.Facts += start.Format(" · 2006-01-02 15:04:05 ") + r.Clock.Zone
	} else if !errors.Is(err, clock.ErrNoStart) {
		r.Notes = append(r.Notes, err.Error())
	}
	s.shelf.putBack(&reader{signal: signal{recording: r}, in: in})
	return r, nil
}

func length(seconds float64) string {
	if seconds < 120 {
		return fmt.Sprintf("%.4g s", seconds)
	}
	whole := int64(seconds + 0.5)
	return fmt.Sprintf("%d:%02d:%02d", whole/3600, whole/60%60, whole%60)
}

// note keeps what a reader has found wrong. Parts are read more than once, so a count would mislead.
func (r *recording) note(from *audio.Reader) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, w := range from.Warnings() {
		if w.Kind == wavio.NonFinite {
			w.Text = "NaN or infinite samples were read as 0"
		}
		r.warnings[w.Kind] = "Warning: " + w.Text
	}
}

// recording answers with a description, and the warnings so far.
func (s *Server) recording(q *request) error {
	r, err := s.requested(q)
	if err != nil {
		return err
	}
	d := r.description
	r.mu.Lock()
	d.Notes = append(append([]string{}, d.Notes...), slices.Sorted(maps.Values(r.warnings))...)
	r.mu.Unlock()
	return reply(q, d)
}
