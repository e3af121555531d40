package main

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

const (
	notMeasured = "not measured"
	noFigure    = "-"
)

// figure rounds to three significant digits, or to a whole number above that.
func figure(v float64) string {
	if math.IsNaN(v) {
		return noFigure
	}
	decimals := 0
	if v != 0 {
		const roundsUpFrom = 0.9995 // of a power of ten, which then has a decimal less
		decimals = max(0, 2-int(math.Floor(math.Log10(math.Abs(v)/roundsUpFrom))))
	}
	if decimals > 0 {
		return strconv.FormatFloat(v, 'f', decimals, 64)
	}
	return whole(v)
}

func whole(v float64) string {
	if math.IsNaN(v) {
		return noFigure
	}
	return withCommas(strconv.FormatFloat(v, 'f', 0, 64))
}

var longNumber = regexp.MustCompile(`\d{4,}`)

// withCommas separates the thousands of the whole numbers in a text.
func withCommas(text string) string {
	return longNumber.ReplaceAllStringFunc(text, func(digits string) string {
		for i := len(digits) - 3; i > 0; i -= 3 {
			digits = digits[:i] + "," + digits[i:]
		}
		return digits
	})
}

// ratio never rounds up, so that a figure just short of its target does not seem to meet it.
func ratio(v float64) string {
	switch {
	case math.IsNaN(v):
		return noFigure
	case v < 2: // a gain of 9% would read as none
		return strconv.FormatFloat(math.Floor(v*100)/100, 'f', 2, 64) + "x"
	case v < 10:
		return strconv.FormatFloat(math.Floor(v*10)/10, 'f', 1, 64) + "x"
	}
	return whole(math.Floor(v)) + "x"
}

// times is a factor for which lower is better.
func times(v float64) string { return figure(v) + "x" }

func milliseconds(r *result) string {
	switch {
	case r.get(overMemory) > 0:
		return "out of memory"
	case r.get(overTime) > 0:
		return "over " + figure(r.get(unitTime)/1e6)
	}
	return figure(r.get(unitTime) / 1e6)
}

func megabytes(bytes float64) string { return figure(bytes / 1e6) }

// table builds a Markdown table. A heading that ends in a colon is that of a
// column of figures, which is aligned right.
type table struct{ strings.Builder }

func newTable(headings ...string) *table {
	var names, rules []string
	for _, heading := range headings {
		name, figures := strings.CutSuffix(heading, ":")
		names = append(names, name)
		rules = append(rules, map[bool]string{false: "---", true: "--:"}[figures])
	}
	t := &table{}
	t.row(names...)
	t.row(rules...)
	return t
}

func (t *table) row(cells ...string) {
	t.WriteString("| " + strings.Join(cells, " | ") + " |\n")
}
