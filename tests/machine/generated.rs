//! Seeded programs that mix branches, loops, closures, pointers, slices and maps.

use fastrand::Rng;
use itertools::Itertools;

use crate::program::Cases;

const PREAMBLE: &str = r#"package cases

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
)

var _, _, _, _, _, _ = cmp.Or[int], json.Valid, sort.Ints, strconv.Itoa, sync.OnceFunc, maps.Clone[map[int]int]

type box struct {
	n    int
	list []int
}

func (b *box) add(n int) { b.n += n }
func (b box) twice() int { b.n *= 2; return b.n }

func yes() bool { return len(os.Args) < 9 }
func two() int  { return len(os.Args) + 1 }

func at(list []int, i int) int {
	if i < 0 || i >= len(list) {
		return -1
	}
	return list[i]
}

func set(list []int, i, n int) {
	if i >= 0 && i < len(list) {
		list[i] = n
	}
}

func show[T any](list []T) string {
	var parts []string
	for _, one := range list {
		parts = append(parts, fmt.Sprint(one))
	}
	return strings.Join(parts, ",")
}

func keys(m map[string]int) []string { return slices.Sorted(maps.Keys(m)) }
"#;

const VARIABLES: &str = r#"a, b, s, t := 1, 7, "x", "yz"
	l, k, m, n := []int{3, 1, 2}, []int{5}, map[string]int{"x": 1}, map[string]int{}
	o, p, f := box{n: 4}, &a, func() int { b++; return b }
	q := &o
	_, _, _, _, _, _, _, _, _, _, _, _ = a, b, s, t, l, k, m, n, o, p, f, q"#;

// In these, a capital stands for a part: Integer, Text, Condition, List, Map, or a Block. So does `$` and a small
// letter for a variable of that kind. No expression changes a variable, since Go leaves their order open.
const INTEGERS: &[&str] = &[
    "(I + I)",
    "(I - I)",
    "(I * 3 % 101)",
    "(I / 2)",
    "len(L)",
    "len(M)",
    "len(T)",
    "M[T]",
    "at(L, I)",
    "min(I, I)",
    "max(I, 2)",
    "cmp.Or(I, I)",
    "cmp.Compare(T, T)",
    "slices.Index(L, I)",
    "o.twice()",
    "int(int8($i * 50))",
    "strings.Index(T, T)",
];
const TEXTS: &[&str] = &[
    "(T + T)",
    "strconv.Itoa(I)",
    "strings.ToUpper(T)",
    "strings.TrimPrefix(T, T)",
    "cmp.Or(T, T)",
    "show(L)",
    "show(keys(M))",
    "fmt.Sprintf(\"%d%s\", I, T)",
];
const CONDITIONS: &[&str] = &[
    "I < I",
    "I == I",
    "T == T",
    "T < T",
    "!(C)",
    "(C && C)",
    "(C || C)",
    "slices.Contains(L, I)",
    "slices.Equal(L, L)",
    "strings.Contains(T, T)",
    "slices.ContainsFunc(L, func(e int) bool { return e > I })",
];
const LISTS: &[&str] = &[
    "[]int{I, I}",
    "append(slices.Clip(L), I)",
    "slices.Concat(L, L)",
    "slices.Clone(L)",
    "slices.Sorted(maps.Values(M))",
    "slices.Compact(slices.Clone(L))",
    "slices.DeleteFunc(slices.Clone(L), func(e int) bool { return e < I })",
    "make([]int, 2)",
];
const MAPS: &[&str] = &["map[string]int{T: I}", "maps.Clone(M)", "maps.Collect(maps.All(M))"];
const STATEMENTS: &[&str] = &[
    "$i = I",
    "$i += I",
    "$t = T",
    "$l = L",
    "$m = M",
    "$m[T] = I",
    "$m[T]++",
    "delete($m, T)",
    "clear($m)",
    "set($l, I, I)",
    "a, b = b, a",
    "p = &b",
    "p = &o.n",
    "q = &box{n: I}",
    "o = *q",
    "q.add(I)",
    "a = f()",
    "slices.Sort($l)",
    "slices.Reverse($l)",
    "copy($l, L)",
    "maps.Copy($m, M)",
    "if len($l) > 1 { l = l[min(1, len(l)):] }",
    "sort.Slice(l, func(x, y int) bool { return l[x] > l[y] })",
    "sort.Sort(sort.IntSlice($l))",
    "json.Unmarshal([]byte(`{\"j\": 9}`), &m)",
    "json.Unmarshal([]byte(`8`), p)",
];
const BLOCKS: &[&str] = &[
    "if C { B }",
    "if C { B } else { B }",
    "if v, ok := M[T]; ok { a += v; B }",
    "switch I { case 1: B; case 2, 3: B; default: B }",
    "for i := range 3 { a += i; B }",
    "for i := 0; i < two(); i++ { B }",
    "for _, e := range slices.Clone(L) { if e > I { break }; B }",
    "for _, key := range keys(M) { if key == T { continue }; s += key; B }",
    "for e := range slices.Values(slices.Clone(L)) { if C { break }; b += e }",
    "func() { if C { return }; B }()",
    "func() { defer func() { B }(); B }()",
    "sync.OnceFunc(func() { B })()",
    "f = func() int { $i = I; return I }",
    "strings.Map(func(r rune) rune { B; return r }, \"ab\")",
];

struct Writer(Rng);

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.0.usize(..choices.len())]
    }

    /// Fills in the parts of a form.
    fn expand(&mut self, form: &str, depth: u32) -> String {
        let words = form.chars().chunk_by(|letter| letter.is_alphanumeric() || *letter == '$');
        let words = words.into_iter().map(|(_, word)| String::from_iter(word)).collect_vec();
        words.iter().map(|word| self.part(word, depth)).collect()
    }

    fn part(&mut self, word: &str, depth: u32) -> String {
        let (compound, simple): (&[&str], &[&str]) = match word {
            "I" => (INTEGERS, &["$i", "$i", "$i", "a", "b", "len(\"abc\"[1:])", "len(t)", "two()"]),
            "T" => (TEXTS, &["$t", "$t", "\"x\"", "\"\"", "\"j\""]),
            "C" => (CONDITIONS, &["a < b", "s == \"x\"", "len(l) > 2", "yes()", "!yes()"]),
            "L" => (LISTS, &["$l"]),
            "M" => (MAPS, &["$m"]),
            "B" => (BLOCKS, STATEMENTS),
            "$i" => (&[], &["a", "b", "*p", "o.n", "q.n"]),
            "$t" => (&[], &["s", "t"]),
            "$l" => (&[], &["l", "k", "o.list"]),
            "$m" => (&[], &["m", "n"]),
            _ => return word.to_owned(),
        };
        let is_compound = depth > 0 && !compound.is_empty() && self.0.u8(..5) < 2;
        let form = self.pick(if is_compound { compound } else { simple });
        self.expand(form, depth.saturating_sub(1))
    }

    fn case(&mut self, name: &str) -> String {
        let body = (0..self.0.usize(3..10)).map(|_| self.part("B", 3)).join("\n\t");
        let results =
            [("int", "I"), ("int", "$i"), ("bool", "C"), ("string", "T"), ("string", "show($l)"), ("int", "$m[T]")];
        let (ty, result) = results[self.0.usize(..results.len())];
        format!("func {name}() {ty} {{\n\t{VARIABLES}\n\t{body}\n\treturn {}\n}}\n", self.expand(result, 1))
    }
}

#[test]
#[ignore = "needs Go"]
fn the_machine_never_gives_another_value_than_go() {
    let rounds = std::env::var("KARMAP_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let (mut writer, names) =
            (Writer(Rng::with_seed(seed)), (0..600).map(|index| format!("Case{index}")).collect_vec());
        let texts = names.iter().map(|name| writer.case(name)).collect_vec();
        let cases = Cases::new([&*(PREAMBLE.to_owned() + &texts.concat())], names);

        let outcomes = cases.claims().into_iter().zip(cases.printed_by_go()).zip(&texts).collect_vec();
        let wrong = outcomes.iter().filter(|((claim, printed), _)| !claim.allows(printed));
        if let Some(((claim, printed), text)) = wrong.min_by_key(|(_, text)| text.len()) {
            panic!("with seed {seed}, this gives `{printed}`, not {claim:?}:\n{text}");
        }

        // Saying that nothing is known would pass the test above.
        let known = outcomes.iter().filter(|((claim, printed), _)| claim.is_exactly(printed)).count();
        println!("seed {seed}: {known} of {} are known exactly", texts.len());
        assert!(known * 2 > texts.len());
    }
}
