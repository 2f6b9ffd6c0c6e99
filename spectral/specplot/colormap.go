package specplot

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/palette/moreland"
)

// A Colormap turns levels into colours. In all but Diverging, CIELAB lightness
// is linear in the level: equal steps in decibels look equal, also in a grey
// print.
type Colormap int

// The colour maps.
const (
	Ember     Colormap = iota // black, violet, red, orange, cream
	Ocean                     // navy, teal, green, yellow
	Grey                      // from the theme's paper to its ink
	Rainbow                   // the rainbow of Kindlmann, Reinhard and Creem
	Diverging                 // blue, white, red, for values either side of zero
)

// String returns the map's name in lower case.
func (c Colormap) String() string {
	return enumName("Colormap", int(c), "ember", "ocean", "grey", "rainbow", "diverging")
}

// levels is the number of colours that the data is drawn in.
const levels = 256 - shadeLen

// Palette returns the colours that levels are drawn in, from the lowest to the highest.
func (c Colormap) Palette(theme Theme) (color.Palette, error) {
	p, err := c.palette(theme)
	return p[min(shadeLen, len(p)):], err
}

// palette returns the theme's shades, followed by the map's colours from the
// lowest level to the highest.
func (c Colormap) palette(theme Theme) (color.Palette, error) {
	ramp, err := c.ramp()
	if err != nil {
		return nil, err
	}
	ramp.SetMin(0)
	ramp.SetMax(1)
	p := make(color.Palette, 0, shadeLen+levels)
	for s := paper; s <= ink; s++ {
		p = append(p, theme.color(s))
	}
	for i := range levels {
		clr, err := ramp.At(float64(i) / float64(levels-1))
		if err != nil {
			return nil, fmt.Errorf("specplot: colour map %v: %w", c, err)
		}
		p = append(p, color.RGBAModel.Convert(clr))
	}
	if c == Grey && theme == Light {
		slices.Reverse(p[shadeLen:])
	}
	return p, nil
}

func (c Colormap) ramp() (palette.ColorMap, error) {
	switch c {
	case Ember:
		return throughColors(0x020208, 0x1a1245, 0x4d167c, 0x8a2380, 0xc53a66, 0xf0663f, 0xfca43f, 0xfbdc7e, 0xfffce0)
	case Ocean:
		return throughColors(0x03051a, 0x16265e, 0x1c5390, 0x14829a, 0x2aae88, 0x85d362, 0xe2ec5c, 0xfffbd0)
	case Grey:
		return throughColors(0x000000, 0xffffff)
	case Rainbow:
		return moreland.Kindlmann(), nil
	case Diverging:
		return moreland.SmoothBlueRed(), nil
	}
	return nil, fmt.Errorf("specplot: unknown colour map %v; want Ember, Ocean, Grey, Rainbow or Diverging", c)
}

// throughColors joins ever lighter colours by straight lines in CIELAB, spaced
// so that lightness rises evenly.
func throughColors(stops ...uint32) (palette.ColorMap, error) {
	controls := make([]color.Color, len(stops))
	for i, stop := range stops {
		controls[i] = rgb(stop)
	}
	return moreland.NewLuminance(controls)
}

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// curveColor returns the colour of a panel's i-th curve. Neighbours differ in
// lightness as well as hue.
func (t Theme) curveColor(i int) color.RGBA {
	colors := [...]uint32{0x1f62c4, 0xe8710a, 0x14866d, 0xc9379d, 0x6f4bd1, 0xa88400, 0x1ba3c6, 0x8c3b2e}
	if t == Dark {
		colors = [...]uint32{0x62a8ff, 0xffb454, 0x3fc9a2, 0xf27ac8, 0xa98bff, 0xe6dd5a, 0x7fe3f5, 0xe0776a}
	}
	return rgb(colors[i%len(colors)])
}
