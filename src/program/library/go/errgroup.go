package errgroup

import "context"

// Running a goroutine to its end at once is one of the orders that Go allows.
type Group struct{ err error }

func WithContext(ctx context.Context) (*Group, context.Context) { return new(Group), ctx }

func (g *Group) Go(f func() error) {
	if err := f(); g.err == nil {
		g.err = err
	}
}

func (g *Group) SetLimit(int) {}
func (g *Group) Wait() error  { return g.err }
