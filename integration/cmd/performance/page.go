package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func writePage(root string) error {
	page, chart, err := render(root)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(root, pagePath), []byte(page), 0o644),
		os.WriteFile(filepath.Join(root, chartPath), []byte(chart), 0o644),
	)
}

// render returns the page and the chart as the stored results make them.
func render(root string) (page, chart string, err error) {
	all, err := readResults(os.DirFS(filepath.Join(root, resultsDir)))
	if err != nil {
		return "", "", err
	}
	old, err := os.ReadFile(filepath.Join(root, pagePath))
	if err != nil {
		return "", "", err
	}
	page, err = fillSections(string(old), all.sections())
	return page, all.chart(), err
}

// fillSections replaces what stands between each pair of markers, and leaves the prose alone.
func fillSections(page string, sections map[string]string) (string, error) {
	const end = "<!-- end -->"
	for name, text := range sections {
		begin := "<!-- measured: " + name + " -->"
		before, rest, _ := strings.Cut(page, begin)
		old, after, ok := strings.Cut(rest, end)
		if !ok || strings.Contains(old, "<!--") {
			return "", fmt.Errorf("%s needs the markers %s and %s", pagePath, begin, end)
		}
		page = before + begin + "\n" + text + "\n" + end + after
	}
	return page, nil
}
