package assignor

import (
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
// or profile data. Under [WithLoad] it makes up the loads that a scenario lacks.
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
	c := checker{balancer: b}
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

var (
	errPlansDiffer = errors.New("plans differ on the same input")
	// These two only stand for their kinds of fault.
	errKindPanic = errors.New("panic")
	errKindOther = errors.New("other failure")
)

// faultKind returns a value that is the same for faults of one kind.
func faultKind(fault error) error {
	for _, kind := range []error{
		ErrForgotten, ErrAssignedTwice, ErrOutOfRange, ErrNotSubscribed, ErrInvalidHandle, ErrSplitSet,
		ErrLimit, errPlansDiffer, errUnsettled,
	} {
		if errors.Is(fault, kind) {
			return kind
		}
	}
	if _, ok := errors.AsType[*PanicError](fault); ok {
		return errKindPanic
	}
	return errKindOther
}

type checker struct {
	balancer *Balancer
	findings []error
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
	first, err := c.balancer.settle(s)
	var faults []error
	if err != nil {
		faults = append(faults, err)
	}
	if first.Err != nil {
		return first, faults
	}
	for range repeats {
		again, _ := c.balancer.settle(s) // whether it settles was judged above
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
	kind := faultKind(fault)
	sameKind := func(other error) bool { return errors.Is(faultKind(other), kind) }
	if slices.ContainsFunc(c.findings, sameKind) {
		return
	}
	// A strategy that goes by chance may show its fault only now and then. A
	// group is kept only if it shows it time after time, or pasting it would not.
	const confirmations, repeats = 3, 3
	small := shrink(s, func(smaller Scenario) bool {
		var shown error
		for range confirmations {
			_, faults := c.try(smaller, repeats)
			i := slices.IndexFunc(faults, sameKind)
			if i < 0 {
				return false
			}
			shown = faults[i]
		}
		fault = shown
		return true
	})
	c.findings = append(c.findings, &CheckError{Scenario: small, Err: fault})
}
