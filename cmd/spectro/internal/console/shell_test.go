package console

import "testing"

func TestQuoting(t *testing.T) {
	for _, c := range [][3]string{ // a word, for sh, and for Windows
		{"a.wav", "a.wav", "a.wav"},
		{`C:\in\a.wav`, `'C:\in\a.wav'`, `C:\in\a.wav`},
		{"it's a & b", `'it'\''s a & b'`, `"it's a & b"`},
		{`my card\`, `'my card\'`, `"my card\\"`},
		{"$5's", `'$5'\''s'`, `'$5''s'`},
		{"", "''", `""`},
	} {
		if got := [3]string{c[0], quoteFor("linux", c[0]), quoteFor("windows", c[0])}; got != c {
			t.Errorf("got %q, want %q", got, c)
		}
	}
}
