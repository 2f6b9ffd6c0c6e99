package audio

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A csvLayout is how a table is written, as its first lines show.
type csvLayout struct {
	separator    rune // a space stands for any run of blanks, and 0 for a single column
	decimalComma bool
	first        int      // the line of the first row, from 0
	names        []string // of all columns; empty where there is none
	units        []string // from a line under the names
	numeric      []bool   // the columns that hold numbers or times
}

// split returns a line's cells, trimmed, and without the empty ones at its end. A comment has none.
func (l *csvLayout) split(dst []string, line string) []string {
	dst = dst[:0]
	switch trimmed := strings.TrimSpace(line); {
	case trimmed == "" || trimmed[0] == '#' || trimmed[0] == '%':
		return dst
	case l.separator == 0:
		dst = append(dst, strings.Trim(trimmed, `"`))
	case strings.Contains(line, `"`):
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = l.separator, true, l.separator != '\t'
		dst, _ = r.Read() // lazy quotes cannot fail
	case l.separator == ' ':
		dst = slices.AppendSeq(dst, strings.FieldsSeq(line))
	default:
		dst = slices.AppendSeq(dst, strings.SplitSeq(line, string(l.separator)))
	}
	for i := range dst {
		dst[i] = strings.TrimSpace(dst[i])
	}
	for len(dst) > 0 && dst[len(dst)-1] == "" {
		dst = dst[:len(dst)-1]
	}
	return dst
}

var (
	groupedByCommas = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
	groupedByPoints = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)
	groupedBySpaces = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([ \x{a0}\x{202f}'’]\d{3})+([.,]\d*)?$`)
	groupMarks      = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "")
	// splitFraction is a number with a decimal comma that no two columns would spell so.
	splitFraction = regexp.MustCompile(`^(-0,\d+|-?\d+,0\d+)$`)
	plainFraction = regexp.MustCompile(`^-?\d+(,\d+([eE][-+]?\d+)?)?$`)
)

// number reads a cell as a spreadsheet may have written it.
func (l *csvLayout) number(cell string) (float64, bool) {
	if !l.decimalComma || !strings.ContainsAny(cell, ".,") {
		if x, err := strconv.ParseFloat(cell, 64); err == nil && !strings.ContainsAny(cell, "xX_") {
			return x, true
		}
	}
	if cell = strings.Replace(cell, "−", "-", 2); groupedBySpaces.MatchString(cell) {
		cell = groupMarks.Replace(cell)
	}
	switch {
	case l.decimalComma && !strings.Contains(cell, "."):
	case l.decimalComma && groupedByPoints.MatchString(cell):
		cell = strings.ReplaceAll(cell, ".", "")
	case l.decimalComma:
		return 0, false
	case groupedByCommas.MatchString(cell):
		cell = strings.ReplaceAll(cell, ",", "")
	}
	if l.decimalComma {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(cell, 64)
	return x, err == nil && !strings.ContainsAny(cell, "xX_")
}

// isValue reports whether a cell is a number with either decimal mark, or a time.
func isValue(cell string) bool {
	_, point := (&csvLayout{}).number(cell)
	_, comma := (&csvLayout{decimalComma: true}).number(cell)
	return point || comma || cell != "" && clockCell.MatchString(cell)
}

// shape returns a letter for each cell, v for a value and t for text, and how many are values.
func shape(cells []string) (letters string, values int) {
	b := make([]byte, len(cells))
	for i, cell := range cells {
		if b[i] = 't'; isValue(cell) {
			b[i], values = 'v', values+1
		}
	}
	return string(b), values
}

// findLayout takes the separator under which most lines are alike and full of values.
func findLayout(lines []string) (best csvLayout, usual string) {
	most := 0.0
	for _, separator := range []rune{';', '\t', '|', ',', 0, ' '} {
		l, scores := csvLayout{separator: separator}, map[string]float64{}
		for _, line := range lines {
			cells := l.split(nil, line)
			letters, values := shape(cells)
			if values == 0 {
				continue
			}
			// Under a wrong separator a line is one cell, or holds some that are no values.
			scores[letters] += float64(values) / float64(len(cells)) * (1 + 0.01*float64(min(len(cells), 2)))
			if scores[letters] > most {
				best, usual, most = l, letters, scores[letters]
			}
		}
	}
	if best.separator == ',' && usual == "vv" && oneColumnOfFractions(lines) {
		best.separator, usual = 0, "v"
	}
	return best, usual
}

// oneColumnOfFractions tells numbers such as 0,25 from two columns of whole numbers.
func oneColumnOfFractions(lines []string) bool {
	evident, name := false, ""
	for _, line := range lines {
		switch line = strings.TrimSpace(line); {
		case plainFraction.MatchString(line):
			evident = evident || splitFraction.MatchString(line) || name != "" && !strings.Contains(name, ",")
		case line != "" && (line[0] == '-' || line[0] >= '0' && line[0] <= '9'):
			return false
		case line != "":
			name = line
		}
	}
	return evident
}

// readLayout works out a table from its first lines, and reports whether they hold one.
func readLayout(lines []string) (csvLayout, bool) {
	l, usual := findLayout(lines)
	if usual == "" {
		return l, false
	}
	// The rows start at the first of the usual kind. Before that, one that mostly is has a bad cell, and is reported.
	l.first = slices.IndexFunc(lines, func(line string) bool {
		letters, _ := shape(l.split(nil, line))
		return letters == usual
	})
	var above [][]string // lines of text, the nearest first
	for i := l.first - 1; i >= 0 && len(above) < 2; i-- {
		cells := l.split(nil, strings.TrimLeft(lines[i], "#% "))
		switch letters, values := shape(cells); {
		case len(cells) == 0:
		case len(above) == 0 && values > 0 && (letters[0] == 'v' || len(cells) == len(usual)) && !isComment(lines[i]) && (cells[0] != "" || !counts(cells[1:])):
			l.first = i
		default:
			above = append(above, cells)
		}
	}
	l.names, l.units = make([]string, len(usual)), make([]string, len(usual))
	fits := func(i int) bool {
		return i < len(above) && (len(above[i]) == len(usual) || len(above[i]) > len(usual) && i == 0 && l.separator != ' ')
	}
	namesTime := func(cell string) bool { return timeName.MatchString(cell) && !unitCell.MatchString(cell) }
	if fits(1) && len(usual) > 1 && !slices.ContainsFunc(above[0], namesTime) && (slices.ContainsFunc(above[1], namesTime) || slices.ContainsFunc(above[0], unitCell.MatchString)) {
		copy(l.names, above[1])
		copy(l.units, above[0])
	} else if fits(0) {
		copy(l.names, above[0])
	}
	for _, letter := range usual {
		l.numeric = append(l.numeric, letter == 'v')
	}
	l.skipCountingHeader(lines)
	return l, true
}

func isComment(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "%") }

// counts reports whether cells are 0,1,2,…, the names that pandas gives to columns that have none.
func counts(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// skipCountingHeader passes such names where the next line, of fractions, shows them to be no row.
func (l *csvLayout) skipCountingHeader(lines []string) {
	if l.first == 0 && len(lines) > 1 && len(l.names) > 1 && counts(l.split(nil, lines[0])) {
		next := l.split(nil, lines[1])
		if len(next) == len(l.names) && !slices.ContainsFunc(next, func(cell string) bool { return !strings.Contains(cell, ".") }) {
			l.first++
		}
	}
}

// chooseDecimalMark looks for a number that has only one reading. It returns one that has two, if no other settles it.
func (l *csvLayout) chooseDecimalMark(lines []string) (ambiguous string, line int) {
	for i := l.first; i < len(lines); i++ {
		for c, cell := range l.split(nil, lines[i]) {
			if c >= len(l.numeric) || !l.numeric[c] || !strings.ContainsAny(cell, ".,") {
				continue
			}
			x, point := (&csvLayout{}).number(cell)
			y, comma := (&csvLayout{decimalComma: true}).number(cell)
			if point != comma {
				l.decimalComma = comma
				return "", 0
			}
			// 1.234 is a fraction unless semicolons hint otherwise, but 1,234 may always be either.
			if point && x != y && ambiguous == "" && (l.separator == ';' || strings.Contains(cell, ",")) {
				ambiguous, line = cell, i+1
			}
		}
	}
	return ambiguous, line
}
