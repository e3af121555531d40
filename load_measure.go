package assignor

import (
	"errors"
	"fmt"
	"math"
)

var errNoLoad = errors.New("no partition has a load above 0")

// measureLoads sets loads, or reports why the rebalance must go by count.
func (g *Group) measureLoads(measure func() (map[string][]float64, error)) {
	err := guard("load", func() error {
		byTopic, err := measure()
		if err != nil {
			return err
		}
		return g.setLoads(byTopic)
	})
	if err != nil && g.partitionCount() > 0 {
		g.report(ProblemLoad, "", fmt.Sprint("balancing by count: ", err)) // fmt survives a nil pointer in err
	}
}

func (g *Group) setLoads(byTopic map[string][]float64) error {
	loads := make([]float64, g.partitionCount())
	var mean, known, heaviest float64
	for t, name := range g.topicNames {
		measured := byTopic[name]
		for i := range int(g.sizeOf(int32(t))) {
			load := -1.0
			if i < len(measured) && measured[i] >= 0 && measured[i] <= math.MaxFloat64 {
				load, known = measured[i], known+1
				mean, heaviest = mean+(load-mean)/known, max(heaviest, load) // a plain sum could overflow
			}
			loads[int(g.firstPart[t])+i] = load
		}
	}
	if heaviest == 0 {
		return errNoLoad
	}
	for p, load := range loads {
		if load < 0 {
			loads[p] = mean
		}
	}
	g.loads = loads
	return nil
}
