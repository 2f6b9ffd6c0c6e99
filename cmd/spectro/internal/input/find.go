package input

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
)

// A Recording is a file to work on.
type Recording struct {
	Path string
	Rel  string // its path below the folder that was named, or its base name
	Err  error  // why Path, a folder, gave no recordings

	// Aside marks one below the folder where the results go, which is no input.
	Aside bool
}

// Find expands the folders among args, in lexical order, and on Windows their
// wildcards. Recordings in the subfolder results, unless that is "", are marked Aside.
func (s Selection) Find(con *console.Console, args []string, results string) (found []Recording, folders bool) {
	if runtime.GOOS == "windows" { // whose shells leave this to each program
		args = expandWildcards(args)
	}
	for _, arg := range args {
		if stat := Stat(arg); stat == nil || !stat.IsDir() {
			found = append(found, Recording{Path: arg, Rel: filepath.Base(arg)})
			continue
		}
		folders = true
		found = append(found, s.walk(con, arg, Stat(results))...)
	}
	return found, folders
}

// expandWildcards replaces each argument with * or ? by the names that it matches,
// if there are any, as Windows does: in either case, and with [ as itself.
func expandWildcards(args []string) (expanded []string) {
	for _, arg := range args {
		var matches []string
		if dir, pattern := filepath.Split(arg); strings.ContainsAny(arg, "*?") && Stat(arg) == nil {
			pattern = strings.ReplaceAll(strings.ToLower(pattern), "[", "[[]")
			dirs := []string{dir}
			if strings.ContainsAny(dir[len(filepath.VolumeName(dir)):], "*?") {
				dirs = expandWildcards([]string{dir[:len(dir)-1]})
			}
			for _, dir := range dirs {
				entries, _ := os.ReadDir(cmp.Or(dir, ".")) // what cannot be listed has no match
				for _, e := range entries {
					if ok, _ := filepath.Match(pattern, strings.ToLower(e.Name())); ok && !hidden(e.Name()) {
						matches = append(matches, Within(dir, e.Name()))
					}
				}
			}
		}
		if matches == nil {
			matches = []string{arg}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}

// systemFolders are what systems and file servers keep on a disk or a card, in lower case.
var systemFolders = []string{"$recycle.bin", "recycler", "system volume information", "lost+found", "__macosx", "@eadir", "#recycle"}

func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains(systemFolders, strings.ToLower(name))
}

// A walker searches one folder. It enters each folder below once, and by a link only if there is no other way.
type walker struct {
	folder  string
	results fs.FileInfo
	entered map[string]bool // by path without links
	links   []Recording     // to folders, still to be entered
	found   []Recording
}

func (s Selection) walk(con *console.Console, folder string, results fs.FileInfo) []Recording {
	w := walker{folder: folder, results: results, entered: map[string]bool{}, links: []Recording{{Path: Within(folder, "")}}}
	followed := 0
	for ; followed < len(w.links); followed++ { // entering one may add more
		w.enter(w.links[followed], Resolve(w.links[followed].Path))
	}
	if followed > 1 {
		key := strings.NewReplacer(string(filepath.Separator), "\x00")
		slices.SortFunc(w.found, func(a, b Recording) int { return strings.Compare(key.Replace(a.Rel), key.Replace(b.Rel)) })
	}
	w.found = s.sift(con, folder, w.found)
	if !slices.ContainsFunc(w.found, func(r Recording) bool { return !r.Aside }) {
		return append(w.found, Recording{Path: folder, Rel: filepath.Base(folder), Err: errors.New("the folder holds no recordings")})
	}
	return w.found
}

func (w *walker) enter(dir Recording, resolved string) {
	if w.entered[resolved] {
		return
	}
	w.entered[resolved] = true
	entries, err := os.ReadDir(dir.Path)
	if dir.Err = err; err != nil {
		w.found = append(w.found, dir)
	}
	for _, e := range entries {
		r := Recording{Rel: filepath.Join(dir.Rel, e.Name()), Aside: dir.Aside}
		r.Path = Within(w.folder, r.Rel)
		var stat fs.FileInfo
		if !e.Type().IsRegular() {
			stat = Stat(r.Path)
		}
		switch ext := Extension(r.Rel); {
		case hidden(e.Name()):
		case stat != nil && stat.IsDir():
			if r.Aside = r.Aside || os.SameFile(stat, w.results); e.IsDir() {
				w.enter(r, filepath.Join(resolved, e.Name()))
			} else {
				w.links = append(w.links, r)
			}
		case stat != nil && !stat.Mode().IsRegular():
		case classes[ext] != other:
			w.found = append(w.found, r)
		}
	}
}

// Resolve returns the absolute path, without links or dots, that path has or will have once its folders are made.
func Resolve(path string) string {
	if runtime.GOOS == "windows" { // where ".." is taken out before links are followed
		path, _ = filepath.Abs(path)
	} else if !filepath.IsAbs(path) {
		here, _ := os.Getwd() // without one, the path stays relative
		path = Within(here, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	dir, base := filepath.Split(strings.TrimRight(path, string(filepath.Separator)))
	if dir == "" || base == "" {
		return path
	}
	path = filepath.Join(Resolve(dir), base)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Within joins without cleaning, which would change the meaning of ".." after a link.
func Within(folder, rel string) string {
	if folder == "" {
		return rel
	}
	if !os.IsPathSeparator(folder[len(folder)-1]) {
		folder += string(filepath.Separator)
	}
	return folder + rel
}

// Open opens r, or returns the reason that it stands for none.
func (r Recording) Open(con *console.Console, s Selection) (*Input, error) {
	if r.Err != nil {
		return nil, console.About(r.Path, r.Err)
	}
	return Open(con, r.Path, s)
}

// Paths returns the path of each recording.
func Paths(found []Recording) []string {
	paths := make([]string, len(found))
	for i, r := range found {
		paths[i] = r.Path
	}
	return paths
}

// Extension returns that of a path in lower case, without its dot.
func Extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// Stat describes the file at path. It returns nil if there is none, and for "-".
func Stat(path string) fs.FileInfo {
	if stat, err := os.Stat(path); err == nil && path != console.Stdio {
		return stat
	}
	return nil
}
