package cases

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// The machine does not know these.
func yes() bool { return len(os.Args) < 9 }
func two() int  { return len(os.Args) + 1 }

func show[T any](list []T) string {
	var parts []string
	for _, one := range list {
		parts = append(parts, fmt.Sprint(one))
	}
	return strings.Join(parts, ",")
}

type counter struct{ n int }

func (c *counter) add(n int) int { c.n += n; return c.n }
func (c counter) get() int       { return c.n }

// is: 6
func RangeOverAnInteger() int {
	sum := 0
	for i := range 4 {
		sum += i
	}
	return sum
}

// is: c-b-a-
func RangeOverAString() string {
	text := ""
	for _, letter := range "abc" {
		text = string(letter) + "-" + text
	}
	return text
}

// may be: 4
func RangeOverWideLetters() int {
	sum := 0
	for i := range "aéb" {
		sum += i
	}
	return sum
}

func naturals(yield func(int) bool) {
	for n := 0; yield(n); n++ {
	}
}

// is: 9
func RangeOverAFunctionWithBreakAndContinue() int {
	sum := 0
	for n := range naturals {
		if n%2 == 0 {
			continue
		}
		if n > 5 {
			break
		}
		sum += n
	}
	return sum
}

// is: 23
func ReturnFromNestedIterators() int {
outer:
	for a := range naturals {
		for b := range naturals {
			if b > 3 {
				continue outer
			}
			if a*b == 6 {
				return a*10 + b
			}
		}
	}
	return 0
}

// is: 0,1,2
func EachRoundHasItsOwnVariable() string {
	var later []func() int
	for i := 0; i < 3; i++ {
		later = append(later, func() int { return i })
	}
	return show([]int{later[0](), later[1](), later[2]()})
}

// is: 5
func ALoopWithoutACondition() int {
	n := 0
	for {
		if n++; n == 5 {
			break
		}
	}
	return n
}

func fill(list []string, text string) {
	for i := range list {
		list[i] = text
	}
}

// is: x,x
func ACalleeWritesToItsSlice() string {
	list := []string{"a", "b"}
	fill(list, "x")
	return show(list)
}

// is: a,x,x,d
func APartSharesWithTheWhole() string {
	list := []string{"a", "b", "c", "d"}
	fill(list[1:3], "x")
	return show(list)
}

// is: z,c
func TheWholeSharesWithAPart() string {
	list := []string{"a", "b", "c"}
	part := list[1:]
	list[1] = "z"
	return show(part)
}

// may be: a
func AWriteThroughACopyOnOnePath() string {
	list := []string{"a"}
	if !yes() {
		fill(list, "x")
	}
	return list[0]
}

// is: 3
func AFieldOfASharedElement() int {
	list := []counter{{1}}
	other := list
	other[0].add(2)
	return list[0].n
}

// may be: 9
func AFieldOfAnUnknownElement() int {
	list := []counter{{1}, {2}, {3}}
	list[two()].n = 9
	return list[2].n
}

// is: 1
func AnArrayIsCopied() int {
	first := [2]int{1, 2}
	second := first
	second[0] = 9
	return first[0]
}

// may be: 7
func AnArrayHasItsLength() int {
	var empty [3]int
	return len(empty) + len([4]int{1})
}

// is: a,b,
func MakeAndCopy() string {
	list := make([]string, 3)
	copy(list, []string{"a", "b"})
	return show(list)
}

// may be: b
func PathsThatOrderAListDifferently() string {
	a, b := "a", "b"
	list := []string{a, b}
	if yes() {
		list = []string{list[1], list[0]}
	}
	return list[0]
}

// is: 0
func ClearEmptiesAMap() int {
	m := map[int]bool{1: true, 2: true}
	clear(m)
	return len(m)
}

// is: 4,-128,255
func IntegersWrap() string {
	var small uint8 = 250
	var signed int8 = 127
	small += 10
	signed++
	return show([]int{int(small), int(signed), int(small - 5)})
}

// is: 5
func AFloatThatWasWrittenAsAnInteger() int {
	var one float64 = 1
	return int(one / 2 * 10)
}

// is: false
func LargeIntegersAreComparedExactly() bool { return 1<<60+1 == 1<<60 }

// is: 1b
func MinAndMax() string { return fmt.Sprint(min(3, 1, 2), max("a", "b")) }

// is: remedy
func BytesOfAString() string {
	entry := "-remedy"
	if entry[0] == '-' {
		return entry[1:]
	}
	return entry
}

// is: 7
func MethodExpressions() int {
	c := counter{2}
	for _, change := range []func(*counter, int) int{(*counter).add} {
		change(&c, 5)
	}
	return counter.get(c)
}

// may be: 4
func ADeferredCallChangesAResult() (n int) {
	defer func() { n *= 2 }()
	return 2
}

// may be: recovered
func APanicIsRecovered() (text string) {
	defer func() {
		if recover() != nil {
			text = "recovered"
		}
	}()
	panic("no")
}

// may be: 0
func TheRightSideMayNotRun() int {
	c := counter{}
	_ = yes() || c.add(1) > 0
	return c.n
}

// may be: 5
func AWriteThroughOneOfTwoPointers() int {
	a, b := 1, 2
	p := &a
	if yes() {
		p = &b
	}
	*p = 5
	return b
}

// may be: 0
func AFailedAssertionGivesZero() int {
	var value any = "text"
	n, _ := value.(int)
	return n
}

// may be: 2
func ALoopOfUnknownLength() int {
	var list []int
	for i := 0; i < two(); i++ {
		list = append(list, i)
	}
	count := 0
	for range list {
		count++
	}
	return count
}

type (
	verdict = bool
	name    = string
	table   = map[name]verdict
)

// is: true
func Aliases() bool { return table{"a": verdict(true)}[name("a")] }

var registered []string

func register(name string) bool { registered = append(registered, name); return true }

var _ = register("blank")

func init() { register("init") }

// is: blank,init
func ABlankVariableIsInitialized() string { return show(registered) }

// is: true,false
func JoinedErrors() string {
	return show([]bool{errors.Join(nil, nil) == nil, errors.Join(nil, errors.New("no")) == nil})
}

type port int

func basicKind(value any) string {
	switch value.(type) {
	case *int, *string:
		return "pointer"
	case int32:
		return "int32"
	case port:
		return "port"
	case *port:
		return "pointer to port"
	default:
		return "other"
	}
}

// is: pointer,int32,port,pointer to port,other
func ATypeSwitchTellsBasicTypesApart() string {
	var number int
	var own port = 80
	return show([]string{basicKind(&number), basicKind(rune(1)), basicKind(own), basicKind(&own), basicKind(int64(1))})
}

type getter interface{ get() int }

// is: 7
func AnInterfaceMethodAsAFunction() int {
	get := getter.get
	return get(counter{7})
}
