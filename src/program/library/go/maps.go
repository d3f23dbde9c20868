package maps

import "iter"

func All[M ~map[K]V, K, V any](m M) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for k, v := range m {
			yield(k, v)
		}
	}
}

func Keys[M ~map[K]V, K, V any](m M) iter.Seq[K] {
	return func(yield func(K) bool) {
		for k := range m {
			yield(k)
		}
	}
}

func Values[M ~map[K]V, K, V any](m M) iter.Seq[V] {
	return func(yield func(V) bool) {
		for _, v := range m {
			yield(v)
		}
	}
}

func Insert[M ~map[K]V, K, V any](m M, seq iter.Seq2[K, V]) {
	for k, v := range seq {
		m[k] = v
	}
}

func Collect[K, V any](seq iter.Seq2[K, V]) map[K]V {
	m := map[K]V{}
	Insert(m, seq)
	return m
}

func Copy[M ~map[K]V, N ~map[K]V, K, V any](to M, from N) {
	for k, v := range from {
		to[k] = v
	}
}

func Clone[M ~map[K]V, K, V any](m M) M {
	clone := map[K]V{}
	Copy(clone, m)
	if len(clone) == 0 && m == nil {
		return m
	}
	return M(clone)
}

func DeleteFunc[M ~map[K]V, K, V any](m M, drops func(K, V) bool) {
	for k, v := range m {
		if drops(k, v) {
			delete(m, k)
		}
	}
}

func Equal[M ~map[K]V, N ~map[K]V, K, V any](a M, b N) bool {
	for k, v := range a {
		if other, found := b[k]; !found || other != v {
			return false
		}
	}
	return len(a) == len(b)
}
