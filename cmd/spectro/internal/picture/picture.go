// Package picture has the flags that say how a picture looks.
package picture

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

// Flags are those that every picture has.
type Flags struct {
	cmd   *cobra.Command
	style specplot.Style
}

// AddFlags adds --width, --height, --theme, --title and --caption.
func (l *Flags) AddFlags(cmd *cobra.Command) {
	l.cmd = cmd
	flags.Count(cmd, &l.style.Width, "width", 1, specplot.MaxSide, "width of the picture in pixels (default 1280)")
	flags.Count(cmd, &l.style.Height, "height", 1, specplot.MaxSide, "height of the picture in pixels (default to suit its panels)")
	flags.Enum(cmd, &l.style.Theme, "theme", []specplot.Theme{specplot.Light, specplot.Dark}, "colours round the data")
	cmd.Flags().StringVar(&l.style.Title, "title", "", "`text` above the picture, or \"\" for none (default the file's name)")
	cmd.Flags().StringVar(&l.style.Caption, "caption", "", "`text` below the title, or \"\" for none (default the settings)")
	flags.Group(cmd, flags.Picture, "width", "height", "theme", "title", "caption")
}

// Drawn reports whether the destination is a picture, and refuses flags that do not suit it.
func (l *Flags) Drawn(d *output.Destination) (bool, error) {
	t, err := d.Chosen()
	if err != nil {
		return false, err
	}
	if !t.Drawn() {
		return false, flags.Refuse(l.cmd, "is for pictures, and "+t.Format+" holds numbers", flags.Under(l.cmd, flags.Picture)...)
	}
	if s := l.style; s.Width*s.Height > specplot.MaxPixels {
		return true, console.Usagef("--width %d and --height %d make %d pixels; the limit is %d", s.Width, s.Height, s.Width*s.Height, specplot.MaxPixels)
	}
	return true, nil
}

// Given reports whether the named flag is on the command line.
func (l *Flags) Given(name string) bool { return l.cmd.Flags().Changed(name) }

// Heading returns the style with a title and a caption, unless flags gave them.
func (l *Flags) Heading(title string, caption ...string) specplot.Style {
	s := l.style
	if !l.Given("title") {
		s.Title = title
	}
	if !l.Given("caption") {
		s.Caption = strings.Join(slices.DeleteFunc(caption, func(part string) bool { return part == "" }), " · ")
	}
	return s
}

// A LevelRange holds --max and --range, which fix the levels that a picture shows. Top is NaN unless given.
type LevelRange struct{ top, depth float64 }

// AddFlags adds --max and --range.
func (r *LevelRange) AddFlags(cmd *cobra.Command, defaultDepth float64) {
	flags.Level(cmd, &r.top, "max", -flags.MaxLevel, flags.MaxLevel, "highest level shown; fix it to compare files (default the loudest, rounded up)")
	r.top, r.depth = math.NaN(), defaultDepth
	flags.Level(cmd, &r.depth, "range", 0.01, flags.MaxLevel, "how far below --max levels are shown")
	flags.Group(cmd, flags.Picture, "max", "range")
}

// Limits returns the Min, Max and Range of a specplot picture.
func (r LevelRange) Limits() (low, high, depth float64) {
	if math.IsNaN(r.top) {
		return 0, 0, r.depth
	}
	return r.top - r.depth, r.top, r.depth
}

// PanelFlags are those of a picture with a panel of cells for each channel.
type PanelFlags struct {
	Flags
	levels   LevelRange
	colormap specplot.Colormap
	Pooling  spectral.Pooling
	raw      bool
}

// AddFlags adds those of every picture, --max, --range, --colormap, --pool and --raw.
func (l *PanelFlags) AddFlags(cmd *cobra.Command) {
	l.Flags.AddFlags(cmd)
	l.levels.AddFlags(cmd, 80)
	maps := []specplot.Colormap{specplot.Ember, specplot.Ocean, specplot.Grey, specplot.Rainbow, specplot.Diverging}
	flags.Enum(cmd, &l.colormap, "colormap", maps, "colours of the levels")
	flags.Enum(cmd, &l.Pooling, "pool", []spectral.Pooling{spectral.PoolMax, spectral.PoolMean}, "how the frames that share a column are combined")
	cmd.Flags().BoolVar(&l.raw, "raw", false, "draw only the cells: no axes, text or colour bar")
	flags.Group(cmd, flags.Picture, "colormap", "pool", "raw")
}

// Drawn also refuses text on a --raw picture.
func (l *PanelFlags) Drawn(d *output.Destination) (bool, error) {
	drawn, err := l.Flags.Drawn(d)
	if l.raw {
		err = cmp.Or(err, flags.Refuse(l.cmd, "has no place in a --raw picture", "title", "caption", "waveform"))
	}
	return drawn, err
}

// Spectrogram returns a picture of an input with a grid to fill for each signal.
// Its caption is provisional, and only keeps the room for one.
func (l *PanelFlags) Spectrogram(in *input.Input, sig input.Signals) *specplot.Spectrogram {
	p := l.Panels(sig)
	p.Style, p.Start = l.Heading(in.Title(), in.Source()), in.Start
	return p
}

// Panels returns a picture with a grid to fill for each signal, and no heading yet.
func (l *PanelFlags) Panels(sig input.Signals) *specplot.Spectrogram {
	p := &specplot.Spectrogram{Colormap: l.colormap, Raw: l.raw}
	p.Min, p.Max, p.Range = l.levels.Limits()
	for i := range sig.Count {
		p.Panels = append(p.Panels, specplot.Panel{Label: sig.Label(i), Grid: grids.Get().(*spectral.Grid)})
	}
	return p
}

// Limit sets the ends of the colour bar of values that are not decibels, where
// --max and --range do not. Bottom gives the lower end that suits an upper one.
func (l *PanelFlags) Limit(p *specplot.Spectrogram, top float64, bottom func(top float64) float64) {
	if !l.Given("max") {
		p.Max = top
	}
	if p.Min = bottom(p.Max); l.Given("range") || p.Min >= p.Max {
		p.Min = p.Max - p.Range
	}
}

// grids spares each file of an archive the allocation of its cells.
var grids = sync.Pool{New: func() any { return new(spectral.Grid) }}

// Recycle gives back the grids of a picture that has been drawn.
func Recycle(p *specplot.Spectrogram) {
	for _, panel := range p.Panels {
		grids.Put(panel.Grid)
	}
}

// Pooled says for a caption how frames were pooled, if any had to share a column.
func Pooled(p spectral.Pooling, frames float64, columns int) string {
	if frames/float64(columns) < 1.5 {
		return ""
	}
	return fmt.Sprintf("%v of %.0f frames a column", p, frames/float64(columns))
}

// Block is how many samples, over all channels, to read at a time for a picture.
// It does so little with each that waking the threads for a smaller block shows.
const Block = 1 << 20
