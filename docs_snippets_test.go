package assignor_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Go snippet in the docs is a whole file, or any mix of declarations and
// statements. A fragment may use snippetPackages without importing them, and
// the names in snippetScope. A comment just above its fence declares more:
//
//	<!-- given: var draining atomic.Bool; func process(*kgo.Record) error -->
var snippetPattern = regexp.MustCompile("(?ms)(?:^ *<!-- given:([^\n]*)-->\\s*)?^ *```go\n(.*?)^ *```$")

const snippetScope = `var (
	ctx     context.Context
	client  *kgo.Client
	brokers []string
	logger  *slog.Logger
	t       *testing.T
	err     error
)`

var snippetPackages = strings.Fields(`
	github.com/kgo-assignor/assignor
	github.com/twmb/franz-go/pkg/kgo github.com/twmb/franz-go/pkg/kmsg
	github.com/twmb/franz-go/pkg/kadm github.com/twmb/franz-go/pkg/kerr
	bytes cmp context database/sql encoding/json errors fmt log log/slog maps os os/signal
	slices strconv strings sync sync/atomic syscall testing time`)

// docsPages returns the text of every page, by file name.
func docsPages(t *testing.T) map[string]string {
	t.Helper()
	pages := make(map[string]string)
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		names, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, name := range names {
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			pages[filepath.ToSlash(name)] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
	}
	return pages
}

func TestDocsSnippetsCompile(t *testing.T) {
	compiler, compiled := newSnippetCompiler(t), 0
	for name, page := range docsPages(t) {
		matches := snippetPattern.FindAllStringSubmatch(page, -1)
		assert.Len(t, matches, strings.Count(page, "```go\n")+strings.Count(page, "```golang"), "%s has a Go fence that this test cannot read", name)
		for _, match := range matches {
			assert.NoError(t, compiler.compile(match[1], match[2]), "%s:\n%s", name, match[2])
			compiled++
		}
	}
	assert.Positive(t, compiled)
}

func TestDocsSnippetCompilerFindsMistakes(t *testing.T) {
	compiler := newSnippetCompiler(t)
	for code, want := range map[string]string{
		"s, err := assignor.ParseScenario(nil)\nif err != nil {\n\treturn err\n}\n": "",
		"func size() int {\n\treturn given\n}\nfmt.Println(size())\n":               "",
		"import \"io\"\n\nvar w io.Writer\n":                                        "",
		"assignor.NoSuchThing()\n":                                                  "undefined: assignor.NoSuchThing",
		"assignor.ParseScenario(1)\n":                                               "cannot use 1",
		"kgo.NewClient(...)\n":                                                      "expected operand",
		"func size() int { return \"\" }\n":                                         `cannot use ""`,
		"package main\n\nfunc main() { fmt.Println() }\n":                           "undefined: fmt",
		"package main\n\nfunc main() { x := 1 }\n":                                  "declared and not used",
	} {
		if err := compiler.compile("var given int", code); want == "" {
			assert.NoError(t, err, code)
		} else {
			assert.ErrorContains(t, err, want, code)
		}
	}
}

type snippetCompiler struct {
	files    *token.FileSet
	importer types.Importer
}

// snippetExports holds the compiled form of each package, for tests that run in turn.
var snippetExports = make(map[string]string)

func newSnippetCompiler(t *testing.T) snippetCompiler {
	// The same flag as this test's build finds the packages in the build cache.
	build, _ := debug.ReadBuildInfo()
	race := fmt.Sprint("-race=", slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
	// The examples module has what this one lacks, such as kadm.
	lookup := func(pkg string) (io.ReadCloser, error) {
		var complaints strings.Builder
		for _, module := range []string{".", "examples"} {
			if snippetExports[pkg] != "" {
				break
			}
			list := exec.CommandContext(t.Context(), "go", "list", race, "-deps", "-export", "-f", "{{.ImportPath}}={{.Export}}", pkg)
			list.Dir, list.Stderr = module, &complaints
			out, _ := list.Output() // a package found in neither is reported below
			for line := range strings.Lines(string(out)) {
				name, file, _ := strings.Cut(strings.TrimSpace(line), "=")
				snippetExports[name] = file
			}
		}
		if snippetExports[pkg] == "" {
			return nil, fmt.Errorf("go list -export %s fails in this module and in examples:\n%s", pkg, &complaints)
		}
		return os.Open(snippetExports[pkg])
	}
	files := token.NewFileSet()
	return snippetCompiler{files, importer.ForCompiler(files, "gc", lookup)}
}

func (c snippetCompiler) compile(given, code string) error {
	if _, err := parser.ParseFile(c.files, "", code, parser.PackageClauseOnly); err == nil {
		return c.typeCheck(code, func(types.Error) bool { return false })
	}
	imports, declarations, statements := splitSnippet(strings.ReplaceAll(given, "; ", "\n") + "\n" + code)
	scope := ""
	for line := range strings.Lines(snippetScope) { // the snippet's own declarations win
		if name := strings.Fields(line)[0]; name == "var" || name == ")" || !strings.Contains(declarations, "var "+name+" ") {
			scope += line
		}
	}
	for _, pkg := range snippetPackages {
		used := regexp.MustCompile(`\b` + path.Base(pkg) + `\.[A-Z]`).MatchString(scope + declarations + statements)
		if used && !strings.Contains(imports, `"`+pkg+`"`) {
			imports += fmt.Sprintf("import %q\n", pkg)
		}
	}
	// A fragment is cut from a function that we do not see.
	unseen := regexp.MustCompile(`declared and not used|imported and not used|missing function body|missing body|(too many|not enough) return values`)
	source := fmt.Sprintf("package snippet\n%s\n%s\n%s\nfunc _() {\n%s\n}\n", imports, scope, declarations, statements)
	return c.typeCheck(source, func(err types.Error) bool { return unseen.MatchString(err.Msg) })
}

func (c snippetCompiler) typeCheck(source string, excused func(types.Error) bool) error {
	file, err := parser.ParseFile(c.files, "", source, 0)
	if err != nil {
		return err
	}
	var mistakes []error
	config := types.Config{Importer: c.importer, Error: func(err error) {
		if mistake, ok := errors.AsType[types.Error](err); !ok || !excused(mistake) {
			mistakes = append(mistakes, err)
		}
	}}
	_, _ = config.Check("snippet", c.files, []*ast.File{file}, nil) // every error has gone to config.Error
	return errors.Join(mistakes...)
}

// splitSnippet sorts a fragment's top-level pieces by where Go allows them.
func splitSnippet(code string) (imports, declarations, statements string) {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var tokens scanner.Scanner
	tokens.Init(file, []byte(code), nil, 0)
	for start, depth := 0, 0; start < len(code); {
		pos, tok, _ := tokens.Scan()
		if slices.Contains([]token.Token{token.LPAREN, token.LBRACE, token.LBRACK}, tok) {
			depth++
		} else if slices.Contains([]token.Token{token.RPAREN, token.RBRACE, token.RBRACK}, tok) {
			depth--
		}
		if tok != token.EOF && (tok != token.SEMICOLON || depth > 0) {
			continue
		}
		end := min(file.Offset(pos)+1, len(code))
		piece := code[start:end]
		start = end
		switch parsed, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+piece, 0); {
		case err != nil || len(parsed.Decls) == 0 || snippetAssigns(parsed.Decls[0]):
			statements += piece
		case len(parsed.Imports) > 0:
			imports += piece
		default:
			declarations += piece
		}
	}
	return imports, declarations, statements
}

// snippetAssigns finds a variable whose value may come from an earlier statement.
func snippetAssigns(declaration ast.Decl) bool {
	group, ok := declaration.(*ast.GenDecl)
	return ok && group.Tok == token.VAR && slices.ContainsFunc(group.Specs, func(spec ast.Spec) bool {
		value, ok := spec.(*ast.ValueSpec)
		return ok && len(value.Values) > 0
	})
}
