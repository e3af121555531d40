package assignor_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

// scenarioV1 returns a file that every release must read, and what it says.
func scenarioV1(t *testing.T) ([]byte, assignor.Scenario) {
	t.Helper()
	file, err := os.ReadFile("testdata/scenarios/v1.json")
	require.NoError(t, err)
	return file, assignor.Scenario{
		Group: "billing", Leader: "c2",
		Topics: []assignor.ScenarioTopic{
			{Name: "orders", Partitions: 3, Racks: [][]string{{"a", "b"}, {"b"}, {}}, Loads: []float64{10.5, -1, 0}},
			{Name: "missing"},
		},
		Members: []assignor.ScenarioMember{
			{
				ID: "c1", InstanceID: "pod-1", Rack: "a", Topics: []string{"orders", "missing"},
				Generation: 7, Claims: assignor.Assignment{"orders": {0, 2}},
				Profile: assignor.Profile{Weight: 2, Draining: true, Data: []byte("tenant")},
			},
			{ID: "c2"},
			{ID: "c3", Topics: []string{}, Generation: -1},
		},
	}
}

func TestScenarioGoldenFile(t *testing.T) {
	file, want := scenarioV1(t)
	var got assignor.Scenario
	require.NoError(t, json.Unmarshal(file, &got))
	assert.Equal(t, want, got)

	var compact bytes.Buffer
	require.NoError(t, json.Compact(&compact, file))
	for _, unknown := range []float64{-1, math.NaN(), math.Inf(1)} {
		want.Topics[0].Loads[1] = unknown
		written, err := json.Marshal(want)
		require.NoError(t, err)
		assert.Equal(t, compact.String(), string(written))
	}
}

func TestScenarioFileEncodings(t *testing.T) {
	file, want := scenarioV1(t)
	crlf := strings.ReplaceAll(string(file), "\n", "\r\n")
	wide := func(order binary.ByteOrder) []byte {
		b, err := binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+crlf)))
		require.NoError(t, err)
		return b
	}
	for name, data := range map[string][]byte{
		"clean": file, "CRLF": []byte(crlf), "BOM": []byte("\ufeff" + crlf),
		"UTF-16LE": wide(binary.LittleEndian), "UTF-16BE": wide(binary.BigEndian),
	} {
		got, err := assignor.ParseScenario(data)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestScenarioErrorsNameTheField(t *testing.T) {
	topics := func(list string) string { return `{"version": 1, "topics": [` + list + `]}` }
	member := func(second string) string {
		return `{"version": 1, "topics": [{"name": "t", "partitions": 2}], "members": [{"id": "a", "instance_id": "i"}, ` + second + `]}`
	}
	long := strings.Repeat("AAAA", 11_000)
	for _, c := range []struct{ file, want string }{
		{``, `line 1: unexpected end of JSON input`},
		{"\xff\xfe", `line 1: unexpected end of JSON input`},
		{"{\n\"version\": 1,\n}", `line 3: invalid character '}' looking for beginning of object key string`},
		{`{"version": 1} {}`, `line 1: invalid character '{' after top-level value`},
		{`[]`, `want an object, got array`},
		{`{}`, `version: is missing; this release reads version 1`},
		{`{"version": "1"}`, `version: want a whole number of 32 bits, got string`},
		{`{"version": 2, "zones": []}`, `version: is 2; this release reads version 1`},
		{`{"version": 1, "member": []}`, `unknown field "member"`},
		{`{"version": 1, "topics": {}}`, `topics: want an array, got object`},
		{`{"version": 1, "leader": "x"}`, `leader: "x" is not in members`},
		{topics(`{"partitions": 1}`), `topics[0].name: is missing`},
		{topics(`{"name": "` + long + `", "partitions": 1}`), `topics[0].name: is over 32767 bytes`},
		{topics(`{"name": "t"}`), `topics[0].partitions: is missing`},
		{topics(`{"name": "t", "partitions": -1}`), `topics[0].partitions: -1 is negative`},
		{topics(`{"name": "t", "partitions": 4294967296}`), `topics[0].partitions: want a whole number of 32 bits, got number 4294967296`},
		{topics(`{"name": "t", "partitions": 1}, {"name": "t", "partitions": 1}`), `topics[1].name: "t" is listed twice`},
		{topics(`{"name": "t", "partitions": 2, "racks": [["a"]]}`), `topics[0].racks: has 1 entries for 2 partitions`},
		{topics(`{"name": "t", "partitions": 1, "loads": [1, 2]}`), `topics[0].loads: has 2 entries for 1 partitions`},
		{topics(`{"name": "t", "partitions": 1, "loads": ["1"]}`), `topics[0].loads: want a number, got string`},
		{member(`"b"`), `members[1]: want an object, got string`},
		{member(`{}`), `members[1].id: is missing`},
		{member(`{"id": 7}`), `members[1].id: want a string, got number`},
		{member(`{"id": "a"}`), `members[1].id: "a" is listed twice`},
		{member(`{"id": "b", "instance_id": "i"}`), `members[1].instance_id: "i" is listed twice`},
		{member(`{"id": "b", "rack": "` + long + `"}`), `members[1].rack: is over 32767 bytes`},
		{member(`{"id": "b", "owned": {}}`), `members[1]: unknown field "owned"`},
		{member(`{"id": "b", "generation": -2}`), `members[1].generation: -2 is below -1`},
		{member(`{"id": "b", "topics": ["t", "u"]}`), `members[1].topics[1]: "u" is not in the scenario's topics`},
		{member(`{"id": "b", "claims": {"u": [0]}}`), `members[1].claims: "u" is not in the scenario's topics`},
		{member(`{"id": "b", "claims": {"t": [2]}}`), `members[1].claims["t"]: no partition 2 in a topic of 2`},
		{member(`{"id": "b", "profile": {"weight": 10001}}`), `members[1].profile.weight: 10001 is outside 0 to 10000`},
		{member(`{"id": "b", "profile": {"draining": 1}}`), `members[1].profile.draining: want true or false, got number`},
		{member(`{"id": "b", "profile": {"data": "?"}}`), `members[1].profile.data: illegal base64 data at input byte 0`},
		{member(`{"id": "b", "profile": {"data": "` + long + `"}}`), `members[1].profile.data: is over 32000 bytes`},
	} {
		_, err := assignor.ParseScenario([]byte(c.file))
		assert.EqualError(t, err, "read scenario: "+c.want)
	}
}

func TestScenarioStepsReturnCopies(t *testing.T) {
	_, s := scenarioV1(t)
	_, untouched := scenarioV1(t)
	report := assignor.Report{Generation: 8, Members: []assignor.MemberReport{
		{ID: "c1", Assigned: assignor.Assignment{"orders": {1}}},
	}}

	next := s.After(report).Leave("c2").Join(assignor.ScenarioMember{ID: "c4"})
	require.Len(t, next.Members, 3)
	assert.Equal(t, "orders[1]", next.Members[0].Claims.String())
	assert.Equal(t, int32(8), next.Members[0].Generation)
	assert.Equal(t, "c4", next.Members[2].ID)
	assert.Empty(t, next.Leader, "the leader left")

	for _, step := range []assignor.Scenario{s.After(report), s.Join(), s.Leave()} {
		step.Topics[0].Racks[0][0], step.Topics[0].Loads[0] = "x", 99
		first := step.Members[0]
		first.Topics[0], first.Claims["orders"][0], first.Profile.Data[0] = "x", 99, 'x'
	}
	assert.Equal(t, untouched, s)
	assert.Equal(t, "orders[1]", report.Members[0].Assigned.String())

	report.Err = errors.New("failed")
	assert.Equal(t, untouched, s.After(report))
}
