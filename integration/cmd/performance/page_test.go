package main

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPageShowsTheStoredResults(t *testing.T) {
	const root = "../../.."
	page, chart, err := render(root)
	require.NoError(t, err)
	for path, want := range map[string]string{pagePath: page, chartPath: chart} {
		got, err := os.ReadFile(filepath.Join(root, path))
		require.NoError(t, err)
		assert.True(t, want == string(got), "%s is out of date: run make bench PARTS=page", path)
	}
}

func TestFillSections(t *testing.T) {
	page, err := fillSections("a\n<!-- measured: x -->\nold\n<!-- end -->\nb", map[string]string{"x": "new\n"})
	require.NoError(t, err)
	assert.Equal(t, "a\n<!-- measured: x -->\nnew\n\n<!-- end -->\nb", page)

	for _, broken := range []string{"", "<!-- measured: x -->", "<!-- measured: x -->prose<!-- measured: y --><!-- end -->"} {
		_, err = fillSections(broken, map[string]string{"x": ""})
		assert.ErrorContains(t, err, "needs the markers", broken)
	}
}

func TestVerdicts(t *testing.T) {
	all, err := readResults(fstest.MapFS{"made-up.txt": {Data: []byte(`
BenchmarkLeader/a/cooperative-sticky/ours-2 1 10 ns/op 101 own-allocs/op
BenchmarkLeader/a/cooperative-sticky/ours#01-2 1 100 ns/op 101 own-allocs/op
BenchmarkLeader/a/cooperative-sticky/ours#02-2 1 9000 ns/op 101 own-allocs/op
BenchmarkLeader/a/cooperative-sticky/franz-go-2 1 799 ns/op
BenchmarkLeader/b/cooperative-sticky/ours-2 1 1 ns/op 7 own-allocs/op
BenchmarkLeader/b/cooperative-sticky/franz-go-2 1 5000 ns/op
BenchmarkLeader/nested-fresh/cooperative-sticky/ours 1 1 ns/op 7 own-allocs/op
BenchmarkLeader/nested-fresh/cooperative-sticky/franz-go 1 100 ns/op
BenchmarkPeers/a/cooperative-sticky/sarama 1 3000000000 ns/op 1 over-time
BenchmarkPeers/b/cooperative-sticky/java 1 50 ns/op 1 over-memory
BenchmarkGrowth/g/cooperative-sticky/ours-2 1 10 ns/op 10 B/op 1 in-B 1 out-B 7 own-allocs/op
BenchmarkGrowth/g.members/cooperative-sticky/ours-2 1 160 ns/op 100 B/op 10 in-B 10 out-B 7 own-allocs/op
BenchmarkGrowth/g.topics/cooperative-sticky/ours-2 1 190 ns/op 190 B/op 20 in-B 20 out-B 7 own-allocs/op
`)}})
	require.NoError(t, err)

	targets := all.targets()
	for _, row := range []string{
		"| CooperativeSticky | 20x in the mean | 39x | holds |", // of 7.99, a median, and 200, the cap
		"| CooperativeSticky | 8x on each | 7.9x (a); 1 of 2 miss | **missed** |",
		"| CooperativeSticky on the cliffs | 100x on each | 100x (nested-fresh) | holds |",
		"| Range | 5x on each | - | not measured |",
		"| Allocations | at most 100 | 101 (a); 1 of 6 miss | **missed** |",
		"| Time for ten times the group | at most 15x | 16.0x (g.members); 1 of 1 miss | **missed** |",
		"| Memory for ten times the group | at most 15x | 10.0x (g.members) | holds |",
	} {
		assert.Contains(t, targets, row)
	}
	comparison := all.comparison(cooperative)
	assert.Contains(t, comparison, "| 7.9x | - | over 3,000 |")
	assert.Contains(t, comparison, "| 5,000x | out of memory | - |")
}

func TestDrawnGroupsAreSummedUpByClass(t *testing.T) {
	all, err := readResults(fstest.MapFS{"made-up.txt": {Data: []byte(`
options: none
BenchmarkDrawn/to-100.0/cooperative-sticky/ours-2 1 1000 ns/op
BenchmarkDrawn/to-100.0/cooperative-sticky/franz-go-2 1 2100 ns/op
BenchmarkDrawn/to-100.1/cooperative-sticky/ours-2 1 3000 ns/op
BenchmarkDrawn/to-100.1/cooperative-sticky/franz-go-2 1 12000 ns/op
BenchmarkDrawn/to-100.2/cooperative-sticky/ours-2 1 9000 ns/op
BenchmarkDrawn/to-100.2/cooperative-sticky/franz-go-2 1 45000 ns/op
BenchmarkDrawn/to-1000.0/cooperative-sticky/ours-2 1 10 ns/op
BenchmarkDrawn/to-1000.0/cooperative-sticky/franz-go-2 1 125 ns/op
options: racks
BenchmarkDrawn/to-100.0-racks/cooperative-sticky/ours-2 1 2000 ns/op
BenchmarkDrawn/to-100.0-racks/cooperative-sticky/franz-go-2 1 6500 ns/op
`)}})
	require.NoError(t, err)
	assert.Contains(t, all.drawn(), `
| 100 | none | 3.4x | 2.1x | 2 of 3 | 0.00300 |
| 1,000 | none | 12x | 12x | 0 of 1 | - |
| 100 | racks | 3.2x | 3.2x | 1 of 1 | 0.00200 |
`)
}

func TestEagerProtocolsAreSummedUpApart(t *testing.T) {
	all, err := readResults(fstest.MapFS{"made-up.txt": {Data: []byte(`
options: none
BenchmarkEager/to-100.0/sticky/ours-2 1 1000 ns/op
BenchmarkEager/to-100.0/sticky/franz-go-2 1 900 ns/op
BenchmarkEager/to-100.0/range/ours-2 1 1000 ns/op
BenchmarkEager/to-100.0/range/franz-go-2 1 3250 ns/op
BenchmarkEager/to-100.0/roundrobin/ours-2 1 1000 ns/op
BenchmarkEager/to-100.0/roundrobin/franz-go-2 1 12500 ns/op
BenchmarkEager/to-100.1/sticky/ours-2 1 1000 ns/op
BenchmarkEager/to-100.1/sticky/franz-go-2 1 7000 ns/op
`)}})
	require.NoError(t, err)
	assert.Contains(t, all.eager(), "| 100 | none | 2.5x | 0.90x | 3.2x | 3.2x | 12x | 12x |")
}

func TestOtherClientsAreSummedUpOnDrawnGroups(t *testing.T) {
	all, err := readResults(fstest.MapFS{"made-up.txt": {Data: []byte(`
options: none
BenchmarkDrawn/to-100.0/cooperative-sticky/ours-2 1 1000 ns/op
BenchmarkEager/to-100.0/range/ours-2 1 2000 ns/op
BenchmarkEager/to-1000.0/range/ours-2 1 4000 ns/op
options: racks
BenchmarkEager/to-100.0-racks/range/ours-2 1 8000 ns/op
BenchmarkPeers/to-100.0/cooperative-sticky/java 1 3250 ns/op
BenchmarkPeers/to-100.0/range/sarama 1 1000 ns/op
BenchmarkPeers/to-1000.0/range/sarama 1 52000 ns/op
BenchmarkPeers/to-100.0-racks/range/sarama 1 8000 ns/op
`)}})
	require.NoError(t, err)
	assert.Contains(t, all.drawnPeers(), ` --: |
| Java | cooperative-sticky | none | 3.2x | 3.2x | 0 of 1 | - |
| sarama | range | none | 2.5x | 0.50x | 1 of 2 | 0.00200 |
| sarama | range | racks | 1.00x | 1.00x | 0 of 1 | - |
`)
}

func TestRatiosRoundDownAndKeepSmallGains(t *testing.T) {
	for v, want := range map[float64]string{0.999: "0.99x", 1.095: "1.09x", 2: "2.0x", 4.99: "4.9x", 19.9: "19x", 1679.5: "1,679x"} {
		assert.Equal(t, want, ratio(v))
	}
}

func TestFiguresHaveThreeDigitsOnceRounded(t *testing.T) {
	for v, want := range map[float64]string{0.09996: "0.100", 9.994: "9.99", 9.996: "10.0", 10: "10.0", 99.96: "100", 1234.4: "1,234"} {
		assert.Equal(t, want, figure(v))
	}
}

func TestSelectParts(t *testing.T) {
	parts, err := selectParts([]string{"member", "page", "peers", "member"})
	require.NoError(t, err)
	assert.Equal(t, []string{"member", "peers"}, parts)

	parts, err = selectParts([]string{"ours"})
	require.NoError(t, err)
	assert.Len(t, parts, len(benchmarksOf))

	parts, err = selectParts(nil)
	require.NoError(t, err)
	assert.Subset(t, parts, []string{"leader", "peers", "drawn-peers"})

	_, err = selectParts([]string{"leeder"})
	assert.ErrorContains(t, err, `no part is named "leeder"`)
}
