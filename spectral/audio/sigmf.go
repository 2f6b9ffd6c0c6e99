package audio

import (
	"archive/tar"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/wavio"
)

// sigmfMeta is what is used of a SigMF recording's metadata.
type sigmfMeta struct {
	Global struct {
		Type        string  `json:"core:datatype"`
		Rate        float64 `json:"core:sample_rate"`
		Channels    int     `json:"core:num_channels"`
		Dataset     string  `json:"core:dataset"`
		Trailing    int64   `json:"core:trailing_bytes"`
		Offset      int64   `json:"core:offset"`
		Description string  `json:"core:description"`
		Author      string  `json:"core:author"`
		License     string  `json:"core:license"`
		Hardware    string  `json:"core:hw"`
	} `json:"global"`
	Captures []struct {
		First  int64   `json:"core:sample_start"`
		Center float64 `json:"core:frequency"`
		Time   string  `json:"core:datetime"`
		Header int64   `json:"core:header_bytes"`
	} `json:"captures"`
}

func readSigMFMeta(in io.Reader) (meta sigmfMeta, err error) {
	const most = 64 << 20
	s := source.New(in)
	if s.Has(0, "\ufeff") {
		s.Skip(3)
	}
	if err := json.NewDecoder(io.LimitReader(s, most)).Decode(&meta); err != nil {
		return meta, invalid("its SigMF metadata is damaged, or over %d MiB: %v", most>>20, err)
	}
	return meta, nil
}

// openSigMF opens the pair of files of which name is either.
func (r *Reader) openSigMF(name string) error {
	base := strings.TrimSuffix(name, filepath.Ext(name))
	metaName, dataName := base+".sigmf-meta", name
	if extension(name) == "sigmf-meta" {
		metaName, dataName = name, base+".sigmf-data"
	}
	s, err := r.openFile(metaName)
	if err != nil && name != metaName && r.cfg.Format != "" {
		if s, err = r.openFile(name); err != nil {
			return err
		}
		return r.openRaw(s, r.cfg.Format)
	} else if err != nil {
		return partner(err, name, metaName)
	}
	meta, err := readSigMFMeta(s)
	if err != nil {
		return err
	}
	if other := meta.Global.Dataset; other != "" && name == metaName {
		if !filepath.IsLocal(other) || filepath.Base(other) != other {
			return invalid("its SigMF metadata names the samples %q; want a file in the same folder", other)
		}
		dataName = filepath.Join(filepath.Dir(name), other)
	}
	if s, err = r.openFile(dataName); err != nil {
		return partner(err, name, dataName)
	}
	return r.startSigMF(s, meta, s.Size)
}

func partner(err error, named, opened string) error {
	if named == opened {
		return err
	}
	return invalid("a SigMF recording is two files, and the other does not open: %v", errors.Unwrap(err))
}

// openSigMFArchive opens the first recording in a tar file.
func (r *Reader) openSigMFArchive(s *source.Source) error {
	s, err := r.seekable(s)
	if err != nil {
		return err
	}
	members, first := map[string][2]int64{}, ""
	for {
		// A reader for each member leaves it to the source to pass over the samples.
		h, err := tar.NewReader(s).Next()
		if err != nil || len(members) > 1<<16 {
			break
		}
		members[h.Name] = [2]int64{s.Pos, h.Size}
		if base, ok := strings.CutSuffix(h.Name, ".sigmf-meta"); ok && first != "" {
			r.warn(wavio.Unread, "the archive holds several recordings; only %s was read", filepath.Base(first))
		} else if ok {
			first = base
		}
		s.Skip(h.Size + -h.Size&511)
	}
	text, data := members[first+".sigmf-meta"], members[first+".sigmf-data"]
	if first == "" || data[0] == 0 {
		return invalid("the archive holds no pair of .sigmf-meta and .sigmf-data")
	}
	s.MoveTo(text[0])
	meta, err := readSigMFMeta(io.LimitReader(s, text[1]))
	if err != nil {
		return err
	}
	s.MoveTo(data[0])
	return r.startSigMF(s, meta, data[1])
}

var sigmfType = regexp.MustCompile(`^([cr])(f32|f64|[iu](?:8|16|32))(_le|_be)?$`)

// startSigMF starts the samples at s, which has size bytes of them, or -1 if it is a pipe.
func (r *Reader) startSigMF(s *source.Source, meta sigmfMeta, size int64) error {
	g := meta.Global
	t := sigmfType.FindStringSubmatch(g.Type)
	if t == nil {
		return invalid("its SigMF type is %.20q; want one such as cf32_le, ci16_le or cu8", g.Type)
	}
	bits, _ := strconv.Atoi(t[2][1:]) // digits
	f := pcm.New(map[byte]pcm.Kind{'f': pcm.Float, 'i': pcm.Signed, 'u': pcm.Unsigned}[t[2][0]], bits/8, t[3] == "_be")
	if t[1]+t[2] == "cu8" {
		f = centredBytes
	}
	r.info = Info{Container: "SigMF", Rate: cmp.Or(g.Rate, r.cfg.Rate), Channels: cmp.Or(g.Channels, 1), IQ: t[1] == "c"}
	if r.info.Rate == 0 {
		return failure(ErrNoRate, "its SigMF metadata has no core:sample_rate")
	}
	if err := checkShape(r.info.Rate, r.info.Channels); err != nil {
		return invalid("its SigMF metadata says %v", err)
	}
	if r.info.IQ {
		r.info.Channels *= 2
	}
	for _, tag := range [][2]string{{"comment", g.Description}, {"artist", g.Author}, {"license", g.License}, {"hardware", g.Hardware}} {
		r.metadata.Add(tag[0], tag[1])
	}
	for i, c := range meta.Captures {
		switch {
		case i == 0:
			if r.info.IQ {
				r.metadata.SetCenter(c.Center)
			}
			if start, err := time.Parse(time.RFC3339, strings.TrimSuffix(c.Time, "Z")+"Z"); err == nil {
				r.metadata.Set("iq.start", start.Format(time.RFC3339Nano))
				r.metadata.Skip(-float64(max(0, c.First-g.Offset)) / r.info.Rate)
			} else if start, err := time.Parse(time.RFC3339, c.Time); err == nil {
				r.metadata.Set("iq.start", start.Format(time.RFC3339Nano))
			}
			s.Skip(c.Header)
			size -= max(0, c.Header)
		case c.Header != 0:
			return invalid("its samples have headers among them (core:header_bytes); convert it to a conforming SigMF recording")
		case c.Center != 0 && c.Center != meta.Captures[0].Center:
			r.warn(wavio.Inconsistent, "the receiver is retuned to %.10g Hz after %s; frequencies are given for the first tuning",
				c.Center, r.length(c.First-g.Offset))
		}
	}
	frames := int64(-1)
	if size -= max(0, g.Trailing); s.Seekable() && s.Pos+size != s.Size {
		frames = max(0, size) / int64(f.Width*r.info.Channels)
	}
	return r.ownRate(r.startSamples(s, f, frames))
}
