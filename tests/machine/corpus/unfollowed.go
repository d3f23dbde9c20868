// What libraries that are not modelled do with the values that they are given.
package cases

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"reflect"
	"slices"
	"sort"
	"strings"
)

var seen = map[string]bool{}

func see(name string) string { seen[name] = true; return "" }

type failure struct{}

func (*failure) Error() string { return "failed" }

// may be: true
func AMapGainsAnEntry() bool {
	m := map[string]int{"a": 1}
	json.Unmarshal([]byte(`{"b": 2}`), &m)
	_, found := m["b"]
	return found
}

// may be: 2
func AnEntryIsReplaced() int {
	m := map[string]int{"a": 1}
	reflect.ValueOf(m).SetMapIndex(reflect.ValueOf("a"), reflect.ValueOf(2))
	return m["a"]
}

// may be: 0
func AnEntryIsRemoved() int {
	m := map[string][]string{"a": nil}
	url.Values(m).Del("a")
	return len(m)
}

// may be: a,b
func ACopyOfAnOpenMapIsOpen() string {
	m := map[string]int{"a": 1}
	json.Unmarshal([]byte(`{"b": 2}`), &m)
	return show(slices.Sorted(maps.Keys(maps.Clone(m))))
}

// may be: a
func ASliceIsRearranged() string {
	list := []string{"b", "a"}
	sort.Sort(sort.StringSlice(list))
	return list[0]
}

// may be: 2
func ASliceIsFilled() int {
	var list []int
	json.Unmarshal([]byte(`[1, 2]`), &list)
	return len(list)
}

// may be: 7
func AVariableIsSet() int {
	n := 1
	fmt.Sscan("7", &n)
	return n
}

// may be: 7
func AFieldIsSet() int {
	value := struct{ N int }{1}
	json.Unmarshal([]byte(`{"N": 7}`), &value)
	return value.N
}

// may be: false
func AnErrorIsUnwrapped() bool {
	var target *failure
	errors.As(fmt.Errorf("%w", &failure{}), &target)
	return target == nil
}

// may be: 2
func ALiteralIsCalledBack() int {
	n := 0
	strings.Map(func(r rune) rune { n++; return r }, "ab")
	return n
}

// may be: true
func AFunctionIsCalledBack() bool {
	os.Expand("$a", see)
	return seen["a"]
}

// may be: 1
func AGoroutineHasRun() int {
	n, done := 0, make(chan bool)
	go func() { n = 1; done <- true }()
	<-done
	return n
}

// may be: true
func AResultMayHoldAnything() bool {
	return slices.Contains(append([]string{"a"}, strings.SplitAfter("b,c", ",")...), "c")
}

// may be: 3
func AResultMayHaveAnyLength() int {
	count := 0
	for range append([]string{"a"}, strings.SplitAfter("b,c", ",")...) {
		count++
	}
	return count
}

// is: a
func WhatIsKnownOfAnOpenListStaysKnown() string {
	return append([]string{"a"}, os.Args...)[0]
}
