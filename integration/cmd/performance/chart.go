package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The chart has a panel for each protocol, a row for each workload, and a mark
// for each client on a logarithmic time axis. Sizes are in pixels.
const (
	chartHeader  = 102
	labelWidth   = 108
	ratioWidth   = 50 // a column for our ratio to franz-go
	axisLeft     = labelWidth + ratioWidth
	axisWidth    = 272
	stoppedLeft  = axisLeft + axisWidth + 8
	stoppedWidth = 48 // a column for the peers that hit a cap
	panelWidth   = stoppedLeft + stoppedWidth + 10
	panelHeader  = 30
	panelFooter  = 36
	rowHeight    = 18

	firstDecade = 2  // 100 ns
	lastDecade  = 10 // 10 s
)

// A mark tells clients apart by shape as well as by colour.
type mark struct {
	side, label, shape string
}

// marks are in drawing order, so that ours is never covered.
var marks = []mark{
	{floor, "floor (copying the bytes)", `<rect x="-1" y="-6" width="2" height="12" fill="#666"/>`},
	{kafkaGo, "kafka-go (planning only)", `<path d="M-4-4 4 4M-4 4 4-4" stroke="#b8508f" stroke-width="2"/>`},
	{saramaName, "sarama", `<path d="M0-5 5 4H-5z" fill="none" stroke="#008a64" stroke-width="1.6"/>`},
	{java, "Java", `<rect x="-3.5" y="-3.5" width="7" height="7" fill="none" stroke="#333" stroke-width="1.4"/>`},
	{franz, "franz-go", `<path d="M0-5 5 0 0 5-5 0z" fill="#e07b00" fill-opacity=".9"/>`},
	{ours, "assignor", `<circle r="5" fill="#0b63c5"/>`},
}

type canvas struct{ strings.Builder }

func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	c.add(`<text x="%.0f" y="%.0f" %s>%s</text>`, x, y, attributes, text)
}

func (c *canvas) mark(m mark, x, y float64) {
	c.add(`<use href="#%s" x="%.1f" y="%.0f"/>`, m.side, x, y)
}

func (all *results) chart() string {
	panelHeight := panelHeader + len(all.leader(cooperative))*rowHeight + panelFooter
	width, height := 2*panelWidth, chartHeader+2*panelHeight
	c := &canvas{}
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" font-family="sans-serif" font-size="12" fill="#222">`, width, height)
	c.add(`<defs>`)
	for _, m := range marks {
		c.add(`<g id="%s">%s</g>`, m.side, m.shape)
	}
	c.add(`</defs><rect width="100%%" height="100%%" fill="#fff"/>`)
	c.text(12, 26, `font-size="17" font-weight="bold"`, "Time that the leader takes for one rebalance")
	c.text(12, 45, `fill="#555"`, "Further left is faster, and each grid line is ten times the last. The blue figure is franz-go's time over ours.")
	c.text(12, 62, `fill="#555"`, fmt.Sprintf("Java, sarama and kafka-go are stopped at %s or %s; franz-go always runs to the end.",
		all.configured("time-cap"), all.configured("memory-cap")))
	x := 18.0
	for _, m := range slices.Backward(marks) {
		c.mark(m, x, 84)
		c.text(x+11, 88, `font-size="13"`, m.label)
		x += 40 + 6.8*float64(len(m.label))
	}
	for i, protocol := range protocols {
		c.add(`<g transform="translate(%d %d)">`, i%2*panelWidth, chartHeader+i/2*panelHeight)
		all.drawPanel(c, protocol)
		c.add(`</g>`)
	}
	c.add(`</svg>`)
	return c.String()
}

func (all *results) drawPanel(c *canvas, protocol string) {
	list := all.leader(protocol)
	bottom := float64(panelHeader + len(list)*rowHeight)
	c.text(axisLeft, panelHeader-8, `font-size="14" font-weight="bold"`, protocol)
	for row := 0; row < len(list); row += 2 {
		c.add(`<rect x="8" y="%d" width="%d" height="%d" fill="#f2f4f7"/>`, panelHeader+row*rowHeight, axisLeft+axisWidth-8, rowHeight)
	}
	labels := map[int]string{3: "1 µs", 6: "1 ms", 9: "1 s"}
	for decade := firstDecade; decade <= lastDecade; decade++ {
		x, colour := timeX(math.Pow10(decade)), "#dde0e4"
		if label, ok := labels[decade]; ok {
			colour = "#a9aeb5"
			c.text(x, bottom+16, `text-anchor="middle"`, label)
		}
		c.add(`<path d="M%.1f %dV%.0f" stroke="%s"/>`, x, panelHeader, bottom+3, colour)
	}
	const stoppedX = stoppedLeft + stoppedWidth/2
	c.add(`<rect x="%d" y="%d" width="%d" height="%d" fill="#fbeeee"/>`, stoppedLeft, panelHeader, stoppedWidth, len(list)*rowHeight)
	c.text(stoppedX, bottom+16, `text-anchor="middle"`, "stopped")

	for row, r := range list {
		y := panelHeader + (float64(row)+0.5)*rowHeight
		c.text(labelWidth-6, y+4, `text-anchor="end"`, r.workload)
		c.text(axisLeft-6, y+4, `text-anchor="end" font-weight="bold" fill="#0b63c5"`, ratio(all.speedup(r, franz)))
		for _, m := range marks {
			switch side := all.beside(r, m.side); {
			case side == nil:
			case side.stopped():
				c.mark(m, stoppedX+14*float64(slices.Index(otherClients, m.side)-1), y)
			default:
				c.mark(m, timeX(side.get(unitTime)), y)
			}
		}
	}
}

func timeX(nanoseconds float64) float64 {
	decade := min(max(math.Log10(nanoseconds), firstDecade), lastDecade)
	return axisLeft + axisWidth*(decade-firstDecade)/(lastDecade-firstDecade)
}
