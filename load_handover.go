package assignor

// takesClaimsAway reports whether some member will miss a partition that it
// claims, and so rejoin. That needs no partition to be held back: the claim may
// be stale, or its partition skipped or gone.
func (p *Plan) takesClaimsAway() bool {
	g, claims := p.group, 0
	for m := range g.members {
		_, entries := entriesOf(g.members[m].claims())
		claims += countPartitions(entries)
	}
	for part, claimant := range g.claimantOf {
		if claimant >= 0 && p.ownerOf[part] == claimant {
			claims--
		}
	}
	// A client that repeats a claim must not make every round a second one.
	return claims > 0 && !g.balancer.lastHandover.isCompleting(g)
}
