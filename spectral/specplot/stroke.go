package specplot

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"gonum.org/v1/plot/vg"
)

// stroke covers each pixel by its distance from the line. A general rasteriser
// takes seconds over the thousands of tall strokes in a noisy spectrum.
func (s imageSurface) stroke(line []vg.Point, c color.RGBA, width float64) {
	reach := width/2 + 0.5
	var box image.Rectangle
	for _, p := range line {
		box = box.Union(image.Rect(int(p.X), int(p.Y), int(p.X)+1, int(p.Y)+1))
	}
	picture := s.image.Image()
	mask := image.NewAlpha(box.Inset(-int(reach) - 1).Intersect(picture.Bounds()))
	for i := 1; i < len(line); i++ {
		cover(mask, line[i-1], line[i], reach)
	}
	draw.DrawMask(picture, mask.Rect, image.NewUniform(c), image.Point{}, mask, mask.Rect.Min, draw.Over)
}

// cover raises the mask within reach of the segment from a to b.
func cover(mask *image.Alpha, a, b vg.Point, reach float64) {
	if a.Y > b.Y {
		a, b = b, a
	}
	ax, ay, dx, dy := float64(a.X), float64(a.Y), float64(b.X-a.X), float64(b.Y-a.Y)
	perLength, perHeight := 1/max(dx*dx+dy*dy, 1e-12), 1/max(dy, 1e-12)
	along := func(part float64) float64 { return min(max(part, 0), 1) }
	for y := max(int(ay-reach), mask.Rect.Min.Y); y < min(int(ay+dy+reach)+1, mask.Rect.Max.Y); y++ {
		v := float64(y) + 0.5 - ay
		from, to := ax+dx*along((v-reach)*perHeight), ax+dx*along((v+reach)*perHeight)
		for x := max(int(min(from, to)-reach), mask.Rect.Min.X); x < min(int(max(from, to)+reach)+1, mask.Rect.Max.X); x++ {
			if pixel := &mask.Pix[mask.PixOffset(x, y)]; *pixel < 255 {
				u := float64(x) + 0.5 - ax
				t := along((u*dx + v*dy) * perLength)
				*pixel = max(*pixel, uint8(255*along(reach-math.Sqrt((u-t*dx)*(u-t*dx)+(v-t*dy)*(v-t*dy)))))
			}
		}
	}
}
