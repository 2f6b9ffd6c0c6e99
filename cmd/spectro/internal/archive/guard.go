package archive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
)

// A Guard keeps results from replacing the recordings in the folders that a run
// was given, which are not all inputs: the folder of the results is not searched.
type Guard struct {
	console *console.Console
	folders []string          // resolved, each with a separator at its end
	inputs  map[string]bool   // resolved
	tables  bool              // some inputs are .csv or .npy
	aside   []input.Recording // those in the folder of the results
}

// FindApart is Find for a run that puts results in a folder, whose recordings it
// leaves out. It also reports whether args named any folder.
func (b *Batch) FindApart(args []string, results string) (found []input.Recording, folders bool, g *Guard) {
	g = &Guard{console: b.Console}
	if results != "" {
		results = input.Resolve(results)
	}
	all, folders := b.Selection.Find(b.Console, args, results)
	for _, r := range all {
		if r.Aside {
			g.aside = append(g.aside, r)
		} else {
			found, g.tables = append(found, r), g.tables || slices.Contains([]string{"csv", "npy"}, input.Extension(r.Path))
		}
	}
	for _, arg := range args {
		if stat := input.Stat(arg); stat != nil && stat.IsDir() {
			g.folders = append(g.folders, input.Within(input.Resolve(arg), ""))
		}
	}
	if len(g.aside) > 0 { // it may have been reached by a link
		g.folders = append(g.folders, input.Within(results, ""))
	}
	return found, folders, g
}

// Keep has Check refuse these inputs too, for results whose names are not known in advance.
func (g *Guard) Keep(inputs []string) {
	g.inputs = map[string]bool{}
	for _, path := range inputs {
		g.inputs[input.Resolve(path)] = true
	}
}

// Check refuses a target that is an input, and has one that may be a recording in one of the folders kept.
func (g *Guard) Check(t *output.Target) error {
	if len(g.folders)+len(g.inputs) == 0 || t.Drawn() || !t.Taken() {
		return nil
	}
	path := input.Resolve(t.Path)
	if g.inputs[path] {
		return fmt.Errorf("its result would replace the input %s, which is never overwritten; choose another folder for the results", t.Path)
	}
	// Tables are recordings only where they are read as such, and are otherwise for --force to decide.
	t.Kept = (t.Sound() || g.tables) && slices.ContainsFunc(g.folders, func(folder string) bool { return strings.HasPrefix(path, folder) })
	return nil
}

// warnOfStrays reports recordings that were left out for being in the folder of the results, and are none.
func (g *Guard) warnOfStrays(tasks []task) {
	if len(g.aside) == 0 {
		return
	}
	results := map[string]bool{}
	for _, t := range tasks {
		results[input.Resolve(t.target.Path)] = true
	}
	for _, r := range g.aside {
		if t := (output.Target{Path: r.Path, Format: input.Extension(r.Path)}); t.Sound() && !results[input.Resolve(r.Path)] && t.Foreign() {
			g.console.Warnf("recordings in the folder of the results, such as %s, are left out", r.Path)
			return
		}
	}
}
