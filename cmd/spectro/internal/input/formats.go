package input

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
)

// ffmpeg is the program that decodes the formats that spectro does not.
const ffmpeg = "ffmpeg"

// A class is how a folder's search treats the files with some extension.
type class int

const (
	other     class = iota
	lossless        // always taken
	decodable       // taken, unless a lossless file has the same name
	foreign         // likewise, if there is FFmpeg
	bare            // taken if --input-format says what it holds
	table           // often only describes the recordings, so it is taken if there are none, or with --input-rate
)

var classes = func() map[string]class {
	m := map[string]class{}
	for c, extensions := range map[class]string{
		lossless:  "wav wave flac w64 rf64 bwf",
		decodable: "mp3 ogg oga opus aif aiff aifc cu8 cs8 sc8 cs16 sc16 cf32 fc32 cfile sigmf sigmf-data",
		foreign:   "m4a m4b aac wma caf webm mka wv ape tta amr 3gp ac3 mp2 au snd sph spx dsf dff mp4 m4v mov mkv avi",
		bare:      "raw pcm iq bin dat",
		table:     "csv tsv npy",
	} {
		for ext := range strings.FieldsSeq(extensions) {
			m[ext] = c
		}
	}
	return m
}()

// sift returns the recordings to work on among the files that were found in a folder, and says what it leaves out.
func (s Selection) sift(con *console.Console, folder string, found []Recording) []Recording {
	stem := func(r Recording) string { return strings.TrimSuffix(r.Rel, filepath.Ext(r.Rel)) }
	originals, sound := map[string]bool{}, false
	for _, r := range found {
		c := classes[Extension(r.Rel)]
		originals[stem(r)] = originals[stem(r)] || c == lossless
		sound = sound || !r.Aside && (c == lossless || c == decodable || c == foreign || c == bare && s.Format.Format != "")
	}
	_, noFFmpeg := exec.LookPath(ffmpeg)
	var copies, unreadable, unknown []string
	found = slices.DeleteFunc(found, func(r Recording) bool {
		ext := Extension(r.Rel)
		switch c := classes[ext]; {
		case r.Err != nil || r.Aside || c == lossless:
			return false
		case c == table:
			return sound && s.Format.Rate == 0 || originals[stem(r)]
		case c == bare && s.Format.Format == "":
			if ext != "bin" && ext != "dat" {
				unknown = append(unknown, r.Path)
			}
		case originals[stem(r)]:
			copies = append(copies, r.Path)
		case c == foreign && noFFmpeg != nil:
			unreadable = append(unreadable, r.Path)
		default:
			return false
		}
		return true
	})
	if len(copies) > 0 {
		con.Notef("%s: left out files that have the name of a WAV or FLAC file, such as %s (%d in all)", folder, copies[0], len(copies))
	}
	if len(unreadable) > 0 {
		con.Warnf("%s: left out audio that needs ffmpeg on the PATH, such as %s (%d in all)", folder, unreadable[0], len(unreadable))
	}
	if len(unknown) > 0 {
		con.Warnf("%s: left out raw samples, which need --input-format, such as %s (%d in all)", folder, unknown[0], len(unknown))
	}
	return found
}

// WithPartners returns the files that reading the given ones opens, which for SigMF are both of a pair.
func WithPartners(paths []string) []string {
	all := slices.Clip(paths)
	for _, path := range paths {
		if partner, paired := map[string]string{"sigmf-meta": ".sigmf-data", "sigmf-data": ".sigmf-meta"}[Extension(path)]; paired {
			all = append(all, strings.TrimSuffix(path, filepath.Ext(path))+partner)
		}
	}
	return all
}
