package wavio

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Bounds on what a file's tags can make the reader keep.
const (
	maxTags    = 256
	maxTagSize = 16 << 10
)

// Keys that mean something to this package.
const (
	keyExpansion  = "guano.TE"
	keyGuanoRate  = "guano.Samplerate"
	keyGuanoLen   = "guano.Length"
	keyGuanoStart = "guano.Timestamp"
	keyBextDate   = "bext.date"
	keyBextTime   = "bext.time"
	keyBextSample = "bext.timereference"
	keyCenter     = "iq.center"
	keyIQStart    = "iq.start"
	keyExactRate  = "exact_rate"
)

// A Tag is one item of text. Case does not tell keys apart.
type Tag struct{ Key, Value string }

// Metadata is what a recording says about itself. Give it to a [Writer] to keep
// it, after [Metadata.Skip] and [Metadata.Select] if only a part is written. The
// writer itself corrects the tags that state a rate or a length.
type Metadata struct {
	// Tags are in the file's order, and a key may repeat. The fields of GUANO,
	// Broadcast Wave and a receiver's auxi chunk start with "guano.", "bext." and "iq.".
	Tags []Tag
	// Speakers has a bit for the speaker of each channel, in rising order, as WAV's
	// channel mask does. It is 0 when they are not assigned.
	Speakers uint32
	// Ambisonic marks the channels of a WAV file as B-format.
	Ambisonic bool

	rate float64 // at which bext's time reference counts, if known
}

// Clone returns a copy. That of nil is empty.
func (m *Metadata) Clone() *Metadata {
	if m == nil {
		return &Metadata{}
	}
	c := *m
	c.Tags = slices.Clone(m.Tags)
	return &c
}

func (m *Metadata) index(key string) int {
	return slices.IndexFunc(m.Tags, func(t Tag) bool { return strings.EqualFold(t.Key, key) })
}

// Get returns the first value of a key, or "".
func (m *Metadata) Get(key string) string {
	if i := m.index(key); i >= 0 {
		return m.Tags[i].Value
	}
	return ""
}

// Add appends a tag, unless it is empty, is there already, or would be the 257th.
// Text that is not UTF-8 is taken for Latin-1, and is cut at a NUL or 16 KiB.
func (m *Metadata) Add(key, value string) {
	if len(m.Tags) >= maxTags {
		return
	}
	key, value = cleanText(key), cleanText(value)
	if key != "" && value != "" && !slices.ContainsFunc(m.Tags, func(t Tag) bool { return t.Value == value && strings.EqualFold(t.Key, key) }) {
		m.Tags = append(m.Tags, Tag{key, value})
	}
}

// Set makes value the key's only one. An empty value removes the key.
func (m *Metadata) Set(key, value string) {
	at := m.index(key)
	if at < 0 {
		at = len(m.Tags)
	}
	m.Tags = slices.DeleteFunc(m.Tags, func(t Tag) bool { return strings.EqualFold(t.Key, key) })
	if value = cleanText(value); value != "" {
		m.Tags = slices.Insert(m.Tags, at, Tag{key, value})
	}
}

// replace is Set for a key that is there.
func (m *Metadata) replace(key, value string) {
	if m.index(key) >= 0 {
		m.Set(key, value)
	}
}

// Map returns the tags under lower-case keys, with the values of a repeated key joined by "; ".
func (m *Metadata) Map() map[string]string {
	if len(m.Tags) == 0 {
		return nil
	}
	tags := map[string]string{}
	for _, t := range m.Tags {
		key := strings.ToLower(t.Key)
		if tags[key] != "" {
			tags[key] += "; "
		}
		tags[key] += t.Value
	}
	return tags
}

func cleanText(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	if !utf8.ValidString(s) {
		var b strings.Builder
		for _, c := range []byte(s[:min(len(s), maxTagSize)]) {
			b.WriteRune(rune(c))
		}
		s = b.String()
	}
	return strings.Clone(strings.TrimSpace(strings.ToValidUTF8(s[:min(len(s), maxTagSize)], "")))
}

// number returns a key's value if that is a finite number, and otherwise 0.
func (m *Metadata) number(key string) float64 {
	x, err := strconv.ParseFloat(m.Get(key), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// Select keeps the speakers of the given channels, counted from 0. With none, as
// for a mix, or in an order that a mask cannot express, the speakers are unassigned.
func (m *Metadata) Select(channels []int) {
	all := m.Speakers
	m.Speakers, m.Ambisonic = 0, false
	for i, c := range channels {
		if c < 0 || c >= bits.OnesCount32(all) || i > 0 && c <= channels[i-1] {
			m.Speakers = 0
			return
		}
		rest := all
		for range c {
			rest &= rest - 1
		}
		m.Speakers |= rest & -rest
	}
}

// Center returns the frequency in Hz that 0 Hz of an I/Q recording stands for, or 0.
func (m *Metadata) Center() float64 { return m.number(keyCenter) }

// SetCenter records the centre frequency of an I/Q recording. 0 removes it.
func (m *Metadata) SetCenter(hz float64) {
	if m.Set(keyCenter, decimal(hz)); hz == 0 {
		m.Set(keyCenter, "")
	}
}

// ExactRate returns the rate that the tags give for a header that holds its
// rounding, as [WriterConfig.ExactRate] writes it, or else the header's.
func (m *Metadata) ExactRate(header int) float64 {
	if exact := m.number(keyExactRate); exact > 0 && max(1, math.Round(exact)) == float64(header) {
		return exact
	}
	return float64(header)
}

// TimeExpansion returns how many times slower than life the recording is stored,
// according to GUANO's TE field. It is 1 for all other recordings, and where
// GUANO's own sample rate says that the header's is the true one.
func (m *Metadata) TimeExpansion() float64 {
	const most = 1000
	factor, rate := m.number(keyExpansion), m.number(keyGuanoRate)
	switch {
	case factor <= 1 || factor > most || rate > 0 && rate == m.rate:
		return 1
	case m.rate > 0 && math.Abs(rate-factor*m.rate) < factor:
		return rate / m.rate // the header's rate was rounded
	}
	return factor
}

// Triggered reports whether an AudioMoth made the recording with a trigger. It then
// stores a marker for each silence, which package audio expands and this one does not.
func (m *Metadata) Triggered() bool {
	comment := m.Get("comment")
	return audioMothStart.MatchString(comment) && (strings.Contains(comment, "threshold was") || strings.Contains(comment, "trigger"))
}

// corrected returns the metadata for a file of the given rate and frames, which are negative if not known.
func (m *Metadata) corrected(rate float64, channels int, frames int64) *Metadata {
	c, factor := m.Clone(), 1.0
	if c.TimeExpansion() == 1 {
		c.replace(keyExpansion, "1")
	} else {
		factor = c.TimeExpansion()
	}
	c.replace(keyGuanoRate, decimal(math.Round(rate*factor)))
	if frames < 0 {
		c.Set(keyGuanoLen, "")
	}
	c.replace(keyGuanoLen, strconv.FormatFloat(float64(frames)/rate/factor, 'f', 6, 64))
	if c.rate > 0 {
		c.replace(keyBextSample, decimal(math.Round(c.number(keyBextSample)*rate/c.rate)))
	}
	if c.Set(keyExactRate, ""); rate != math.Round(rate) {
		c.Set(keyExactRate, decimal(rate))
	}
	if bits.OnesCount32(c.Speakers) > channels {
		c.Speakers = 0
	}
	return c
}
