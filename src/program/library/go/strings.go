// The functions of plain text are modelled in Rust.
package strings

import (
	"iter"
	"slices"
	"strings"
)

func SplitSeq(s, separator string) iter.Seq[string] {
	return slices.Values(strings.Split(s, separator))
}
func FieldsSeq(s string) iter.Seq[string] { return slices.Values(strings.Fields(s)) }

type Builder struct{ text string }

func (b *Builder) String() string { return b.text }
func (b *Builder) Len() int       { return len(b.text) }
func (b *Builder) Reset()         { b.text = "" }
func (b *Builder) Grow(int)       {}

func (b *Builder) WriteString(s string) (int, error) {
	b.text += s
	return len(s), nil
}

func (b *Builder) Write(bytes []byte) (int, error) { return b.WriteString(string(bytes)) }
func (b *Builder) WriteRune(r rune) (int, error)   { return b.WriteString(string(r)) }

func (b *Builder) WriteByte(c byte) error {
	b.text += string([]byte{c})
	return nil
}
