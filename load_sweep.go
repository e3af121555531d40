package assignor

import "math"

// A sweep visits every item once, heaviest first, and offers it to the lowest
// of its candidates. Taking the heaviest that fit is what keeps moves few.

const (
	// An open partition goes to a local member unless that ends above both the
	// share and the lowest candidate by this factor.
	localSlack = 1.02
	// A member feeds another only while that is below this fraction of its own
	// level, or ever lighter partitions would follow for no gain.
	clearlyBelow = 0.8
)

// placeOpen gives every item an owner, and says whether any had none.
func (p *loadPass) placeOpen() (placed bool) {
	r, rule := &p.receivers, sweepRule{ceiling: math.Inf(1)}
	r.run = none
	for i := range p.items {
		item := &p.items[i]
		if item.owner != noMember {
			continue
		}
		r.prepare(p, item, &rule)
		to := r.lowestLocal(p, item)
		if to == noMember {
			to = r.lowest()
		} else if level := p.level(to, item.load); level > localSlack*p.share {
			if lowest := r.lowest(); level > localSlack*p.level(lowest, item.load) {
				to = lowest
			}
		}
		p.move(item, to)
		r.update(p, to, &rule)
		placed = true
	}
	return placed
}

// A sweepRule says which moves a sweep makes. Its figures are levels.
type sweepRule struct {
	giverAbove      float64 // before the move
	giverKeeps      float64 // after it
	ceiling         float64 // for the receiver, after it
	staysBelowGiver bool
	feedsUpTo       float64 // if above 0, only hungry members below it receive
}

func (rule *sweepRule) admits(p *loadPass, m int32) bool {
	if rule.feedsUpTo > 0 {
		return p.isHungry[m] && p.level(m, 0) < rule.feedsUpTo
	}
	return p.level(m, 0) < rule.ceiling
}

func (rule *sweepRule) letsGo(p *loadPass, item *loadItem) bool {
	from := item.owner
	return p.level(from, 0) > rule.giverAbove && p.level(from, -item.load) >= rule.giverKeeps &&
		(rule.feedsUpTo == 0 || p.count[from] > 1) && p.mayMove(item)
}

func (rule *sweepRule) fits(p *loadPass, item *loadItem, to int32) bool {
	if to == noMember || to == item.owner || p.level(to, item.load) > rule.ceiling {
		return false
	}
	return !rule.staysBelowGiver ||
		p.level(to, item.load) <= p.level(item.owner, -item.load) && p.level(to, 0) < clearlyBelow*p.level(item.owner, 0)
}

// sweep makes the moves that the rule allows, those to a local member first, and
// says whether there were any.
func (p *loadPass) sweep(rule sweepRule) bool {
	moved := p.rackSetOf != nil && p.sweepOnce(&rule, true)
	return p.sweepOnce(&rule, false) || moved
}

func (p *loadPass) sweepOnce(rule *sweepRule, localOnly bool) (moved bool) {
	r := &p.receivers
	r.run = none
	for i := range p.items {
		item := &p.items[i]
		if !rule.letsGo(p, item) {
			continue
		}
		r.prepare(p, item, rule)
		to := r.lowestLocal(p, item)
		if !localOnly && !rule.fits(p, item, to) {
			to = r.lowest()
		}
		if rule.fits(p, item, to) {
			p.move(item, to)
			r.update(p, to, rule)
			moved = true
		}
	}
	return moved
}
