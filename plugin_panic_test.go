package assignor_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kgo-assignor/assignor"
)

func indexPastTheEnd(g *assignor.Group, p *assignor.Plan) error {
	p.Assign(g.Topics()[0], 0, g.Members()[len(g.Members())])
	return nil
}

func TestStrategyPanicBecomesAnErrorWithItsStack(t *testing.T) {
	_, err := runRound(assignor.NewCooperative("custom", assignor.StrategyFunc(indexPastTheEnd), withoutLog()), pluginGroup())
	caught, ok := errors.AsType[*assignor.PanicError](err)
	require.True(t, ok, "%v", err)
	assert.Equal(t, "strategy", caught.Callback)
	assert.Contains(t, caught.Value, "index out of range [3]")
	assert.Contains(t, string(caught.Stack), "indexPastTheEnd")
	assert.ErrorContains(t, err, `balance protocol "custom": strategy panicked: runtime error`)
	assert.ErrorContains(t, err, "plugin_panic_test.go")
}

// A brokenError panics when it is printed, as a nil pointer in an error does.
type brokenError struct{ text string }

func (e *brokenError) Error() string { return e.text }

type brokenHandler struct{ slog.Handler }

func (brokenHandler) Handle(context.Context, slog.Record) error { panic("boom") }

func TestNoCallbackPanicReachesTheClient(t *testing.T) {
	var nilError *brokenError
	strategy := func(f assignor.StrategyFunc) func(assignor.CommonOption) *assignor.Balancer {
		return func(log assignor.CommonOption) *assignor.Balancer { return assignor.New("custom", f, log) }
	}
	sticky := func(opts ...assignor.Option) func(assignor.CommonOption) *assignor.Balancer {
		return func(log assignor.CommonOption) *assignor.Balancer {
			return assignor.CooperativeSticky(append([]assignor.Option{log}, opts...)...)
		}
	}
	profile := assignor.WithProfile(func() assignor.Profile { panic("boom") })
	for name, c := range map[string]struct {
		build  func(log assignor.CommonOption) *assignor.Balancer
		fails  bool
		logged string
	}{
		"strategy, with nil":          {strategy(func(*assignor.Group, *assignor.Plan) error { panic(nil) }), true, "strategy panicked"},
		"strategy, with a bad error":  {strategy(func(*assignor.Group, *assignor.Plan) error { panic(nilError) }), true, "strategy panicked"},
		"error that strategy returns": {strategy(func(*assignor.Group, *assignor.Plan) error { return nilError }), true, "assignor: failed"},
		"member order":                {sticky(assignor.WithMemberOrder(func(_, _ assignor.Member) int { panic("boom") })), true, "member order panicked: boom"},
		"observer":                    {sticky(assignor.WithObserver(func(assignor.Report) { panic("boom") })), false, "observer panicked: boom"},
		"profile":                     {sticky(profile), false, "profile panicked: boom"},
		"load":                        {sticky(assignor.WithLoad(func() (map[string][]float64, error) { panic("boom") })), false, "load panicked: boom"},
		"error that load returns":     {sticky(assignor.WithLoad(func() (map[string][]float64, error) { return nil, nilError })), false, "balancing by count"},
		"log handler":                 {sticky(profile, assignor.WithLogger(slog.New(brokenHandler{slog.Default().Handler()}))), false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var log strings.Builder
			b := c.build(assignor.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
			require.NotPanics(t, func() {
				plan, err := runRound(b, pluginGroup())
				if assert.Equal(t, c.fails, err != nil, "%v", err) && !c.fails {
					assert.NoError(t, checkPlan(pluginGroup(), testRules{}, plan, true))
				}
			})
			assert.Contains(t, log.String(), c.logged)
		})
	}
}
