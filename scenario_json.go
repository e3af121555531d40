package assignor

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unicode/utf16"
)

// A release that adds a field raises the version of the files that use it, and
// goes on reading every lower one.
const scenarioVersion = 1

// scenarioJSON is written with typed topics and members, and read with raw
// ones, so that an error can say which of them is wrong.
type scenarioJSON[T, M any] struct {
	Version int    `json:"version"`
	Group   string `json:"group,omitempty"`
	Leader  string `json:"leader,omitempty"`
	Topics  []T    `json:"topics"`
	Members []M    `json:"members"`
}

type topicJSON struct {
	Name       string     `json:"name"`
	Partitions *int32     `json:"partitions"`
	Racks      [][]string `json:"racks,omitempty"`
	Loads      []loadJSON `json:"loads,omitempty"`
}

type memberJSON struct {
	ID         string      `json:"id"`
	InstanceID string      `json:"instance_id,omitempty"`
	Rack       string      `json:"rack,omitempty"`
	Topics     []string    `json:"topics,omitzero"`
	Generation int32       `json:"generation,omitempty"`
	Claims     Assignment  `json:"claims,omitempty"`
	Profile    profileJSON `json:"profile,omitzero"`
}

type profileJSON struct {
	Weight   int    `json:"weight,omitempty"`
	Draining bool   `json:"draining,omitempty"`
	Data     []byte `json:"data,omitempty"`
}

func (p profileJSON) IsZero() bool { return p.Weight == 0 && !p.Draining && len(p.Data) == 0 }

// loadJSON is null where the load is unknown, since JSON has no NaN.
type loadJSON float64

func (l loadJSON) MarshalJSON() ([]byte, error) {
	if l >= 0 && l <= math.MaxFloat64 {
		return json.Marshal(float64(l))
	}
	return []byte("null"), nil
}

func (l *loadJSON) UnmarshalJSON(data []byte) error {
	*l = -1 // null leaves it so
	return json.Unmarshal(data, (*float64)(l))
}

// ParseScenario reads the JSON form of a scenario. A byte order mark and CRLF
// line ends make no difference. The error names the field that is wrong, as in
// "members[2].claims".
func ParseScenario(data []byte) (Scenario, error) {
	s, err := decodeScenario(asUTF8(data))
	if err == nil {
		err = s.validate()
	}
	if err != nil {
		return Scenario{}, fmt.Errorf("read scenario: %w", err)
	}
	return s, nil
}

// UnmarshalJSON reads what [ParseScenario] reads.
func (s *Scenario) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	parsed, err := ParseScenario(data)
	if err == nil {
		*s = parsed
	}
	return err
}

// MarshalJSON writes the versioned JSON form.
func (s Scenario) MarshalJSON() ([]byte, error) {
	file := scenarioJSON[topicJSON, memberJSON]{
		Version: scenarioVersion, Group: s.Group, Leader: s.Leader,
		Topics: make([]topicJSON, len(s.Topics)), Members: make([]memberJSON, len(s.Members)),
	}
	for i, t := range s.Topics {
		file.Topics[i] = topicJSON{t.Name, &t.Partitions, t.Racks, convertLoads[loadJSON](t.Loads)}
	}
	for i, m := range s.Members {
		file.Members[i] = memberJSON{m.ID, m.InstanceID, m.Rack, m.Topics, m.Generation, m.Claims, profileJSON(m.Profile)}
	}
	return json.Marshal(file)
}

func convertLoads[To, From ~float64](from []From) []To {
	var to []To
	for _, load := range from {
		to = append(to, To(load))
	}
	return to
}

// asUTF8 drops a byte order mark. Windows PowerShell redirects into UTF-16.
func asUTF8(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	units := make([]uint16, len(data)/2-1)
	for i := range units {
		units[i] = order.Uint16(data[2+2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}

func decodeScenario(data []byte) (Scenario, error) {
	if err := checkScenarioVersion(data); err != nil {
		return Scenario{}, err
	}
	var file scenarioJSON[json.RawMessage, json.RawMessage]
	if err := decodeStrictly("", data, &file); err != nil {
		return Scenario{}, err
	}
	s := Scenario{Group: file.Group, Leader: file.Leader}
	for i, raw := range file.Topics {
		var t topicJSON
		if err := decodeStrictly(fmt.Sprintf("topics[%d]", i), raw, &t); err != nil {
			return Scenario{}, err
		}
		if t.Partitions == nil {
			return Scenario{}, fmt.Errorf("topics[%d].partitions: is missing", i)
		}
		s.Topics = append(s.Topics, ScenarioTopic{t.Name, *t.Partitions, t.Racks, convertLoads[float64](t.Loads)})
	}
	for i, raw := range file.Members {
		var m memberJSON
		if err := decodeStrictly(fmt.Sprintf("members[%d]", i), raw, &m); err != nil {
			return Scenario{}, err
		}
		s.Members = append(s.Members, ScenarioMember{m.ID, m.InstanceID, m.Rack, m.Topics, m.Generation, m.Claims, Profile(m.Profile)})
	}
	return s, nil
}

// checkScenarioVersion comes first, so that a later release's file is refused
// for its version and not for its new fields.
func checkScenarioVersion(data []byte) error {
	var head struct {
		Version *int `json:"version"`
	}
	err := json.Unmarshal(data, &head)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")), err)
	}
	switch {
	case err != nil:
		return fieldError("", err)
	case head.Version == nil:
		return fmt.Errorf("version: is missing; this release reads version %d", scenarioVersion)
	case *head.Version != scenarioVersion:
		return fmt.Errorf("version: is %d; this release reads version %d", *head.Version, scenarioVersion)
	}
	return nil
}

// decodeStrictly refuses unknown fields: a misspelt one would change the answer unseen.
func decodeStrictly[T any](path string, data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fieldError(path, err)
	}
	return nil
}

// fieldError rewords an error of encoding/json in the file's terms, not Go's.
func fieldError(path string, err error) error {
	cause := strings.TrimPrefix(err.Error(), "json: ")
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		path = strings.Trim(path+"."+mismatch.Field, ".")
		cause = fmt.Sprintf("want %s, got %s", jsonKind(mismatch.Type), mismatch.Value)
	}
	if _, ok := errors.AsType[base64.CorruptInputError](err); ok {
		path += ".profile.data"
	}
	if path == "" {
		return errors.New(cause)
	}
	return fmt.Errorf("%s: %s", path, cause)
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice:
		return "an array"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	default:
		return "a whole number of 32 bits"
	}
}
