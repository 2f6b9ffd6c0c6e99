package specplot

import (
	"errors"
	"fmt"
	"image/color"
)

// Limits on the size of a picture, in pixels.
const (
	MaxSide   = 1 << 15
	MaxPixels = 1 << 26
)

// ErrSize reports a picture that is past the limits, or too small for what it
// has to show.
var ErrSize = errors.New("specplot: unusable picture size")

// A Format is a kind of picture file.
type Format int

// The formats.
const (
	PNG Format = iota
	SVG
	PDF
)

// String returns the format's file extension, without the dot.
func (f Format) String() string { return enumName("Format", int(f), "png", "svg", "pdf") }

// A Theme gives the colours of everything but the data.
type Theme int

// The themes.
const (
	Light Theme = iota
	Dark
)

// String returns "light" or "dark".
func (t Theme) String() string { return enumName("Theme", int(t), "light", "dark") }

func enumName(kind string, value int, names ...string) string {
	if value < 0 || value >= len(names) {
		return fmt.Sprintf("%s(%d)", kind, value)
	}
	return names[value]
}

// Style holds the settings that all pictures share.
type Style struct {
	// Width and Height are those of the whole picture. A zero Width is 1280,
	// and a zero Height follows from the number of panels. Type and margins
	// grow with pictures that are larger than that both ways.
	Width, Height int

	Theme Theme

	// Title heads the picture and Caption stands below it. Both are optional.
	Title, Caption string
}

const defaultWidth = 1280

func (s Style) check() error {
	if s.Theme != Light && s.Theme != Dark {
		return fmt.Errorf("specplot: unknown theme %v; want Light or Dark", s.Theme)
	}
	return checkSize(s.Width, s.Height)
}

func checkSize(width, height int) error {
	switch {
	case width < 0 || width > MaxSide:
		return fmt.Errorf("%w: a width of %d pixels; want 1 to %d", ErrSize, width, MaxSide)
	case height < 0 || height > MaxSide:
		return fmt.Errorf("%w: a height of %d pixels; want 1 to %d", ErrSize, height, MaxSide)
	case width*height > MaxPixels:
		return fmt.Errorf("%w: %d×%d pixels; want at most %d in all", ErrSize, width, height, MaxPixels)
	}
	return nil
}

// A shade is a mixture of a theme's paper and ink. Everything round the data is
// drawn in shades, which leaves most of a 256-colour palette to the data.
type shade uint8

const (
	paper    shade = 0
	wash     shade = 1  // behind a waveform, and minor grid lines
	faint    shade = 3  // major grid lines
	medium   shade = 10 // frames and ticks
	muted    shade = 16 // captions
	strong   shade = 20 // tick labels
	ink      shade = 23
	shadeLen       = int(ink) + 1
)

func (t Theme) color(s shade) color.RGBA {
	from, to := [3]int{255, 255, 255}, [3]int{20, 23, 30}
	if t == Dark {
		from, to = [3]int{22, 24, 30}, [3]int{240, 242, 246}
	}
	mix := func(i int) uint8 { return uint8(from[i] + (to[i]-from[i])*int(s)/int(ink)) }
	return color.RGBA{mix(0), mix(1), mix(2), 255}
}
