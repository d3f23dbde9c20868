package cases

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"net"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

func ports() map[string]int { return map[string]int{"b": 2, "c": 1, "a": 3} }
func odd(n int) bool        { return n%2 == 1 }

// is: a,b,c
func SortedKeys() string {
	return show(slices.Sorted(maps.Keys(ports())))
}

// is: 1,2,3
func SortedValues() string {
	return show(slices.Sorted(maps.Values(ports())))
}

// is: 6
func AllEntries() int {
	sum := 0
	for _, n := range maps.All(ports()) {
		sum += n
	}
	return sum
}

// is: 4,9
func CopiedEntries() string {
	m := ports()
	maps.Copy(m, map[string]int{"a": 9, "d": 0})
	return show([]int{len(m), m["a"]})
}

// is: 3,2
func AClonedMapIsSeparate() string {
	m := ports()
	clone := maps.Clone(m)
	delete(clone, "a")
	return show([]int{len(m), len(clone)})
}

// is: b
func DeletedEntries() string {
	m := maps.Collect(maps.All(ports()))
	maps.DeleteFunc(m, func(_ string, n int) bool { return odd(n) })
	return show(slices.Collect(maps.Keys(m)))
}

// is: true,false
func EqualMaps() string {
	return show([]bool{maps.Equal(ports(), ports()), maps.Equal(ports(), map[string]int{"a": 3})})
}

// is: 2,1 1,2
func AClonedSliceIsSeparate() string {
	list := []int{2, 1}
	clone := slices.Clone(list)
	slices.Sort(clone)
	return show(list) + " " + show(clone)
}

// is: 1,2,3,3
func Concatenated() string {
	return show(slices.Concat([]int{1}, nil, []int{2}, slices.Repeat([]int{3}, 2)))
}

// is: 1,8,9,3
func InsertedAndDeleted() string {
	return show(slices.Insert(slices.Delete([]int{1, 2, 3}, 1, 2), 1, 8, 9))
}

// is: 2,4
func FilteredAndCompacted() string {
	return show(slices.Compact(slices.DeleteFunc([]int{2, 1, 2, 4}, odd)))
}

// is: 3,2,1
func Reversed() string {
	list := []int{1, 2, 3}
	slices.Reverse(list)
	return show(list)
}

// is: 1b0a
func Backward() string {
	text := ""
	for i, one := range slices.Backward([]string{"a", "b"}) {
		text += strconv.Itoa(i) + one
	}
	return text
}

// is: 1,2;3;
func Chunks() string {
	text := ""
	for chunk := range slices.Chunk([]int{1, 2, 3}, 2) {
		text += show(chunk) + ";"
	}
	return text
}

// is: 1,-1,2,2,7
func Searches() string {
	list := []int{2, 4, 7}
	position, _ := slices.BinarySearch(list, 5)
	return show([]int{slices.Index(list, 4), slices.Index(list, 5), position, slices.Min(list), slices.Max(list)})
}

// is: true,false,true
func Contains() string {
	list := []int{2, 4}
	return show([]bool{slices.Contains(list, 4), slices.ContainsFunc(list, odd), slices.Equal(list, []int{2, 4})})
}

// is: c,aa,bb
func SortedByTwoKeys() string {
	list := []string{"bb", "c", "aa"}
	slices.SortFunc(list, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) })
	return show(list)
}

// is: c,b,a
func SortedByPosition() string {
	list := []string{"b", "c", "a"}
	sort.Slice(list, func(i, j int) bool { return list[i] > list[j] })
	return show(list)
}

// is: a,b
func SortedByACallee() string {
	list := []string{"b", "a"}
	func(names []string) { sort.Strings(names) }(list)
	return show(list)
}

// is: b
func FirstThatIsSet() string {
	return cmp.Or("", "b", "c")
}

// is: 3
func Pulled() int {
	next, stop := iter.Pull(slices.Values([]int{1, 2}))
	defer stop()
	sum := 0
	for {
		n, found := next()
		if !found {
			return sum
		}
		sum += n
	}
}

// is: a|b=c|true|x|false
func Cuts() string {
	before, after, found := strings.Cut("a=b=c", "=")
	rest, had := strings.CutPrefix("x", "-")
	return fmt.Sprintf("%s|%s|%t|%s|%t", before, after, found, rest, had)
}

// is: a,b a,b=c ,a,
func Splits() string {
	return show(strings.Fields(" a  b ")) + " " + show(strings.SplitN("a=b=c", "=", 2)) + " " + show(slices.Collect(strings.SplitSeq("/a/", "/")))
}

// is: a,a--,--a,abab,-b-
func Trims() string {
	return show([]string{strings.Trim("--a--", "-"), strings.TrimLeft("--a--", "-"), strings.TrimRight("--a--", "-"), strings.Repeat("ab", 2), strings.ReplaceAll("aba", "a", "-")})
}

// is: 1,3,2,4,-1
func Positions() string {
	return show([]int{strings.Index("a.b.c", "."), strings.LastIndex("a.b.c", "."), strings.Count("a.b.c", "."), strings.Count("abc", ""), strings.IndexRune("a", 'b')})
}

// is: /a-7!
func Built() string {
	var text strings.Builder
	text.WriteByte('/')
	text.WriteString("a")
	fmt.Fprintf(&text, "-%d", 7)
	text.WriteRune('!')
	return text.String()
}

// is: -12 true false true "a\"b" 5
func Conversions() string {
	n, err := strconv.Atoi("-12")
	_, bad := strconv.Atoi("1x")
	on, _ := strconv.ParseBool("T")
	return fmt.Sprintf("%d %t %t %s %s %s", n, err == nil, bad == nil, strconv.FormatBool(on), strconv.Quote(`a"b`), strconv.FormatInt(5, 10))
}

// is: /a,a/c,../b,,/,.
func JoinedPaths() string {
	return show([]string{path.Join("/", "a"), path.Join("a//b/", "../c"), path.Join("a", "../../b"), path.Join("", ""), path.Clean("/.."), path.Clean("")})
}

// is: b,/,.,a,.,.gz,
func PartsOfPaths() string {
	return show([]string{path.Base("a/b/"), path.Base("//"), path.Base(""), path.Dir("a/b"), path.Dir("a"), path.Ext("a.tar.gz"), path.Ext("a.b/c")})
}

// is: 1m30s
func ADuration() string {
	return (90 * time.Second).String()
}

// is: 1
func Once() int {
	var once sync.Once
	n := 0
	for range 2 {
		once.Do(func() { n++ })
	}
	return n
}

// is: 3,3
func OnceValue() string {
	c := counter{}
	get := sync.OnceValue(func() int { return c.add(3) })
	return show([]int{get(), get()})
}

// is: a1
func OnceValues() string {
	text, n := sync.OnceValues(func() (string, int) { return "a", 1 })()
	return fmt.Sprint(text, n)
}

// is: 3
func AWaitGroup() int {
	var group sync.WaitGroup
	var sum atomic.Int32
	group.Go(func() { sum.Add(1) })
	group.Add(1)
	go func() {
		defer group.Done()
		sum.Add(2)
	}()
	group.Wait()
	return int(sum.Load())
}

// is: true false ship 5
func Atomics() string {
	var on atomic.Bool
	var held atomic.Pointer[ship]
	var n int64
	held.Store(&ship{})
	atomic.AddInt64(&n, 5)
	first := on.CompareAndSwap(false, true)
	return fmt.Sprintf("%t %t %s %d", first, on.CompareAndSwap(false, true), held.Load().kind(), atomic.LoadInt64(&n))
}

// is: cargo
func AnAtomicValue() string {
	var held atomic.Value
	held.Store(&cargo{})
	return held.Load().(named).kind()
}

// may be: 0
func DeletingOverwritesTheOriginal() int {
	list := []int{1, 2}
	_ = slices.DeleteFunc(list, odd)
	return list[1]
}

// may be: 1
func SortedWithAnUnknownElement() int {
	list := []int{3, two(), 1}
	slices.Sort(list)
	return list[0]
}

type level int32

func (l *level) set(n int32) { atomic.StoreInt32((*int32)(l), n) }
func (l level) name() string { return "level " + strconv.Itoa(int(l)) }

// is: level 2
func AVariableKeepsItsTypeBehindAConvertedPointer() string {
	var log struct{ verbosity level }
	log.verbosity.set(2)
	return log.verbosity.name()
}

// is: a1 false
func AMapForGoroutines() string {
	var shared sync.Map
	shared.Store("a", 1)
	shared.LoadOrStore("b", 2)
	shared.Delete("b")
	text := ""
	shared.Range(func(key, value any) bool { text += fmt.Sprint(key, value); return true })
	_, found := shared.Load("b")
	return fmt.Sprintf("%s %t", text, found)
}

// is: true,true,false
func Addresses() string {
	return show([]bool{net.ParseIP("0.0.0.0") != nil, net.ParseIP("::1") != nil, net.ParseIP("01.2.3.4") != nil})
}
