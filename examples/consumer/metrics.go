package main

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/kgo-assignor/assignor"
)

// metrics describes the rebalances that this member led. Only the leader gets
// reports, so sum the counters over the fleet, and take the gauges from the
// member whose timestamp is latest.
type metrics struct {
	registry   *prometheus.Registry
	rebalances *prometheus.CounterVec
	problems   *prometheus.CounterVec
	moves      prometheus.Counter
	took       prometheus.Histogram

	timestamp, members, idle, imbalance, heldBack prometheus.Gauge
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	auto := promauto.With(prometheus.WrapRegistererWithPrefix("assignor_", registry))
	gauge := func(name, help string) prometheus.Gauge {
		return auto.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
	}
	m := &metrics{
		registry:   registry,
		rebalances: auto.NewCounterVec(prometheus.CounterOpts{Name: "rebalances_total", Help: "Rebalances led, by result."}, []string{"result"}),
		problems:   auto.NewCounterVec(prometheus.CounterOpts{Name: "problems_total", Help: "Problems reported, by kind."}, []string{"kind"}),
		moves:      auto.NewCounter(prometheus.CounterOpts{Name: "moves_total", Help: "Partitions taken from a member that could have kept them; sticky protocols only."}),
		took: auto.NewHistogram(prometheus.HistogramOpts{
			Name: "plan_duration_seconds", Help: "Time that the leader took to plan.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 10, 6),
		}),
		timestamp: gauge("last_plan_timestamp_seconds", "When this member last made a plan."),
		members:   gauge("members", "Members in the last plan."),
		idle:      gauge("idle_members", "Members that the last plan gave nothing."),
		imbalance: gauge("imbalance_partitions", "Gap between the fullest and the emptiest member in the last plan."),
		heldBack:  gauge("held_back_partitions", "Partitions that the last plan left for the next cooperative round."),
	}
	// A series that starts at 0 lets an alert see the first failure.
	m.rebalances.WithLabelValues("ok")
	m.rebalances.WithLabelValues("failed")
	return m
}

func (m *metrics) observe(r assignor.Report) {
	m.took.Observe(r.Took.Seconds())
	for _, problem := range r.Problems {
		m.problems.WithLabelValues(string(problem.Kind)).Inc()
	}
	if r.Err != nil {
		m.rebalances.WithLabelValues("failed").Inc()
		return
	}
	m.rebalances.WithLabelValues("ok").Inc()
	m.moves.Add(float64(len(r.Moves)))
	m.timestamp.SetToCurrentTime()
	m.members.Set(float64(len(r.Members)))
	m.idle.Set(float64(len(r.Idle)))
	m.imbalance.Set(float64(r.Imbalance))
	m.heldBack.Set(float64(len(r.HeldBack)))
}

func (m *metrics) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	return mux
}
