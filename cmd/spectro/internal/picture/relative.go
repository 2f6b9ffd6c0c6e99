package picture

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral/specplot"
	"github.com/spectro/spectro/spectral/survey"
)

// RelativeFlag adds --relative.
func RelativeFlag(cmd *cobra.Command, dst *bool) {
	cmd.Flags().BoolVar(dst, "relative", false, "give each band's level over its own background, which is its median")
}

// RelativeCaption says for a caption that levels are relative, if they are.
func RelativeCaption(relative bool) string {
	if relative {
		return "over each band's median"
	}
	return ""
}

// Relative makes a picture's levels relative to the background of their rows. Unless
// flags say otherwise, the colours run from the background to about the highest level.
func (l *PanelFlags) Relative(p *specplot.Spectrogram) {
	for _, panel := range p.Panels {
		survey.Relative(panel.Grid)
	}
	p.Unit = "dB"
	l.Limit(p, max(10, 5*math.Ceil(quantile(p, 0.9999)/5)), func(float64) float64 { return 0 })
}

// FitRange narrows the colours to the levels that there are, unless flags fix them.
// Long averages span far less than single frames.
func (l *PanelFlags) FitRange(p *specplot.Spectrogram) {
	if !l.Given("max") && !l.Given("range") {
		p.Range = min(max(5*(math.Ceil(quantile(p, 1)/5)-math.Floor(quantile(p, 0.02)/5)), 20), p.Range)
	}
}

// quantile returns, to a decibel, the level that a share of the cells do not exceed. Gaps do not count.
func quantile(p *specplot.Spectrogram, share float64) float64 {
	const reach = 1000
	var counts [2*reach + 1]int
	total := 0
	for _, panel := range p.Panels {
		for _, v := range panel.Grid.Cells {
			if v == v {
				counts[int(math.Ceil(float64(min(max(v, -reach), reach))))+reach]++
				total++
			}
		}
	}
	below := 0
	for i, n := range counts {
		if below += n; n > 0 && float64(below) >= share*float64(total) {
			return float64(i - reach)
		}
	}
	return 0
}
