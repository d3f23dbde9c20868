package atomic

type cell[T any] struct{ value T }

func (c *cell[T]) Load() T       { return c.value }
func (c *cell[T]) Store(value T) { c.value = value }

func (c *cell[T]) Swap(value T) (old T) {
	old, c.value = c.value, value
	return old
}

func (c *cell[T]) CompareAndSwap(old, value T) bool { return swapIf(&c.value, old, value) }
func (c *cell[T]) Add(delta T) T                    { return add(&c.value, delta) }

type (
	Bool           struct{ cell[bool] }
	Int32          struct{ cell[int32] }
	Int64          struct{ cell[int64] }
	Uint32         struct{ cell[uint32] }
	Uint64         struct{ cell[uint64] }
	Value          struct{ cell[any] }
	Pointer[T any] struct{ cell[*T] }
)

func add[T any](p *T, delta T) T {
	*p += delta
	return *p
}

func swapIf[T any](p *T, old, value T) bool {
	if *p != old {
		return false
	}
	*p = value
	return true
}

func AddInt32(p *int32, delta int32) int32 { return add(p, delta) }
func AddInt64(p *int64, delta int64) int64 { return add(p, delta) }
func LoadInt32(p *int32) int32             { return *p }
func LoadInt64(p *int64) int64             { return *p }
func StoreInt32(p *int32, value int32)     { *p = value }
func StoreInt64(p *int64, value int64)     { *p = value }

func CompareAndSwapInt32(p *int32, old, value int32) bool { return swapIf(p, old, value) }
func CompareAndSwapInt64(p *int64, old, value int64) bool { return swapIf(p, old, value) }
