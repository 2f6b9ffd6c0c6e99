package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

// analysisFormats are the formats of a command whose result is a picture or numbers.
var analysisFormats = []string{"png", "svg", "pdf", "npy", "csv"}

var pictureFormats = map[string]specplot.Format{"png": specplot.PNG, "svg": specplot.SVG, "pdf": specplot.PDF}

// A look holds the flags that every picture has.
type look struct {
	cmd   *cobra.Command
	style specplot.Style
	names []string // of the flags that only a picture can use
}

func (l *look) addFlags(cmd *cobra.Command) {
	l.cmd, l.names = cmd, []string{"width", "height", "theme", "title", "caption"}
	countFlag(cmd, &l.style.Width, "width", 1, specplot.MaxSide, "width of the picture in pixels (default 1280)")
	countFlag(cmd, &l.style.Height, "height", 1, specplot.MaxSide, "height of the picture in pixels (default to suit its panels)")
	enumFlag(cmd, &l.style.Theme, "theme", []specplot.Theme{specplot.Light, specplot.Dark}, "colours round the data")
	cmd.Flags().StringVar(&l.style.Title, "title", "", "`text` above the picture, or \"\" for none (default the file's name)")
	cmd.Flags().StringVar(&l.style.Caption, "caption", "", "`text` below the title, or \"\" for none (default the settings)")
}

// drawn reports whether the destination is a picture, and refuses flags that do not suit it.
func (l *look) drawn(d *destination) (bool, error) {
	format, err := d.chosenFormat()
	if err != nil {
		return false, err
	}
	if _, ok := pictureFormats[format]; !ok {
		return false, refuse(l.cmd, "is for pictures, and "+format+" holds numbers", l.names...)
	}
	if s := l.style; s.Width*s.Height > specplot.MaxPixels {
		return true, usagef("--width %d and --height %d make %d pixels; the limit is %d", s.Width, s.Height, s.Width*s.Height, specplot.MaxPixels)
	}
	return true, nil
}

// heading returns the style with a title and a caption, unless flags gave them.
func (l *look) heading(title string, caption ...string) specplot.Style {
	s := l.style
	if !l.cmd.Flags().Changed("title") {
		s.Title = title
	}
	if !l.cmd.Flags().Changed("caption") {
		s.Caption = strings.Join(slices.DeleteFunc(caption, func(part string) bool { return part == "" }), " · ")
	}
	return s
}

func (in *input) title() string { return filepath.Base(in.name) }

// source describes the audio for a caption.
func (in *input) source() string {
	s := hertz(in.rate)
	switch channel := in.selected.channel; {
	case in.reader.Info().Channels == 1:
	case channel == mixChannels:
		s += " · channels mixed"
	case channel != allChannels:
		s += fmt.Sprint(" · channel ", channel)
	}
	return s
}

func hertz(rate int) string {
	value, unit := float64(rate), " Hz"
	if rate >= 1e6 {
		value, unit = value/1e6, " MHz"
	} else if rate >= 1e3 {
		value, unit = value/1e3, " kHz"
	}
	return strconv.FormatFloat(value, 'f', -1, 64) + unit
}

// A picture is a spectrogram or a chart.
type picture interface {
	Encode(io.Writer, specplot.Format) error
}

// draw writes a picture in the output's format.
func (o *output) draw(p picture) error { return p.Encode(o, pictureFormats[o.format]) }

// A levelRange holds --max and --range, which fix the levels that a picture shows. Top is NaN unless given.
type levelRange struct{ top, depth float64 }

func (r *levelRange) addFlags(l *look, defaultDepth float64) {
	levelFlag(l.cmd, &r.top, "max", -maxLevel, maxLevel, "highest level shown; fix it to compare files (default the loudest, rounded up)")
	r.top, r.depth = math.NaN(), defaultDepth
	levelFlag(l.cmd, &r.depth, "range", 0.01, maxLevel, "how far below --max levels are shown")
	l.names = append(l.names, "max", "range")
}

// limits returns the Min, Max and Range of a specplot picture.
func (r levelRange) limits() (low, high, depth float64) {
	if math.IsNaN(r.top) {
		return 0, 0, r.depth
	}
	return r.top - r.depth, r.top, r.depth
}

// A panelLook holds the flags of a picture with a panel of cells for each channel.
type panelLook struct {
	look
	levels   levelRange
	colormap specplot.Colormap
	pooling  spectral.Pooling
	raw      bool
}

func (l *panelLook) addFlags(cmd *cobra.Command) {
	l.look.addFlags(cmd)
	l.levels.addFlags(&l.look, 80)
	l.names = append(l.names, "colormap", "pool", "raw")
	maps := []specplot.Colormap{specplot.Ember, specplot.Ocean, specplot.Grey, specplot.Rainbow, specplot.Diverging}
	enumFlag(cmd, &l.colormap, "colormap", maps, "colours of the levels")
	enumFlag(cmd, &l.pooling, "pool", []spectral.Pooling{spectral.PoolMax, spectral.PoolMean}, "how the frames that share a column are combined")
	cmd.Flags().BoolVar(&l.raw, "raw", false, "draw only the cells: no axes, text or colour bar")
}

func (l *panelLook) drawn(d *destination) (bool, error) {
	drawn, err := l.look.drawn(d)
	if l.raw {
		err = cmp.Or(err, refuse(l.cmd, "has no place in a --raw picture", "title", "caption", "waveform"))
	}
	return drawn, err
}

// spectrogram returns a picture of an input with a grid to fill for each signal.
// Its caption is provisional, and only keeps the room for one.
func (l *panelLook) spectrogram(in *input, sig *signals) *specplot.Spectrogram {
	p := &specplot.Spectrogram{Style: l.heading(in.title(), in.source()), Colormap: l.colormap, Start: in.start, Raw: l.raw}
	p.Min, p.Max, p.Range = l.levels.limits()
	for i := range sig.count {
		p.Panels = append(p.Panels, specplot.Panel{Label: sig.label(i), Grid: grids.Get().(*spectral.Grid)})
	}
	return p
}

// grids spares each file of an archive the allocation of its cells.
var grids = sync.Pool{New: func() any { return new(spectral.Grid) }}

// recycle gives back the grids of a picture that has been drawn.
func recycle(p *specplot.Spectrogram) {
	for _, panel := range p.Panels {
		grids.Put(panel.Grid)
	}
}

// pooled says for a caption how frames were pooled, if any had to share a column.
func pooled(p spectral.Pooling, frames float64, columns int) string {
	if frames/float64(columns) < 1.5 {
		return ""
	}
	return fmt.Sprintf("%v of %.0f frames a column", p, frames/float64(columns))
}
