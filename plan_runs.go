package assignor

// A run is neighbouring partitions with one owner, as Range makes them. Where a topic starts
// with long runs, validating and encoding take each as a whole: see one-topic and chain.

const leastRun = 8

// startsWithRun looks at three partitions, which is enough to turn down nearly all other plans.
func startsWithRun(owners []int32) bool {
	return len(owners) >= leastRun && owners[0] == owners[1] && owners[0] == owners[leastRun-1]
}

// runLength returns how many partitions at the start have the first one's owner.
func runLength(owners []int32) int {
	const many = 256
	n, owner := 1, owners[0]
	// A block that equals itself one place back has a single owner.
	for n+many <= len(owners) && owners[n+many-1] == owner && *(*[many]int32)(owners[n:]) == *(*[many]int32)(owners[n-1:]) {
		n += many
	}
	for four := [4]int32{owner, owner, owner, owner}; n+8 <= len(owners); n += 8 {
		if eight := owners[n : n+8 : n+8]; *(*[4]int32)(eight) != four || *(*[4]int32)(eight[4:]) != four {
			break
		}
	}
	for n < len(owners) && owners[n] == owner {
		n++
	}
	return n
}
