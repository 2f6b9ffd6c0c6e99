package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// parseDecimal is ParseFloat without NaN, infinities, hexadecimal and underscores.
func parseDecimal(s string) (float64, bool) {
	x, err := strconv.ParseFloat(s, 64)
	return x, err == nil && strings.Trim(s, "0123456789.e+-") == "" && !strings.ContainsAny(s, "x_")
}

var errComma = errors.New("a comma is ambiguous; write decimals with a point, and thousands with nothing")

// maxSeconds, about 30 years, keeps a count of frames within int64 at any rate.
const maxSeconds = 1e9

// timeUnit matches a unit, spelled out or not, and captures what time.ParseDuration calls it.
var timeUnit = regexp.MustCompile(` *(?:(ms)|(h)(?:ours?|rs?)?|(m)(?:in(?:ute)?s?)?|(s)(?:ec(?:ond)?s?)?) *`)

// parseTime reads seconds from 90, 1:30, 0:01:30.5, 1m30s or 250ms.
func parseTime(s string) (float64, error) {
	if strings.Contains(s, ",") {
		return 0, errComma
	}
	seconds, ok := parseDecimal(s)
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
		x, ok := parseDecimal(field)
		if !ok || strings.ContainsAny(field, "e+-") || i > 0 && x >= 60 || i < len(fields)-1 && strings.Contains(field, ".") {
			return 0, false
		}
		seconds = 60*seconds + x
	}
	return seconds, len(fields) <= 3
}

// parseDuration is parseTime for a length, which cannot be 0.
func parseDuration(s string) (float64, error) {
	seconds, err := parseTime(s)
	if err == nil && seconds == 0 {
		return 0, errors.New("want more than 0 seconds")
	}
	return seconds, err
}

// parseFrequency reads Hz from 8000, 8k, 8khz, 8 khz or 1.5mhz, in which m is mega.
func parseFrequency(s string) (float64, error) {
	if strings.Contains(s, ",") {
		return 0, errComma
	}
	s = strings.TrimSpace(strings.TrimSuffix(s, "hz"))
	// An exponent, unlike a product, makes 44.1k exactly 44100.
	if number, ok := strings.CutSuffix(s, "k"); ok {
		s = strings.TrimSpace(number) + "e3"
	} else if number, ok := strings.CutSuffix(s, "m"); ok {
		s = strings.TrimSpace(number) + "e6"
	}
	hz, ok := parseDecimal(s)
	if !ok {
		return 0, errors.New("want a frequency such as 8000, 8k or 8kHz")
	}
	return hz, nil
}

// parseLevel reads decibels from -6, −6, -6db or -6 dbfs.
func parseLevel(s string, least, most float64) (float64, error) {
	if strings.Contains(s, ",") {
		return 0, errComma
	}
	s = strings.TrimSuffix(strings.TrimSuffix(strings.Replace(s, "−", "-", 1), "dbfs"), "db")
	level, ok := parseDecimal(strings.TrimSpace(s))
	if !ok || level < least || level > most {
		return 0, fmt.Errorf("want a number from %g to %g dB", least, most)
	}
	return level, nil
}

// A channelChoice is all channels, their mean, or one counted from 1.
type channelChoice int

const (
	allChannels channelChoice = 0
	mixChannels channelChoice = -1
)

func parseChannel(s string) (channelChoice, error) {
	switch s {
	case "all":
		return allChannels, nil
	case "mix":
		return mixChannels, nil
	}
	n, err := strconv.Atoi(s)
	if err != nil || n < 1 {
		return 0, errors.New("want all, mix, or a channel's number, counted from 1")
	}
	return channelChoice(n), nil
}

// A shard is part k of n, counted from 1. The zero shard is the whole.
type shard struct{ k, n uint64 }

func parseShard(s string) (shard, error) {
	before, after, _ := strings.Cut(s, "/")
	k, errK := strconv.ParseUint(strings.TrimSpace(before), 10, 64)
	n, errN := strconv.ParseUint(strings.TrimSpace(after), 10, 64)
	if errK != nil || errN != nil || k < 1 || k > n {
		return shard{}, errors.New("want K/N with K from 1 to N, such as 2/8")
	}
	return shard{k, n}, nil
}
