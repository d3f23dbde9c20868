package iter

import "slices"

type Seq[V any] func(yield func(V) bool)
type Seq2[K, V any] func(yield func(K, V) bool)

func Pull[V any](seq Seq[V]) (func() (V, bool), func()) {
	left := slices.Collect(seq)
	next := func() (value V, found bool) {
		if len(left) > 0 {
			value, found, left = left[0], true, left[1:]
		}
		return value, found
	}
	return next, func() { left = nil }
}
