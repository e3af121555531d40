package assignor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Check tests the balancer with no broker, as fstest.TestFS tests a file system:
//
//	if err := balancer.Check(); err != nil {
//		t.Fatal(err)
//	}
//
// It previews seeded histories in which members join, leave, restart, drain,
// change weight or subscription and return with old claims, while topics grow,
// vanish and come back. They start from the given scenarios, or from its own if
// there are none: give some if the strategy looks for particular topics, racks
// or profile data. Under [WithLoad] it never calls the callback, and makes up
// loads where a scenario has none.
//
// It finds invalid plans, panics, errors from the strategy, plans that differ on
// the same input and groups that never settle. The result joins one
// [*CheckError] for each kind of fault found.
func (b *Balancer) Check(from ...Scenario) error {
	for i, s := range from {
		err := s.validate()
		if err == nil && s.partitionCount() > maxPartitions {
			err = overLimit("partitions", maxPartitions) // shrinking it would try groups just below the limit
		}
		if err != nil {
			return fmt.Errorf("check %q: scenario %d: %w", b.ProtocolName(), i, err)
		}
	}
	c := checker{balancer: b.detached()}
	if b.load != nil {
		// Its answers may change from call to call, and would not be in a finding.
		c.balancer.load = func() (map[string][]float64, error) { return nil, nil }
	}
	for h := range histories(b, from) {
		c.follow(h)
	}
	return errors.Join(c.findings...)
}

// A CheckError is one finding of [Balancer.Check].
type CheckError struct {
	// Scenario is a small group that shows the fault.
	Scenario Scenario
	// Err is the fault, such as a [*PlanError] or a [*PanicError].
	Err error
}

// Error gives the fault, and the scenario as Go source to paste into a test.
func (e *CheckError) Error() string {
	return fmt.Sprintf("%v\nto see it again, pass this to Preview or Check:\n%s", e.Err, e.Scenario.goSource())
}

// Unwrap returns the fault.
func (e *CheckError) Unwrap() error { return e.Err }

var errPlansDiffer = errors.New("plans differ on the same input")

// A faultKind is the same for faults that one mistake is likely to have caused.
type faultKind string

var kindPlansDiffer = kindOf(errPlansDiffer)

func kindOf(fault error) faultKind {
	if invalid, ok := errors.AsType[*PlanError](fault); ok {
		return faultKind(fmt.Sprint(invalid.Err))
	}
	if panicked, ok := errors.AsType[*PanicError](fault); ok {
		return faultKind("panic in " + panicked.Callback)
	}
	for _, own := range []error{ErrLimit, errPlansDiffer, errUnsettled} {
		if errors.Is(fault, own) {
			return faultKind(own.Error())
		}
	}
	return "the strategy's error"
}

func (k faultKind) matches(fault error) bool { return kindOf(fault) == k }

type checker struct {
	balancer *Balancer
	findings []error
	work     int64 // the sum of the sizes of all rounds so far
}

func (c *checker) settle(s Scenario) (Report, error) {
	report, err := c.balancer.settle(s)
	c.work += s.size() * int64(report.Rounds)
	return report, err
}

// follow ends a history at its first fault: no state follows from there.
func (c *checker) follow(h *history) {
	for s, steps := h.start, 0; steps < h.steps; steps++ {
		s = h.withLoads(s)
		report, faults := c.try(s, 1)
		for _, fault := range faults {
			c.record(s, fault)
		}
		if len(faults) > 0 {
			return
		}
		s = h.next(s.After(report))
	}
}

// try settles s, and then again up to repeats times to compare the plans.
func (c *checker) try(s Scenario, repeats int) (Report, []error) {
	first, err := c.settle(s)
	var faults []error
	if err != nil {
		faults = append(faults, err)
	}
	if first.Err != nil {
		return first, faults
	}
	for range repeats {
		again, _ := c.settle(s) // whether it settles was judged above
		if again.Err != nil {
			return first, append(faults, again.Err)
		}
		if err := comparePlans(first, again); err != nil {
			return first, append(faults, err)
		}
	}
	return first, faults
}

func comparePlans(first, again Report) error {
	assigned := make(map[string]Assignment, len(again.Members))
	for _, m := range again.Members {
		assigned[m.ID] = m.Assigned
	}
	for _, m := range first.Members {
		if !maps.EqualFunc(m.Assigned, assigned[m.ID], slices.Equal) {
			return fmt.Errorf("protocol %q: %w: member %q got %s, then %s",
				first.Protocol, errPlansDiffer, m.ID, showAssignment(m.Assigned), showAssignment(assigned[m.ID]))
		}
	}
	return nil
}

// record keeps the first fault of each kind, on the smallest group found for it.
func (c *checker) record(s Scenario, fault error) {
	kind := kindOf(fault)
	if slices.ContainsFunc(c.findings, kind.matches) {
		return
	}
	needsLoads := c.balancer.load != nil && s.hasLoads()
	small := shrink(s, &c.work, func(smaller Scenario) bool {
		if needsLoads && !smaller.hasLoads() {
			return false // pasted, it would get other loads
		}
		shown := c.show(smaller, kind)
		fault = cmp.Or(shown, fault)
		return shown != nil
	})
	c.findings = append(c.findings, &CheckError{Scenario: small, Err: fault})
}

// show returns a fault of this kind that s has, or nil. A strategy that goes by
// chance may show one only now and then. A group small enough to paste must
// show it time after time.
func (c *checker) show(s Scenario, kind faultKind) (fault error) {
	const pasteable = 1000
	confirmations, repeats := 1, 0
	if s.size() <= pasteable {
		confirmations = 3
	}
	if kind == kindPlansDiffer {
		repeats = 3
	}
	for range confirmations {
		_, faults := c.try(s, repeats)
		i := slices.IndexFunc(faults, kind.matches)
		if i < 0 {
			return nil
		}
		fault = faults[i]
	}
	return fault
}
