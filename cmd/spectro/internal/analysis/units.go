package analysis

import (
	"errors"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/meter"
	"github.com/spectro/spectro/spectral/specplot"
)

// Units holds --calibration and --full-scale, which give samples a physical meaning.
type Units struct {
	meter.Unit
	given string // the flag that set it
}

// AddFlags adds the two flags.
func (u *Units) AddFlags(cmd *cobra.Command) {
	add := func(name, usage string, parse func(string) (meter.Unit, error)) {
		cmd.Flags().Func(name, usage, func(s string) (err error) {
			if u.given != "" && u.given != name {
				return errors.New("give --calibration or --full-scale, not both")
			}
			u.given = name
			u.Unit, err = parse(strings.TrimSpace(s))
			return err
		})
	}
	add("calibration", "the `dB` SPL that a full-scale sine reads", func(s string) (meter.Unit, error) {
		level, err := flags.ParseLevel(strings.TrimSpace(strings.TrimSuffix(strings.ToLower(s), "spl")), -300, 300)
		return meter.Calibrated(level), err
	})
	add("full-scale", "the `quantity` that a sample of 1 stands for, as 16g, 20Pa or 50mm/s", parseQuantity)
	flags.Group(cmd, flags.Input, "calibration", "full-scale")
}

var (
	quantity  = regexp.MustCompile(`^([0-9.]+(?:[eE][-+]?[0-9]+)?) *([\pL°%][\pL°%/²³^0-9·]{0,11})$`)
	spellings = strings.NewReplacer("/s^2", "/s²", "/s2", "/s²", "/s/s", "/s²")
)

func parseQuantity(s string) (meter.Unit, error) {
	parts := quantity.FindStringSubmatch(s)
	if parts != nil && !strings.HasPrefix(strings.ToLower(parts[2]), "db") {
		size, ok := flags.ParseDecimal(strings.ToLower(parts[1]))
		u := meter.Unit{Name: spellings.Replace(parts[2]), FullScale: size}
		for _, known := range []string{"g", "Pa", "V"} {
			if strings.EqualFold(u.Name, known) {
				u.Name = known
			}
		}
		if ok && size >= 1e-15 && size <= 1e15 {
			return u, nil
		}
	}
	return meter.Unit{}, errors.New("want a number above 0 and its unit, as 16g, 20Pa or 9.81m/s2; for decibels, use --calibration")
}

// Physical reports whether a flag gave a unit.
func (u Units) Physical() bool { return u.given != "" }

// Column returns the name of a column, with its unit if that is physical. It
// writes powers in ASCII, which every spreadsheet reads.
func (u Units) Column(name, unit string) string {
	if !u.Physical() {
		return name
	}
	return name + " (" + strings.NewReplacer("²", "^2", "³", "^3", "·", "*").Replace(unit) + ")"
}

// Offset returns what turns the dBFS of a tone into its level in the unit.
func (u Units) Offset(sig input.Signals) float32 {
	switch {
	case !u.Physical():
		return 0
	case sig.IQ:
		return float32(u.Level(1))
	}
	return float32(u.Level(0.5))
}

// Convert turns values of a scale into the unit.
func (u Units) Convert(values []float32, scale spectral.Scale, sig input.Signals) {
	if !u.Physical() {
		return
	}
	factor, offset := u.Scale(), 0.0
	switch scale {
	case spectral.ScaleDBFS:
		factor, offset = 1, float64(u.Offset(sig))
	case spectral.ScalePower:
		factor *= factor
	}
	for i, v := range values {
		values[i] = float32(factor*float64(v) + offset)
	}
}

// ConvertPicture turns a picture of dBFS into one of the unit.
func (u Units) ConvertPicture(p *specplot.Spectrogram, sig input.Signals) {
	if !u.Physical() {
		return
	}
	p.Unit = u.LevelName()
	for _, panel := range p.Panels {
		u.Convert(panel.Grid.Cells, spectral.ScaleDBFS, sig)
		u.Convert(panel.Grid.Low, spectral.ScaleMagnitude, sig)
		u.Convert(panel.Grid.High, spectral.ScaleMagnitude, sig)
	}
}
