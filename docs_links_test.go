package assignor_test

import (
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDocsLinksLeadSomewhere(t *testing.T) {
	var (
		code        = regexp.MustCompile("(?s)```.*?```")
		localLink   = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]+))?\)`)
		heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
		punctuation = regexp.MustCompile(`[^\w -]`)
	)
	pages, links := docsPages(t), 0
	for name, page := range pages {
		for _, link := range localLink.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			target := name
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			_, err := os.Stat(target)
			if links++; !assert.NoError(t, err, name) || link[2] == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(pages[target], -1) {
				anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, link[2], "%s links to %s", name, target)
		}
	}
	assert.Positive(t, links)
}
