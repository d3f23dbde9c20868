package cases

import "iter"

type named interface{ kind() string }

type ship struct{}
type cargo struct{}

func (*ship) kind() string  { return "ship" }
func (*cargo) kind() string { return "cargo" }

func kindOf[T any, P interface {
	*T
	named
}]() string {
	return P(new(T)).kind()
}

// is: ship cargo
func APointerToATypeArgument() string { return kindOf[ship]() + " " + kindOf[cargo, *cargo]() }

type pointerTo[T any] interface {
	*T
	named
}

func fresh[T any, P pointerTo[T]](P) P {
	var value T
	return &value
}

// is: cargo
func InferredFromANamedConstraint() string { return fresh(&cargo{}).kind() }

type factory[T any, P pointerTo[T]] struct{}

func (*factory[T, P]) make() named { return func() P { return new(T) }() }

func newFactory[T any, P pointerTo[T]]() *factory[T, P] { return &factory[T, P]{} }

// is: ship cargo
func AGenericReceiver() string {
	return newFactory[ship]().make().kind() + " " + (&factory[cargo, *cargo]{}).make().kind()
}

func mapped[A, B any](list []A, change func(A) B) []B {
	all := make([]B, len(list))
	for i := range all {
		all[i] = change(list[i])
	}
	return all
}

// is: 1,3
func AGenericMap() string {
	return show(mapped([]string{"a", "abc"}, func(text string) int { return len(text) }))
}

func index[M ~map[K]bool, K comparable](keys ...K) M {
	m := make(M)
	for _, key := range keys {
		m[key] = true
	}
	return m
}

// is: true
func MakeOfATypeParameter() bool { return index[map[string]bool]("a", "b")["b"] }

func filtered[T any](all iter.Seq[T], keeps func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for one := range all {
			if keeps(one) && !yield(one) {
				return
			}
		}
	}
}

// is: 12
func AnIteratorOverAnIterator() int {
	for n := range filtered(iter.Seq[int](naturals), func(n int) bool { return n%4 == 0 }) {
		if n > 10 {
			return n
		}
	}
	return 0
}

// may be: 4
func AnIteratorThatMaySkip() int {
	for n := range filtered(naturals, func(n int) bool { return n == two()*2 }) {
		return n
	}
	return 0
}
