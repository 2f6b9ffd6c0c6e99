package wavio

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// tagReaders has the reader of each chunk that holds tags.
var tagReaders = map[string]func(m *Metadata, body []byte, order binary.ByteOrder){
	"LIST": readInfo, "bext": readBroadcast, "guan": readGuano, "auxi": readReceiver, "id3 ": readID3, "ID3 ": readID3,
}

// appendTagChunks puts each of m's tags in the chunk that is meant for it, or else in an ID3 tag. It empties m.
func appendTagChunks(dst []byte, m *Metadata, rate int) []byte {
	add := func(id string, body []byte) {
		if len(body) > 0 {
			dst = appendChunk(dst, id, body)
		}
	}
	add("bext", takeBroadcast(m))
	add("LIST", takeInfo(m))
	add("guan", takeGuano(m))
	add("auxi", takeReceiver(m, rate))
	if len(m.Tags) > 0 {
		add("id3 ", tagtext.AppendID3(nil, m.pairs()))
	}
	return dst
}

func (m *Metadata) pairs() [][2]string {
	pairs := make([][2]string, len(m.Tags))
	for i, t := range m.Tags {
		pairs[i] = [2]string{cleanText(t.Key), cleanText(t.Value)}
	}
	return pairs
}

// take removes and returns the first value of a key, if it fits in size bytes.
func (m *Metadata) take(key string, size int) string {
	i := m.index(key)
	if i < 0 || len(m.Tags[i].Value) > size {
		return ""
	}
	value := m.Tags[i].Value
	m.Tags = slices.Delete(m.Tags, i, i+1)
	return value
}

func readID3(m *Metadata, b []byte, _ binary.ByteOrder) { tagtext.ID3(b, m.Add) }

// infoKeys names the items of a LIST INFO chunk. Others are "info." and their four letters.
var infoKeys = [][2]string{
	{"INAM", "title"}, {"IART", "artist"}, {"IPRD", "album"}, {"ITRK", "tracknumber"}, {"IPRT", "tracknumber"},
	{"ICMT", "comment"}, {"ICRD", "date"}, {"IGNR", "genre"}, {"ICOP", "copyright"}, {"ISFT", "software"},
	{"IENG", "engineer"}, {"ITCH", "technician"}, {"IKEY", "keywords"}, {"ISBJ", "subject"}, {"ISRC", "source"},
	{"IMED", "medium"}, {"IARL", "location"},
}

// readInfo finds each item whether or not the one before is padded.
func readInfo(m *Metadata, b []byte, order binary.ByteOrder) {
	if !source.HasAt(b, 0, "INFO") {
		return
	}
	for b = b[4:]; len(b) >= 8 && printable(string(b[:4])); {
		id, size := string(b[:4]), int(min(order.Uint32(b[4:]), uint32(len(b)-8)))
		key := "info." + id
		if i := slices.IndexFunc(infoKeys, func(k [2]string) bool { return strings.EqualFold(k[0], id) }); i >= 0 {
			key = infoKeys[i][1]
		}
		m.Add(key, string(b[8:8+size]))
		b = bytes.TrimLeft(b[8+size:], "\x00 ")
	}
}

func takeInfo(m *Metadata) (b []byte) {
	m.Tags = slices.DeleteFunc(m.Tags, func(t Tag) bool {
		id, ok := cutKey(t.Key, "info.")
		if i := slices.IndexFunc(infoKeys, func(k [2]string) bool { return strings.EqualFold(k[1], t.Key) }); i >= 0 {
			id = infoKeys[i][0]
		} else if !ok || len(id) != 4 {
			return false
		}
		// Some readers expect no pad byte and some need one, so the text itself is made even.
		text := cleanText(t.Value) + "\x00\x00"
		b = appendChunk(b, id, []byte(text[:len(text)&^1]))
		return true
	})
	if b == nil {
		return nil
	}
	return append([]byte("INFO"), b...)
}

func cutKey(key, prefix string) (string, bool) {
	if len(key) > len(prefix) && strings.EqualFold(key[:len(prefix)], prefix) {
		return key[len(prefix):], true
	}
	return "", false
}

// The fields of a Broadcast Wave bext chunk (EBU Tech 3285).
var broadcastTexts = []struct {
	key      string
	at, size int
}{
	{"bext.description", 0, 256}, {"bext.originator", 256, 32}, {"bext.reference", 288, 32}, {keyBextDate, 320, 10}, {keyBextTime, 330, 8},
}

const bextSampleAt, bextVersionAt, bextUMIDAt, bextUMIDSize, bextHistoryAt = 338, 346, 348, 64, 602

func readBroadcast(m *Metadata, b []byte, order binary.ByteOrder) {
	b = append(slices.Clone(b), make([]byte, max(0, bextHistoryAt-len(b)))...)
	for _, field := range broadcastTexts {
		m.Add(field.key, string(b[field.at:field.at+field.size]))
	}
	if n := uint64(order.Uint32(b[bextSampleAt:])) | uint64(order.Uint32(b[bextSampleAt+4:]))<<32; n != 0 {
		m.Add(keyBextSample, strconv.FormatUint(n, 10))
	}
	m.Add("bext.umid", hex.EncodeToString(bytes.TrimRight(b[bextUMIDAt:][:bextUMIDSize], "\x00")))
	m.Add("bext.history", string(b[bextHistoryAt:]))
}

// takeBroadcast makes a chunk of version 1, which has no figures of loudness to go stale.
func takeBroadcast(m *Metadata) []byte {
	b, before := make([]byte, bextHistoryAt), len(m.Tags)
	for _, field := range broadcastTexts {
		copy(b[field.at:], m.take(field.key, field.size))
	}
	n, _ := strconv.ParseUint(m.take(keyBextSample, 20), 10, 64) // 0 means none
	binary.LittleEndian.PutUint64(b[bextSampleAt:], n)
	b[bextVersionAt] = 1
	umid, _ := hex.DecodeString(m.take("bext.umid", 2*bextUMIDSize))
	copy(b[bextUMIDAt:], umid)
	if history := m.take("bext.history", maxTagSize); history != "" {
		b = append(b, history+"\r\n"...)
	}
	if len(m.Tags) == before {
		return nil
	}
	return b
}

// readGuano reads the "key: value" lines that bat detectors write.
func readGuano(m *Metadata, b []byte, _ binary.ByteOrder) {
	for line := range strings.Lines(string(b)) {
		key, value, _ := strings.Cut(line, ":")
		m.Add("guano."+strings.TrimPrefix(strings.TrimSpace(key), "GUANO|"), value)
	}
}

// longestLength bounds the line that states GUANO's length. Its room is always
// kept, since the header is written before the length is known.
const longestLength = 64

func takeGuano(m *Metadata) (b []byte) {
	version, length := m.take("guano.Version", maxTagSize), m.take(keyGuanoLen, longestLength/2)
	m.Tags = slices.DeleteFunc(m.Tags, func(t Tag) bool {
		key, ok := cutKey(t.Key, "guano.")
		if ok = ok && !strings.ContainsAny(key, ":\n"); ok {
			b = fmt.Appendf(b, "%s: %s\n", key, strings.ReplaceAll(cleanText(t.Value), "\n", `\n`))
		}
		return ok
	})
	if b == nil {
		return nil
	}
	if version == "" || strings.Contains(version, "\n") {
		version = "1.0"
	}
	if length != "" {
		length = "Length: " + length + "\n"
	}
	b = fmt.Appendf(nil, "GUANO|Version: %s\n%s%-*s", version, b, longestLength, length)
	return append(b, " "[:len(b)%2]...)
}

// SDR programs write an auxi chunk: two Windows SYSTEMTIMEs, for start and stop, and then
// the centre frequency and the rate. SDR Console writes XML under the same name.
const auxiCenterAt, auxiSize = 32, 68

var consoleCenter, consoleStart = regexp.MustCompile(`RadioCenterFreq="(\d+)"`), regexp.MustCompile(`UTCSeconds="(\d{1,11})"`)

func readReceiver(m *Metadata, b []byte, order binary.ByteOrder) {
	if text := strings.ReplaceAll(string(b), "\x00", ""); strings.Contains(text, "<?xml") {
		if p := consoleCenter.FindStringSubmatch(text); p != nil {
			m.Add(keyCenter, p[1])
		}
		if p := consoleStart.FindStringSubmatch(text); p != nil {
			n, _ := strconv.ParseInt(p[1], 10, 64) // digits
			m.Add(keyIQStart, formatTime(time.Unix(n, 0).UTC(), true))
		}
		return
	}
	if len(b) < auxiCenterAt+4 {
		return
	}
	if hz := order.Uint32(b[auxiCenterAt:]); hz > 0 {
		m.Add(keyCenter, fmt.Sprint(hz))
	}
	field := func(i int) int { return int(order.Uint16(b[2*i:])) }
	t := time.Date(field(0), time.Month(field(1)), field(3), field(4), field(5), field(6), field(7)*1e6, time.UTC)
	if t.Year() == field(0) && t.Day() == field(3) && t.Year() > 1900 {
		m.Add(keyIQStart, formatTime(t, false))
	}
}

// takeReceiver leaves in m what the chunk cannot hold exactly.
func takeReceiver(m *Metadata, rate int) []byte {
	hz := m.Center()
	if hz < 1 || hz > math.MaxUint32 || hz != math.Round(hz) {
		return nil
	}
	m.Set(keyCenter, "")
	b := make([]byte, auxiSize)
	binary.LittleEndian.PutUint32(b[auxiCenterAt:], uint32(hz))
	binary.LittleEndian.PutUint32(b[auxiCenterAt+4:], uint32(rate))
	if t, zoned := parseTime(m.Get(keyIQStart)); !t.IsZero() && !zoned && t.Nanosecond()%1e6 == 0 {
		m.Set(keyIQStart, "")
		for i, n := range []int{t.Year(), int(t.Month()), int(t.Weekday()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1e6} {
			binary.LittleEndian.PutUint16(b[2*i:], uint16(n))
		}
	}
	return b
}
