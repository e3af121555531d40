package assignor

import (
	"errors"
	"fmt"
)

var (
	errCutShort        = errors.New("is cut short")
	errNegative        = errors.New("has a negative length")
	errNegativeVersion = errors.New("version is negative")
)

// fieldErrors are what can be wrong with one field. They are made once, since a
// whole fleet may send the same bad bytes.
type fieldErrors struct{ cutShort, negative error }

var (
	versionErrors    = errorsOf("version")
	topicListErrors  = errorsOf("topic list")
	userDataErrors   = errorsOf("user data")
	ownedListErrors  = errorsOf("owned list")
	generationErrors = errorsOf("generation")
	rackErrors       = errorsOf("rack")
)

func errorsOf(field string) fieldErrors {
	return fieldErrors{fmt.Errorf("%s %w", field, errCutShort), fmt.Errorf("%s %w", field, errNegative)}
}

// of takes what a skip function returned in place of an end.
func (e *fieldErrors) of(fault int) error {
	if fault == negativeLength {
		return e.negative
	}
	return e.cutShort
}

// versionFault says why hasVersion is false.
func versionFault(b []byte) error {
	if len(b) < versionSize {
		return versionErrors.cutShort
	}
	return errNegativeVersion
}
