// Making a set, and adding, removing and finding members, are modelled in Rust.
package sets

import "k8s.io/apimachinery/pkg/util/sets"

type Set[T any] map[T]struct{}
type String = Set[string]

func (s Set[T]) Clone() sets.Set[T]                    { return s.Union(nil) }
func (s Set[T]) IsSuperset(other Set[T]) bool          { return other.Difference(s).Len() == 0 }
func (s Set[T]) Equal(other Set[T]) bool               { return s.IsSuperset(other) && other.IsSuperset(s) }
func (s Set[T]) Intersection(other Set[T]) sets.Set[T] { return s.where(other, true) }
func (s Set[T]) Difference(other Set[T]) sets.Set[T]   { return s.where(other, false) }

func (s Set[T]) SymmetricDifference(other Set[T]) sets.Set[T] {
	return s.Difference(other).Union(other.Difference(s))
}

func (s Set[T]) Union(other Set[T]) sets.Set[T] {
	all := sets.New[T]()
	for _, part := range []Set[T]{s, other} {
		for member := range part {
			all[member] = struct{}{}
		}
	}
	return all
}

func (s Set[T]) where(other Set[T], isInOther bool) sets.Set[T] {
	kept := sets.New[T]()
	for member := range s {
		if _, found := other[member]; found == isInOther {
			kept[member] = struct{}{}
		}
	}
	return kept
}

func (s Set[T]) HasAny(members ...T) bool {
	for _, member := range members {
		if s.Has(member) {
			return true
		}
	}
	return false
}

func (s Set[T]) HasAll(members ...T) bool {
	for _, member := range members {
		if !s.Has(member) {
			return false
		}
	}
	return true
}
