// To is modelled in Rust, with its older spellings.
package ptr

func Deref[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}
