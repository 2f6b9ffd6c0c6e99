package flags

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// CountOrTime adds a flag that takes samples, from least to most, or a time with its unit. It sets one of count and seconds.
func CountOrTime(cmd *cobra.Command, count *int, seconds *float64, name string, least, most int, usage string) {
	Value(cmd, count, name, "int", func(s string) (int, error) {
		*seconds = 0
		if n, err := strconv.Atoi(s); err == nil && n >= least && n <= most {
			return n, nil
		}
		if t, err := ParseDuration(s); err == nil && strings.ContainsAny(s, "hms") {
			*seconds = t
			return 0, nil
		}
		return 0, fmt.Errorf("want a whole number from %d to %d, or a time with its unit, as 10ms", least, most)
	}, usage)
}

// Samples returns the samples that a CountOrTime flag gives at a rate, or 0 if it was not given.
// A time is rounded to the nearest sample, and is at least one.
func Samples(count int, seconds, rate float64) int {
	if seconds == 0 {
		return count
	}
	return int(min(max(1, math.Round(seconds*rate)), math.MaxInt32))
}
