package assignor

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShortSetIsNamedInItsProblem(t *testing.T) {
	assert.Equal(t, `WithCopartitioning([]) had no effect: a set needs two topics`, describeShortSet(nil))
	assert.Equal(t, `WithCopartitioning(["a\n"]) had no effect: a set needs two topics`, describeShortSet([]string{"a\n"}))
}
