package window

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

var names = [...]string{
	hann: "hann", hamming: "hamming", blackman: "blackman", blackmanHarris: "blackman-harris",
	flatTop: "flat-top", rectangular: "rectangular", kaiser: "kaiser", tukey: "tukey", gaussian: "gaussian",
	custom: "custom",
}

// byName has the windows under their names without separators, and under the
// names that scipy and sox use.
var byName = map[string]Window{
	"hann": Hann(), "hanning": Hann(), "hamming": Hamming(), "blackman": Blackman(),
	"blackmanharris": BlackmanHarris(), "flattop": FlatTop(),
	"rectangular": Rectangular(), "rect": Rectangular(), "boxcar": Rectangular(),
	"kaiser": Kaiser(8.6), "tukey": Tukey(0.5), "gaussian": Gaussian(0), "gauss": Gaussian(0),
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

// Parse returns the window written as NAME[:PARAMETER][:symmetric|:periodic], such as
// "hann", "kaiser:12" or "hamming:symmetric". The names are hann, hamming,
// blackman, blackman-harris, flat-top, rectangular, kaiser (beta 8.6 unless
// given), tukey (alpha 0.5) and gaussian (sigma an eighth of the length).
// Letter case, and hyphens, underscores and spaces in the name, do not matter.
func Parse(s string) (Window, error) {
	fields := strings.Split(strings.ToLower(s), ":")
	for i, f := range fields {
		fields[i] = strings.TrimSpace(f)
	}
	w, ok := byName[separators.Replace(fields[0])]
	if !ok {
		return Window{}, fmt.Errorf("window: unknown window %q; want one of %s", s, strings.Join(names[hann:custom], ", "))
	}
	args := fields[1:]
	if last := len(args) - 1; last >= 0 && (args[last] == "symmetric" || args[last] == "periodic") {
		w.symmetric, args = args[last] == "symmetric", args[:last]
	}
	if len(args) == 0 {
		return w, nil
	}
	if w.shape != kaiser && w.shape != tukey && w.shape != gaussian {
		return Window{}, fmt.Errorf("window: %q: %s takes no parameter", s, names[w.shape])
	}
	var err error
	if w.param, err = strconv.ParseFloat(args[0], 64); err != nil || len(args) > 1 {
		return Window{}, fmt.Errorf("window: %q: want one number after the name, as in kaiser:8.6", s)
	}
	if err := w.check(); err != nil {
		return Window{}, err
	}
	return w, nil
}

// String returns w as [Parse] reads it, or "custom".
func (w Window) String() string {
	s := names[cmp.Or(w.shape, hann)]
	if w.shape == kaiser || w.shape == tukey || w.param != 0 {
		s += ":" + strconv.FormatFloat(w.param, 'g', -1, 64)
	}
	if w.symmetric && w.shape != custom {
		s += ":symmetric"
	}
	return s
}
