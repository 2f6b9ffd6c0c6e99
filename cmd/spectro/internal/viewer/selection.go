package viewer

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/spectral"
)

// spectrumRows is the number of points in a selection's spectrum.
const spectrumRows = 512

// spectrum answers with a region's mean and greatest levels, as its picture has them.
func (s *Server) spectrum(q *request) error {
	r, err := s.region(q)
	if err != nil {
		return err
	}
	var streams [2]*spectral.OverviewStream
	for i, pooling := range []spectral.Pooling{spectral.PoolMean, spectral.PoolMax} {
		cfg := r.overview(1, spectrumRows)
		if cfg.Pooling = pooling; cfg.Length >= int64(max(r.n, 64)) {
			cfg.Pad = spectral.PadNone // the selection's edges are no clicks
		}
		plan, err := spectral.NewOverview(nil, cfg)
		if err != nil {
			return err
		}
		streams[i] = plan.NewStream()
	}
	err = s.reading(q.ctx, r, func(chunk []float32) error {
		return cmp.Or(streams[0].Push(q.ctx, chunk), streams[1].Push(q.ctx, chunk))
	})
	if err != nil {
		return err
	}
	var mean, most spectral.Grid
	if err := cmp.Or(streams[0].Flush(q.ctx, &mean), streams[1].Flush(q.ctx, &most)); err != nil {
		return err
	}
	for i := range mean.Cells {
		mean.Cells[i] += r.gain
		most.Cells[i] += r.gain
	}
	for i := range mean.Edges {
		mean.Edges[i] += r.center
	}
	return reply(q, struct {
		Edges []float64 `json:"edges"`
		Mean  []float32 `json:"mean"`
		Max   []float32 `json:"max"`
	}{mean.Edges, mean.Cells, most.Cells})
}

// An export is a way to save a selection. It is a command line, so that the
// button and the command that the page shows cannot differ.
type export struct {
	Kind    string `json:"kind"`
	Title   string `json:"title"`
	Name    string `json:"name"`
	Command string `json:"command"`

	args []string // all but the output
}

// decimal writes v with no more digits than a step needs.
func decimal(v, step float64) string {
	text := strconv.FormatFloat(v, 'f', max(int(math.Ceil(-math.Log10(step))), 0), 64)
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

func (s *Server) requestedExports(q *request) ([]export, error) {
	colormap, theme := q.colors()
	look := []string{"--colormap", colormap.String(), "--theme", theme.String(), "--range", decimal(q.number("range", 1, 1000), 0.01)}
	if q.values.Has("max") {
		look = append(look, "--max", decimal(q.number("max", -1000, 1000), 0.01))
	}
	r, err := s.region(q)
	if err != nil {
		return nil, err
	}
	path := s.Files[r.file]
	start, end := decimal(float64(r.from)/r.Rate, 0.2/r.Rate), decimal(float64(r.to)/r.Rate, 0.2/r.Rate)
	stem := fmt.Sprintf("%s_%s-%s", strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), decimal(float64(r.from)/r.Rate, 1e-3), decimal(float64(r.to)/r.Rate, 1e-3))
	onClock := q.values.Get("time") == "clock" && r.Clock != nil
	if onClock {
		look = append(look, "--clock")
	}
	var exports []export
	add := func(kind, title, suffix, command string, flags ...[]string) {
		args := slices.Concat([]string{command, operand(path), "--start", start, "--end", end}, r.channelFlag(), s.Flags[command], slices.Concat(flags...))
		args = slices.DeleteFunc(args, func(arg string) bool { return !onClock && strings.HasPrefix(arg, "--timezone=") }) // it implies --clock
		words := []string{"spectro"}
		for _, arg := range append(slices.Clone(args), "-o", operand(stem+suffix)) {
			words = append(words, console.Quote(arg))
		}
		exports = append(exports, export{kind, title, stem + suffix, strings.Join(words, " "), args})
	}
	if r.n != 0 {
		look = append(look, "--nfft", strconv.Itoa(r.n))
	}
	if r.axis != spectral.AxisLinear {
		look = append(look, "--axis", r.axis.String())
	}
	add("picture", "Picture", ".png", "spectrogram", r.bandFlags("--fmin", "--fmax"), look)
	add("audio", "Audio", ".wav", "cut")
	if band := r.bandFlags("--highpass", "--lowpass"); band != nil {
		add("band", "Band", "_band.wav", "filter", band)
	}
	return exports, nil
}

// operand keeps a name from being taken for a flag.
func operand(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}

func (r region) channelFlag() []string {
	switch {
	case len(r.Channels) == 1:
		return nil
	case r.channel == 0:
		return []string{"--channel", "mix"}
	case r.IQ:
		return []string{"--channel", fmt.Sprintf("%d,%d", 2*r.channel-1, 2*r.channel)}
	}
	return []string{"--channel", strconv.Itoa(r.channel)}
}

// bandFlags gives the edges of the band that lie inside the recording's.
func (r region) bandFlags(lowFlag, highFlag string) (flags []string) {
	step := (r.high - r.low) / 1000
	low, high := r.center+r.low, r.center+r.high
	hasLow, hasHigh := low > r.Low+step, high < r.High-step
	if r.IQ && hasLow != hasHigh { // a lone edge would stand for both sides
		low, high, hasLow, hasHigh = max(low, r.Low+step), min(high, r.High-step), true, true
	}
	if hasLow {
		flags = append(flags, lowFlag, decimal(low, step))
	}
	if hasHigh {
		flags = append(flags, highFlag, decimal(high, step))
	}
	return flags
}

func (s *Server) exports(q *request) error {
	exports, err := s.requestedExports(q)
	if err != nil {
		return err
	}
	return reply(q, exports)
}

// save answers with the result of an export's command.
func (s *Server) save(q *request) error {
	exports, err := s.requestedExports(q)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(exports, func(e export) bool { return e.Kind == q.values.Get("kind") })
	if i < 0 {
		q.refuse("kind", "picture, audio or band")
		return q.err
	}
	if err := s.otherWork.Acquire(q.ctx, 1); err != nil {
		return err
	}
	defer s.otherWork.Release(1)
	return s.Run(q.ctx, append(exports[i].args, "--format", filepath.Ext(exports[i].Name)[1:], "-o", console.Stdio), q)
}
