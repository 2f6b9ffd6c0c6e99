package survey

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/spectro/spectro/spectral/npy"
)

// The members of a saved timeline.
const (
	indexName  = "timeline.json"
	powersName = "power.npy"
)

// A TimelineInfo says what a saved timeline is, for whoever loads it.
type TimelineInfo struct {
	// Part of Parts, counted from 1, says which share of the recordings it holds. Both are 0 for all.
	Part  int `json:"part"`
	Parts int `json:"parts"`

	Title          string `json:"title"`
	Zone           string `json:"zone"`                      // the name of the time zone in which to show it
	Recordings     int    `json:"recordings"`                // in all parts
	ChannelNumbers []int  `json:"channel_numbers,omitempty"` // of the channels in the recordings, if some were chosen
}

type index struct {
	TimelineInfo
	TimelineConfig
	Pieces []piece `json:"pieces"`
}

// Save writes the timeline as a NumPy .npz archive. Its timeline.json has the info,
// the settings, and a list of pieces: what one recording gave one column of one
// channel. Its power.npy has a row of bins for each piece, where a full-scale sine is 1.
func (t *Timeline) Save(w io.Writer, info TimelineInfo) error {
	if t.bins == 0 || w == nil {
		return errZero
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sort()
	archive := zip.NewWriter(w)
	member, err := archive.Create(indexName)
	if err == nil {
		err = json.NewEncoder(member).Encode(index{info, t.cfg, t.pieces})
	}
	if err == nil {
		member, err = archive.CreateHeader(&zip.FileHeader{Name: powersName}) // noise does not compress
	}
	if err == nil {
		_, err = member.Write(npy.Header{Type: npy.Float32, Shape: []int{len(t.pieces), t.bins}}.Bytes())
	}
	for i := 0; i < len(t.pieces) && err == nil; i++ {
		var row []byte
		if row, err = t.store.bytes(t.pieces[i].row); err == nil {
			_, err = member.Write(row)
		}
	}
	if err != nil {
		return err
	}
	return archive.Close()
}

// ErrNotTimeline reports a file that [Timeline.Save] did not write, or that is damaged.
var ErrNotTimeline = errors.New("survey: not a saved timeline")

// LoadTimeline reads files that [Timeline.Save] wrote, and merges them. They must have
// the same settings and be all the parts of one timeline, each once. The result is
// what a single timeline of all their recordings would be.
func LoadTimeline(names ...string) (t *Timeline, info TimelineInfo, err error) {
	owners := map[int]string{}
	defer func() {
		if err != nil && t != nil {
			_ = t.Close() // its contents are of no use
			t = nil
		}
	}()
	for _, name := range names {
		err := readSaved(name, func(x index, powers io.Reader) (err error) {
			if owner, taken := owners[x.Part]; taken {
				return fmt.Errorf("it holds the same part of a timeline as %s", owner)
			}
			if owners[x.Part] = name; t == nil {
				if t, err = NewTimeline(nil, x.TimelineConfig); err != nil {
					return fmt.Errorf("%w: %w", ErrNotTimeline, err)
				}
				info = x.TimelineInfo
			}
			if x.Parts != info.Parts || x.Recordings != info.Recordings || !slices.Equal(x.ChannelNumbers, info.ChannelNumbers) || !x.agrees(t.cfg) {
				return fmt.Errorf("it was made from other recordings, or with other settings, than %s", names[0])
			}
			return t.load(x, powers)
		})
		if err != nil {
			return t, info, &fs.PathError{Op: "merge", Path: name, Err: err}
		}
	}
	for part := 1; part <= info.Parts; part++ {
		if owners[part] == "" {
			return t, info, fmt.Errorf("survey: part %d of %d is missing, and would look like a gap", part, info.Parts)
		}
	}
	if t == nil {
		return nil, info, errors.New("survey: no file to load a timeline from")
	}
	info.Part, info.Parts = 0, 0
	return t, info, nil
}

// agrees reports whether two timelines have the same columns and bins.
func (c TimelineConfig) agrees(d TimelineConfig) bool {
	same := c.Start.Equal(d.Start)
	c.Start, c.Duration = d.Start, d.Duration
	return same && c == d
}

func readSaved(name string, use func(x index, powers io.Reader) error) error {
	archive, err := zip.OpenReader(name)
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		return pe.Err
	} else if err != nil {
		return ErrNotTimeline
	}
	defer archive.Close()
	text, errText := archive.Open(indexName)
	powers, errPowers := archive.Open(powersName)
	if errText != nil || errPowers != nil {
		return ErrNotTimeline
	}
	stat, err := powers.Stat()
	if err != nil {
		return err
	}
	var x index
	// A piece's entry is at most a few times as long as the shortest row.
	if err := json.NewDecoder(io.LimitReader(text, 1<<20+16*stat.Size())).Decode(&x); err != nil {
		return fmt.Errorf("%w: %w", ErrNotTimeline, err)
	}
	if x.Part < min(1, x.Parts) || x.Part > x.Parts {
		return fmt.Errorf("%w: it claims to be part %d of %d", ErrNotTimeline, x.Part, x.Parts)
	}
	return use(x, powers)
}

func (t *Timeline) load(x index, powers io.Reader) error {
	h, err := npy.ReadHeader(powers)
	if err != nil || h.Type != npy.Float32 || h.Fortran || !slices.Equal(h.Shape, []int{len(x.Pieces), t.bins}) || x.checkSpan(x.Duration) != nil {
		return fmt.Errorf("%w: its powers do not match its index", ErrNotTimeline)
	}
	t.cfg.Duration = max(t.cfg.Duration, x.Duration)
	b, row := make([]byte, 4*t.bins), make([]float32, t.bins)
	for _, p := range x.Pieces {
		if p.Seconds < 0 || x.checkSpan(p.Start+p.Seconds) != nil {
			return fmt.Errorf("%w: it has a piece of %g s at %g s", ErrNotTimeline, p.Seconds, p.Start)
		}
		if _, err := io.ReadFull(powers, b); err != nil {
			return fmt.Errorf("%w: %w", ErrNotTimeline, err)
		}
		decodeRow(row, b)
		if err := t.add(p, row); err != nil {
			return err
		}
	}
	if _, err := io.Copy(io.Discard, powers); err != nil { // its checksum is tested at its end
		return fmt.Errorf("%w: %w", ErrNotTimeline, err)
	}
	return nil
}
