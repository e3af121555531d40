package assignor_test

import (
	"flag"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

var updateDocs = flag.Bool("docs.update", false, "rewrite the blocks that the docs take from the tests")

// A comment above a fence says where its text comes from:
//
//	<!-- shows: picture sticky -->       one of docsPictures
//	<!-- shows: output ExampleRange -->  what an Example prints
//	<!-- shows: func pinControl -->      a function in an example file
var shownPattern = regexp.MustCompile("(?ms)^(<!-- shows: ([^\n]*) -->\n```[a-z]*\n)(.*?)^```$")

func TestDocsShowWhatTheCodeDoes(t *testing.T) {
	sources := exampleSources(t)
	var allPages string
	pages, pictures := docsPages(t), docsPictures(t)
	for name, picture := range pictures {
		sources["picture "+name] = picture.String()
	}
	for name, page := range pages {
		allPages += page
		assert.Len(t, shownPattern.FindAllString(page, -1), strings.Count(page, "\n<!-- shows:"), "%s: a comment has no fence just below it", name)
		current := shownPattern.ReplaceAllStringFunc(page, func(block string) string {
			match := shownPattern.FindStringSubmatch(block)
			assert.NotEmpty(t, sources[match[2]], "%s: there is no %s", name, match[2])
			if !*updateDocs {
				assert.Equal(t, sources[match[2]], match[3], "%s, %s: run this test with -docs.update, and check the text around it", name, match[2])
			}
			return match[1] + sources[match[2]] + "```"
		})
		if *updateDocs && current != page {
			require.NoError(t, os.WriteFile(name, []byte(current), 0o644))
		}
	}
	for name := range pictures {
		assert.True(t, strings.Contains(allPages, "shows: picture "+name+" -->"), "no page shows picture %q", name)
	}
}

// exampleSources returns the outputs and the functions of the example files.
func exampleSources(t *testing.T) map[string]string {
	t.Helper()
	names, err := filepath.Glob("example*_test.go")
	require.NoError(t, err)
	sources := make(map[string]string)
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		code, files := strings.ReplaceAll(string(text), "\r\n", "\n"), token.NewFileSet()
		file, err := parser.ParseFile(files, name, code, parser.ParseComments)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok {
				sources["func "+f.Name.Name] = code[files.Position(f.Pos()).Offset:files.Position(f.End()).Offset] + "\n"
			}
		}
		for _, example := range doc.Examples(file) {
			sources["output Example"+example.Name] = example.Output
		}
	}
	return sources
}

func TestDocsScenariosParse(t *testing.T) {
	parsed := 0
	for name, page := range docsPages(t) {
		for _, match := range regexp.MustCompile("(?s)```json\n(\\{\\s*\"version\".*?)```").FindAllStringSubmatch(page, -1) {
			_, err := assignor.ParseScenario([]byte(match[1]))
			assert.NoError(t, err, name)
			parsed++
		}
	}
	assert.Positive(t, parsed)
}
