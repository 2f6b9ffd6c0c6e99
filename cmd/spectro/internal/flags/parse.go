package flags

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spectro/spectro/spectral/wavio"
)

// ParseDecimal is ParseFloat without NaN, infinities, hexadecimal and underscores.
func ParseDecimal(s string) (float64, bool) {
	x, err := strconv.ParseFloat(s, 64)
	return x, err == nil && strings.Trim(s, "0123456789.e+-") == "" && !strings.ContainsAny(s, "x_")
}

var errComma = errors.New("a comma is ambiguous; write decimals with a point, and thousands with nothing")

// maxSeconds, about 30 years, keeps a count of frames within int64 at any rate.
const maxSeconds = 1e9

// timeUnit matches a unit, spelled out or not, and captures what time.ParseDuration calls it.
var timeUnit = regexp.MustCompile(` *(?:(ms)|(h)(?:ours?|rs?)?|(m)(?:in(?:ute)?s?)?|(s)(?:ec(?:ond)?s?)?) *`)

// ParseTime reads seconds from 90, 1:30, 0:01:30.5, 1m30s or 250ms.
func ParseTime(s string) (float64, error) {
	if strings.Contains(s, ",") {
		return 0, errComma
	}
	seconds, ok := ParseDecimal(s)
	if strings.Contains(s, ":") {
		seconds, ok = parseClock(s)
	} else if !ok {
		d, err := time.ParseDuration(timeUnit.ReplaceAllString(s, "$1$2$3$4"))
		seconds, ok = d.Seconds(), err == nil
	}
	switch {
	case !ok:
		return 0, errors.New("want a time such as 90, 1:30 or 1m30s")
	case seconds < 0 || seconds > maxSeconds:
		return 0, fmt.Errorf("want a time from 0 to %g seconds", maxSeconds)
	}
	return math.Abs(seconds), nil
}

// parseClock reads m:s or h:m:s.
func parseClock(s string) (seconds float64, ok bool) {
	fields := strings.Split(s, ":")
	for i, field := range fields {
		x, ok := ParseDecimal(field)
		if !ok || strings.ContainsAny(field, "e+-") || i > 0 && x >= 60 || i < len(fields)-1 && strings.Contains(field, ".") {
			return 0, false
		}
		seconds = 60*seconds + x
	}
	return seconds, len(fields) <= 3
}

// ParseDuration is ParseTime for a length, which cannot be 0.
func ParseDuration(s string) (float64, error) {
	seconds, err := ParseTime(s)
	if err == nil && seconds == 0 {
		return 0, errors.New("want more than 0 seconds")
	}
	return seconds, err
}

// ParseFrequency reads Hz from 8000, 8k, 8khz, 8 khz, 2.4g or 1.5mhz, in which m is mega.
func ParseFrequency(s string) (float64, error) {
	if strings.Contains(s, ",") {
		return 0, errComma
	}
	s = strings.TrimSpace(strings.TrimSuffix(s, "hz"))
	// An exponent, unlike a product, makes 44.1k exactly 44100.
	if number, ok := strings.CutSuffix(s, "k"); ok {
		s = strings.TrimSpace(number) + "e3"
	} else if number, ok := strings.CutSuffix(s, "m"); ok {
		s = strings.TrimSpace(number) + "e6"
	} else if number, ok := strings.CutSuffix(s, "g"); ok {
		s = strings.TrimSpace(number) + "e9"
	}
	hz, ok := ParseDecimal(s)
	if !ok {
		return 0, errors.New("want a frequency such as 8000, 8k or 8kHz")
	}
	return hz, nil
}

// ParseLevel reads decibels from -6, −6, -6db or -6 dbfs.
func ParseLevel(s string, least, most float64) (float64, error) {
	if strings.Contains(s, ",") {
		return 0, errComma
	}
	s = strings.TrimSuffix(strings.TrimSuffix(strings.Replace(s, "−", "-", 1), "dbfs"), "db")
	level, ok := ParseDecimal(strings.TrimSpace(s))
	if !ok || level < least || level > most {
		return 0, fmt.Errorf("want a number from %g to %g dB", least, most)
	}
	return level, nil
}

// ParsePositiveFrequency is ParseFrequency for one above 0.
func ParsePositiveFrequency(s string) (float64, error) {
	hz, err := ParseFrequency(s)
	if err == nil && hz <= 0 {
		return 0, errors.New("want a frequency above 0")
	}
	return hz, err
}

// ParseBand reads two frequencies above 0 from 45-55, 45:55 or 1k-2k.
func ParseBand(s string) ([2]float64, error) {
	band, err := ParseSignedBand(s)
	if err == nil && band[0] <= 0 {
		return band, errors.New("want frequencies above 0")
	}
	return band, err
}

var bandEdges = regexp.MustCompile(`^(-?[^-:]+)[-:] *(-?[^-:]+)$`)

// ParseSignedBand is ParseBand for frequencies of either sign, as in -20k:-10k.
func ParseSignedBand(s string) (band [2]float64, err error) {
	edges := bandEdges.FindStringSubmatch(s)
	if edges == nil {
		return band, errors.New("want two frequencies, as in 45-55 or 1k-2k")
	}
	edges = edges[1:]
	for i, edge := range edges {
		if band[i], err = ParseFrequency(strings.TrimSpace(edge)); err != nil {
			return band, err
		}
	}
	switch {
	case band[0] >= band[1]:
		return band, errors.New("want the lower frequency first")
	case strings.ContainsAny(edges[1], "km") && !strings.ContainsAny(edges[0], "kmh") && band[0] != 0 && math.Abs(band[0]) < band[1]/1000:
		return band, errors.New("the first frequency's unit is ambiguous; write 1k-2k, or 1Hz-2k")
	}
	return band, nil
}

// ParseRate reads a sample rate, which may have a fraction.
func ParseRate(s string) (float64, error) {
	hz, err := ParseFrequency(s)
	switch {
	case err != nil:
	case hz < 1e-8 || hz > wavio.MaxRate:
		err = fmt.Errorf("want a rate from 1e-8 to %d Hz, such as 16000, 44.1k or 12.5", wavio.MaxRate)
	case slices.Contains([]string{"11.025", "22.05", "44.1", "88.2", "176.4", "352.8"}, s):
		err = fmt.Errorf("its unit is ambiguous; want a rate such as %sk, or %sHz", s, s)
	}
	return hz, err
}

// ParseSampleRate reads a frequency that a WAV file can have as its rate.
func ParseSampleRate(s string) (int, error) {
	hz, err := ParseFrequency(s)
	if err == nil && (hz < 1 || hz > wavio.MaxRate || hz != math.Trunc(hz)) {
		return 0, fmt.Errorf("want a whole number of Hz from 1 to %d, such as 16000 or 44.1k", wavio.MaxRate)
	}
	return int(hz), err
}

// ParsePitch reads a frequency above 0, or a note in lower case, such as a4, f#2 or bb0.
func ParsePitch(s string) (float64, error) {
	if s != "" && s[0] >= 'a' && s[0] <= 'g' {
		semitones, octave := strings.IndexByte("c d ef g a b", s[0]), s[1:]
		for sign, step := range map[string]int{"#": 1, "♯": 1, "b": -1, "♭": -1} {
			if rest, ok := strings.CutPrefix(s[1:], sign); ok {
				semitones, octave = semitones+step, rest
			}
		}
		if n, err := strconv.Atoi(octave); err == nil && n >= -9 && n <= 20 {
			return 440 * math.Exp2(float64(n-4)+float64(semitones-9)/12), nil
		}
	} else if hz, err := ParseFrequency(s); err == nil && hz > 0 {
		return hz, nil
	}
	return 0, errors.New("want a frequency above 0, such as 55 or 1k, or a note, such as A1 or F#2")
}
