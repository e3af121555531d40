package assignor

import "time"

func (r *rebalance) report(o outcome, took time.Duration) Report {
	return Report{
		Group: r.info.Group, Generation: r.info.Generation, Protocol: r.balancer.protocol,
		Took: took, Rounds: 1, Problems: o.problems, Err: o.err,
	}
}
