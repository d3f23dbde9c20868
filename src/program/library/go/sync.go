package sync

type Once struct{ done bool }

func (o *Once) Do(f func()) {
	if !o.done {
		o.done = true
		f()
	}
}

func OnceFunc(f func()) func() {
	var once Once
	return func() { once.Do(f) }
}

func OnceValue[T any](f func() T) func() T {
	var once Once
	var value T
	return func() T {
		once.Do(func() { value = f() })
		return value
	}
}

func OnceValues[A, B any](f func() (A, B)) func() (A, B) {
	var once Once
	var a A
	var b B
	return func() (A, B) {
		once.Do(func() { a, b = f() })
		return a, b
	}
}

// Running a goroutine to its end at once is one of the orders that Go allows.
type WaitGroup struct{}

func (*WaitGroup) Go(f func()) { f() }

type Map struct{ entries map[any]any }

func (m *Map) Store(key, value any) {
	if m.entries == nil {
		m.entries = map[any]any{}
	}
	m.entries[key] = value
}

func (m *Map) Load(key any) (any, bool) {
	value, found := m.entries[key]
	return value, found
}

func (m *Map) LoadOrStore(key, value any) (any, bool) {
	if old, found := m.Load(key); found {
		return old, true
	}
	m.Store(key, value)
	return value, false
}

func (m *Map) Delete(key any) { delete(m.entries, key) }

func (m *Map) Range(visit func(key, value any) bool) {
	for key, value := range m.entries {
		if !visit(key, value) {
			return
		}
	}
}
