package analysis

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/flags"
)

// A Delay holds --delay, which is a time of either sign, or auto.
type Delay struct {
	Given, Auto bool
	Seconds     float64
}

// AddFlag adds --delay.
func (d *Delay) AddFlag(cmd *cobra.Command, usage string) {
	flags.Value(cmd, d, "delay", "time", func(s string) (Delay, error) {
		if s == "auto" {
			return Delay{Given: true, Auto: true}, nil
		}
		s, negative := strings.CutPrefix(strings.Replace(s, "−", "-", 1), "-")
		seconds, err := flags.ParseTime(s)
		if err != nil {
			return Delay{}, fmt.Errorf("%w, or auto", err)
		}
		if negative {
			seconds = -seconds
		}
		return Delay{Given: true, Seconds: seconds}, nil
	}, usage)
	flags.Complete(cmd, "delay", "auto")
}

// Milliseconds words some delays in seconds, as "1.5 ms" or "1.5, 2 ms".
func Milliseconds(seconds ...float64) string {
	words := make([]string, len(seconds))
	for i, s := range seconds {
		words[i] = strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.3f", 1000*s), "0"), ".")
		if words[i] == "-0" {
			words[i] = "0"
		}
	}
	return strings.Join(words, ", ") + " ms"
}
