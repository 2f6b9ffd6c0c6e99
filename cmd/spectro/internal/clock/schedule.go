package clock

import (
	"cmp"
	"context"
	"errors"
	"math"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/spectral/survey"
)

// An Entry is what a recording's header says of its place in time.
type Entry struct {
	survey.Recording // of the whole file

	Name         string
	Err          error   // why it has no start
	From, Length float64 // of the selected part
	Before       float64 // the total Duration of the entries before it
	Rate, Center float64 // a Rate of 0 marks a file that could not be opened
	Channels     int
	IQ           bool
	Overlaps     string // the name of an earlier recording whose time it shares

	promised bool // Duration is only the header's word
}

func describe(in *input.Input) Entry {
	info := in.Info()
	e := Entry{
		Name: in.Name, From: in.Start, Length: float64(in.LikelyFrames()) / in.Rate,
		Rate: in.Rate, Center: in.Center, Channels: in.Channels, IQ: in.IQ, promised: !info.Exact,
	}
	if e.Start, e.Zoned = in.StatedStart(); info.Seekable {
		e.Duration = float64(max(0, info.Frames)) / in.Rate
	}
	return e
}

// A Schedule is the places in time of all the recordings of a run, in all its shards.
type Schedule struct {
	Entries []Entry // in the order of the recordings; none for a single one without --shard
	zone    Zone
	byName  map[string]int
}

// Schedule reads the headers of the recordings, and returns them without those named twice.
// A single one is left for Of, since it may be a pipe.
func (z Zone) Schedule(ctx context.Context, b *archive.Batch, args []string, results string) (*Schedule, []input.Recording, *archive.Guard) {
	s := &Schedule{zone: z, byName: map[string]int{}}
	found, _, guard := b.FindApart(args, results)
	seen := map[string]bool{}
	found = slices.DeleteFunc(found, func(r input.Recording) bool {
		path, _ := filepath.Abs(r.Path) // it fails for all or none
		again := seen[cmp.Or(path, r.Path)]
		seen[cmp.Or(path, r.Path)] = true
		return again
	})
	if _, parts := b.Shard(); len(found) < 2 && parts == 0 {
		return s, found, guard
	}
	s.Entries = make([]Entry, len(found))
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(found) && ctx.Err() == nil; i++ {
		s.byName[found[i].Path] = i
		g.Go(func() error {
			s.Entries[i] = scan(b, found[i], false)
			return nil
		})
	}
	_ = g.Wait() // a bad file is reported when its turn comes
	z.place(s.Entries)

	for _, earlier := range s.clashes() {
		// A recorder that lost power leaves a header that promises too much.
		if earlier >= 0 && s.Entries[earlier].promised {
			e, counted := &s.Entries[earlier], scan(b, found[earlier], true)
			e.Duration, e.Length, e.promised = counted.Duration, counted.Length, false
		}
	}
	before := 0.0
	for i, earlier := range s.clashes() {
		e := &s.Entries[i]
		if e.Before, before = before, before+e.Duration; earlier >= 0 {
			e.Overlaps = s.Entries[earlier].Name
		}
	}
	return s, found, guard
}

var errPipe = errors.New("a pipe cannot be put in order with other recordings")

// scan describes a recording. It counts the frames of one whose header can only guess them, or if told to.
func scan(b *archive.Batch, r input.Recording, count bool) Entry {
	if stat := input.Stat(r.Path); stat == nil || !stat.Mode().IsRegular() {
		return Entry{Name: r.Path, Err: errPipe}
	}
	in, err := r.Open(b.Console, b.Selection)
	if err != nil {
		return Entry{Name: r.Path, Err: err}
	}
	defer in.Close()
	e := describe(in)
	if info := in.Info(); !info.Exact && (count || info.Frames < 0 || info.Container != "FLAC") {
		if frames, err := in.Reader().Count(); err == nil {
			e.Duration, e.promised = float64(frames)/in.Rate, false
			e.Length = max(0, min(e.Duration, cmp.Or(b.Selection.End, math.Inf(1)))-e.From)
			e.Length = min(e.Length, cmp.Or(b.Selection.Duration, math.Inf(1)))
		}
	}
	return e
}

func (s *Schedule) clashes() []int {
	recordings := make([]survey.Recording, len(s.Entries))
	for i, e := range s.Entries {
		recordings[i] = e.Recording
	}
	return survey.Overlaps(recordings)
}

// Of returns the entry of an open recording.
func (s *Schedule) Of(in *input.Input) Entry {
	if i, ok := s.byName[in.Name]; ok && s.Entries[i].Rate > 0 {
		return s.Entries[i]
	}
	alone := []Entry{describe(in)}
	if s.zone.place(alone); len(s.Entries) > 0 {
		alone[0].Err = errPipe
	}
	return alone[0]
}
