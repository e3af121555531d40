package examples

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/kgo-assignor/assignor/examples/sandbox/sandboxtest"
)

const modulePath = "github.com/kgo-assignor/assignor"

// TestInstall follows the README in a new module outside the checkout. The
// modules that the library needs come from this machine's module cache.
func TestInstall(t *testing.T) {
	steps := installSteps(t)
	require.Len(t, steps, 2, "the README installs from a clone, and from a module zip")
	repository := publishRepository(t)
	cached := fileURL(filepath.Join(shell{dir: ".."}.run(t, "go mod download && go env GOMODCACHE"), "cache", "download"))
	env := []string{
		"GOMODCACHE=" + t.TempDir(), // keeps a made-up version out of the real cache
		"GOFLAGS=-modcacherw", "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=", "GOWORK=off",
	}

	for _, way := range []struct {
		name, steps string
		env         []string
		source      string // as go list -m has it
	}{
		{"git URL", steps[0], []string{"GOPROXY=" + cached, "ASSIGNOR_REPO=" + repository}, "v0.0.0 => ../assignor"},
		{"module zip", steps[1], []string{"GOPROXY=" + publishZip(t, repository, "v0.1.0") + "," + cached}, "v0.1.0"},
	} {
		t.Run(way.name, func(t *testing.T) {
			user := shell{filepath.Join(t.TempDir(), "app"), slices.Concat(env, way.env)}
			require.NoError(t, os.CopyFS(user.dir, os.DirFS("testdata/install")))
			user.run(t, "go mod init example.com/app")
			user.run(t, way.steps)
			assert.Equal(t, modulePath+" "+way.source, user.run(t, "go list -m "+modulePath))

			cluster := sandboxtest.Open(t, "")
			group := sandboxtest.Group(t, cluster, 2)
			require.NoError(t, cluster.Produce(t.Context(), group.Topics[0], 1))
			output := user.run(t, strings.Join([]string{"go run .", cluster.Seeds[0], group.Name, group.Topics[0]}, " "))
			assert.Equal(t, "assigned orders[0 1]\nconsumed order 0", output)

			linked := func(pkg string) []string {
				return strings.Fields(user.run(t, "go list -deps -f '{{with .Module}}{{.Path}}{{end}}' "+pkg+" | sort -u"))
			}
			assert.ElementsMatch(t, append(linked("github.com/twmb/franz-go/pkg/kgo"), modulePath, "example.com/app"), linked("."))
		})
	}
}

// installSteps returns the shell blocks under the README's heading Install.
func installSteps(t *testing.T) (blocks []string) {
	readme, err := os.ReadFile("../README.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(strings.ReplaceAll(string(readme), "\r\n", "\n"), "\n## Install\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}

// publishRepository commits the checkout as it stands to a new repository, and
// returns its URL.
func publishRepository(t *testing.T) string {
	dir := t.TempDir()
	shell{dir: "..", env: []string{"GIT_DIR=" + dir}}.run(t, `
		git init --quiet --bare
		git --work-tree=. add --all
		git --work-tree=. -c user.name=test -c user.email=test@example.com commit --quiet --message=Snapshot`)
	return fileURL(dir)
}

// publishZip serves the repository as a module proxy would, and returns its URL.
func publishZip(t *testing.T, repository, version string) string {
	clone, proxy := t.TempDir(), t.TempDir()
	shell{clone, []string{"ASSIGNOR_REPO=" + repository}}.run(t, `git clone "$ASSIGNOR_REPO" .`)
	var archive bytes.Buffer
	require.NoError(t, zip.CreateFromDir(&archive, module.Version{Path: modulePath, Version: version}, clone))
	goMod, err := os.ReadFile(filepath.Join(clone, "go.mod"))
	require.NoError(t, err)

	dir := filepath.Join(proxy, modulePath, "@v")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	for name, content := range map[string][]byte{
		"list":            []byte(version + "\n"),
		version + ".info": []byte(`{"Version": "` + version + `"}`),
		version + ".mod":  goMod,
		version + ".zip":  archive.Bytes(),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return fileURL(proxy)
}

func fileURL(path string) string { return "file://" + filepath.ToSlash(path) }

// shell runs scripts in a directory, with more environment variables.
type shell struct {
	dir string
	env []string
}

func (s shell) run(t *testing.T, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	// Under a git hook, these variables would point git at the real repository.
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	cmd.Dir, cmd.Env = s.dir, slices.Concat(inherited, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}, s.env)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", script, &stderr)
	return strings.TrimSpace(string(output))
}
