// Sorting is modelled in Rust.
package slices

import (
	"cmp"
	"iter"
	"slices"
)

func All[S ~[]E, E any](s S) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) {
		for i, e := range s {
			yield(i, e)
		}
	}
}

func Values[S ~[]E, E any](s S) iter.Seq[E] {
	return func(yield func(E) bool) {
		for _, e := range s {
			yield(e)
		}
	}
}

func Backward[S ~[]E, E any](s S) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) {
		for i, e := range reversed(s) {
			yield(len(s)-1-i, e)
		}
	}
}

func Chunk[S ~[]E, E any](s S, size int) iter.Seq[S] {
	return func(yield func(S) bool) {
		for start := 0; start < len(s); start += size {
			yield(s[start:min(start+size, len(s))])
		}
	}
}

func AppendSeq[S ~[]E, E any](s S, seq iter.Seq[E]) S {
	for e := range seq {
		s = append(s, e)
	}
	return s
}

func Collect[E any](seq iter.Seq[E]) []E { return AppendSeq([]E(nil), seq) }

func Sorted[E any](seq iter.Seq[E]) []E {
	s := Collect(seq)
	slices.Sort(s)
	return s
}

func SortedFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	s := Collect(seq)
	slices.SortFunc(s, compare)
	return s
}

func SortedStableFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	return SortedFunc(seq, compare)
}

func Clone[S ~[]E, E any](s S) S            { return append(S(nil), s...) }
func Clip[S ~[]E, E any](s S) S             { return s }
func Grow[S ~[]E, E any](s S, _ int) S      { return s }
func Delete[S ~[]E, E any](s S, i, j int) S { return inPlace(s, append(s[:i], s[j:]...)) }

func Insert[S ~[]E, E any](s S, i int, added ...E) S { return Replace(s, i, i, added...) }

func Replace[S ~[]E, E any](s S, i, j int, added ...E) S {
	return inPlace(s, append(append(Clone(s[:i]), added...), s[j:]...))
}

// A result that fits is written over the original, which is then not known.
func inPlace[S ~[]E, E any](original, result S) S {
	if len(result) <= len(original) {
		clear(original)
	}
	return result
}

func Concat[S ~[]E, E any](parts ...S) S {
	var all S
	for _, part := range parts {
		all = append(all, part...)
	}
	return all
}

func Repeat[S ~[]E, E any](s S, count int) S {
	var all S
	for range count {
		all = append(all, s...)
	}
	return all
}

func DeleteFunc[S ~[]E, E any](s S, drops func(E) bool) S {
	var kept S
	for _, e := range s {
		if !drops(e) {
			kept = append(kept, e)
		}
	}
	return inPlace(s, kept)
}

func Compact[S ~[]E, E any](s S) S { return CompactFunc(s, func(a, b E) bool { return a == b }) }

func CompactFunc[S ~[]E, E any](s S, same func(E, E) bool) S {
	var kept S
	for i, e := range s {
		if i == 0 || !same(e, s[i-1]) {
			kept = append(kept, e)
		}
	}
	return inPlace(s, kept)
}

func Reverse[S ~[]E, E any](s S) { copy(s, reversed(s)) }

func reversed[S ~[]E, E any](s S) S {
	var all S
	for _, e := range s {
		all = append([]E{e}, all...)
	}
	return all
}

func Contains[S ~[]E, E any](s S, wanted E) bool {
	for _, e := range s {
		if e == wanted {
			return true
		}
	}
	return false
}

func ContainsFunc[S ~[]E, E any](s S, accepts func(E) bool) bool {
	for _, e := range s {
		if accepts(e) {
			return true
		}
	}
	return false
}

func Index[S ~[]E, E any](s S, wanted E) int {
	return IndexFunc(s, func(e E) bool { return e == wanted })
}

func IndexFunc[S ~[]E, E any](s S, accepts func(E) bool) int {
	for i, e := range s {
		if accepts(e) {
			return i
		}
	}
	return -1
}

func BinarySearch[S ~[]E, E any](s S, wanted E) (int, bool) {
	return BinarySearchFunc(s, wanted, cmp.Compare)
}

func BinarySearchFunc[S ~[]E, E, T any](s S, wanted T, compare func(E, T) int) (int, bool) {
	for i, e := range s {
		if order := compare(e, wanted); order >= 0 {
			return i, order == 0
		}
	}
	return len(s), false
}

func Equal[S ~[]E, E any](a, b S) bool { return EqualFunc(a, b, func(a, b E) bool { return a == b }) }

func EqualFunc[A ~[]E, B ~[]F, E, F any](a A, b B, same func(E, F) bool) bool {
	if len(a) != len(b) {
		return false
	}
	for i, e := range a {
		if !same(e, b[i]) {
			return false
		}
	}
	return true
}

func Min[S ~[]E, E any](s S) E { return MinFunc(s, cmp.Compare) }
func Max[S ~[]E, E any](s S) E { return MaxFunc(s, cmp.Compare) }

func MinFunc[S ~[]E, E any](s S, compare func(E, E) int) E {
	least := s[0]
	for _, e := range s {
		if compare(e, least) < 0 {
			least = e
		}
	}
	return least
}

func MaxFunc[S ~[]E, E any](s S, compare func(E, E) int) E {
	return MinFunc(s, func(a, b E) int { return compare(b, a) })
}
