// Every kind of syntax, for the test that holds fingerprints fixed. It has to parse, and need not compile.
package util

import (
	"strings"

	"k8s.io/klog/v2"
)

const sampleLimit, sampleWord, sampleIsOn = 3, "word", true

var sampleTable = map[string][2]float64{"a": {1.5, 2e40}, sampleWord: {}}

type sampleType struct {
	list    []*int
	channel chan func(int) error
	inner   interface{ Method() }
}

func sampleOperators(a, b int, p *int, c chan bool) {
	_ = []any{!<-c, +a, -a, ^a, &a, *p}
	_ = a == b && a != b || a < b && a <= b || a > b && a >= b
	_ = a + b - a*b/a%b<<a>>b&a | b ^ a&^b
	a += b
	a -= b
	a *= b
	a /= b
	a %= b
	a <<= b
	a >>= b
	a &= b
	a |= b
	a ^= b
	a &^= b
	a++
	b--
}

func sampleLiterals() []any {
	return []any{
		nil, true, false, 0x10, 'x', 0.25, 1e-7, 2.0, 1e40, 99999999999999999999999,
		"", "word", "two words", `a"b'c\d`, "\x00\a\t\n\r\x1b\x7f", "é漢😀", "e\u0301\u00ad\u200b\ue000",
		sampleLimit, sampleWord, sampleIsOn, sampleTable, undeclared,
	}
}

func sampleExpressions[T any](list []T, _ int, value any, rest ...string) (result T) {
	type local struct{ n int }
	var zero, other local
	_, _ = zero.n, other
	_, _, _, _ = list[0], list[:], list[1:], list[:2]
	_, _ = value.(*sampleType), sampleExpressions[int]
	_ = strings.Join(append(rest, rest...), ",")
	_ = &sampleType{list: nil, inner: value.Method()}
	_ = map[T][3]chan int{result: {}}
	_ = func(n int) struct{} { return struct{}{} }
	return
}

func sampleStatements(c chan int, value any) int {
	go close(c)
	defer close(c)
	c <- 1
	klog.Info("not counted")
	if klog.V(2).Enabled() {
		klog.Info("nor this")
	}
	if n := len(c); n > 0 {
		klog.Fatal("but this")
	} else if n < 0 {
		goto end
	}
	switch len(c) {
	case 1, 2:
		fallthrough
	default:
		break
	}
	switch inner := value.(type) {
	case int, nil:
		return inner
	}
	select {
	case n := <-c:
		return n
	default:
	}
	for i := 0; i < 2; i++ {
		continue
	}
	for _, value = range c {
	}
end:
	return 0
}

func sampleLabels(c chan int, value any) {
loop:
	for {
	éach:
		for n := range c {
		choice:
			switch {
			case n > 0:
				break choice
			}
			continue éach
		}
	types:
		switch value.(type) {
		default:
			break types
		}
	wait:
		select {
		case c <- 1:
			break wait
		}
		break loop
	}
}
