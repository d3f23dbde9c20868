//! Small Go programs, and what the machine makes of them.

use bumpalo::Bump;
use itertools::Itertools;

use super::{Machine, Program, Shape};
use crate::source::Snapshot;

/// Runs `F` of `p/p.go`. Further files follow lines `-- path`. Gives each thing that it may return, then what
/// could not be followed.
fn run(source: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    for file in format!("go.mod\nmodule m\n-- p/p.go\npackage p\n{source}\n").split("\n-- ") {
        let (path, text) = file.split_once('\n').unwrap();
        std::fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(path), text).unwrap();
    }
    let snapshot = Snapshot::open(folder.path(), None, |_| true, &Default::default()).unwrap();
    let files = super::GoFiles::default();
    let (program, arena) = (Program::new(&snapshot, &files), Bump::new());
    let mut machine = Machine::new(&program, &arena);
    let function = program.package("p").find("", "F").unwrap();
    let callee = machine.value_of(function);
    let Some(result) = machine.invoke(function.site(), callee, &[]) else { return "exits".to_owned() };
    let shown = result.alternatives(&arena).map(|one| match one.shape {
        Shape::Str(text) => text.text.to_owned(),
        Shape::Int(number) => number.to_string(),
        Shape::Bool(value) => value.to_string(),
        Shape::Zero => "zero".to_owned(),
        _ => "?".to_owned(),
    });
    shown.sorted().chain(machine.record.unresolved.iter().map(|(_, found)| found.what.clone())).join(" | ")
}

#[test]
fn constants_are_evaluated_across_packages() {
    let source = r#"import ("fmt"; "time"; other "m/q")
        func F() string { return fmt.Sprintf("%s-%d-%v", other.Name, other.Third, 90*time.Second) }
-- q/q.go
package context
const Name = "a" + "b"
const (First = 1 << iota; Second; Third)"#;
    assert_eq!(run(source), "ab-4-1m30s");
}

#[test]
fn an_inner_name_hides_an_import_and_an_outer_name() {
    let source = r#"import "m/q"
        func F() string { x := q.Name; { q := struct{ Name string }{"inner"}; x := x + q.Name; _ = x }; return x }
-- q/q.go
package q
var Name = "outer""#;
    assert_eq!(run(source), "outer");
}

#[test]
fn structs_are_copied_and_pointers_are_shared() {
    let source = "type T struct{ n int }\nfunc F() int { a := T{1}; b, p := a, &a; p.n += 10; b.n += 100; return a.n*1000 + b.n }";
    assert_eq!(run(source), "11101");
}

#[test]
fn methods_are_found_through_embedding_interfaces_and_values() {
    let source = r#"type I interface{ M() string }
        type inner struct{ s string }
        func (i *inner) M() string { return i.s }
        type outer struct{ *inner }
        func F() string { var i I = outer{&inner{"deep"}}; m := i.M; return m() }"#;
    assert_eq!(run(source), "deep");
}

#[test]
fn functional_options_and_generics_are_run() {
    let source = r#"type T struct{ s string }
        func With[V any](s string) func(*T) { return func(t *T) { t.s += s } }
        func New(options ...func(*T)) *T { t := new(T); for _, option := range options { option(t) }; return t }
        func F() string { return New(With[int]("a"), With[int]("b")).s }"#;
    assert_eq!(run(source), "ab");
}

#[test]
fn an_undecided_branch_gives_both_values_and_a_failure_gives_none() {
    let source = r#"import ("errors"; "lib")
        func pick() (string, error) {
            if lib.A() { return "broken", errors.New("no") }
            switch { case lib.B(): return "b", nil; case false: return "never", nil }
            return "c", nil
        }
        func F() string { s, _ := pick(); return s }"#;
    assert_eq!(run(source), "b | c");
}

#[test]
fn an_interface_of_unknown_origin_leads_to_what_was_constructed() {
    let source = r#"import ("lib"; "m/q")
        type used struct{}
        func (used) M() string { return "used" }
        type unused struct{}
        func (unused) M() string { return "unused" }
        func F() string { lib.Keep(used{}); var all []q.I; lib.Fill(&all); for _, one := range all { return one.M() }; panic("") }
-- q/q.go
package q
type I interface{ M() string }"#;
    assert_eq!(run(source), "used");
}

#[test]
fn an_assertion_rules_out_what_does_not_implement_the_interface() {
    let source = r#"import "lib"
        type I interface{ M() string }
        type a struct{ n int }
        func (*a) M() string { return "a" }
        type b struct{ n int }
        func F() string { var v any = &a{1}; if lib.A() { v = &b{1} }; return v.(I).M() }"#;
    assert_eq!(run(source), "a");
}

#[test]
fn a_deep_copy_keeps_the_type_of_the_whole() {
    let source = r#"import meta "k8s.io/apimachinery/pkg/apis/meta/v1"
        type T struct{ meta.ObjectMeta; s string }
        func F() string { t := &T{s: "kept"}; return t.DeepCopy().s }"#;
    assert_eq!(run(source), "kept");
}

#[test]
fn what_cannot_be_followed_is_reported() {
    assert_eq!(
        run("func F() string { return missing() }"),
        "? | no declaration of `missing` was found | the target of the call of `missing` is not known"
    );
    assert_eq!(run("import \"os\"\nfunc F() int { os.Exit(1); return 1 }"), "exits");
}

#[test]
fn a_function_in_a_struct_that_a_library_kept_is_not_taken_for_the_librarys() {
    let source = r#"import "lib"
        type task struct{ run func() string }
        func F() string { lib.Push(task{func() string { return "ran" }}); return lib.Pop().(task).run() }"#;
    assert_eq!(run(source), "? | the target of the call of `lib.Pop().(task).run` is not known");
}

#[test]
fn a_work_list_leads_to_all_that_is_added_to_it() {
    let source = r#"import "lib"
        type task struct{ run func() string; next []task }
        func leaf() string { return "leaf" }
        func branch() string { return "branch" }
        func root() string { return "root" }
        func F() string {
            pending, last := []task{{root, []task{{branch, []task{{run: leaf}}}}}}, "none"
            for lib.GoesOn() { first := pending[0]; last = first.run(); pending = append(pending[1:], first.next...) }
            return last
        }"#;
    assert_eq!(run(source), "branch | leaf | none | root");
}

#[test]
fn endless_recursion_and_loops_end() {
    assert_eq!(run("func g(n int) int { return g(n+1) + g(n+2) }\nfunc F() int { return g(0) }"), "?");
    assert!(run("func F() int { n := 0; for n >= 0 { n++ }; return n }").contains("256"));
}

#[test]
fn integer_expressions_come_out_as_in_go() {
    fn expression(random: &mut fastrand::Rng, depth: u32) -> (String, i64) {
        if depth == 0 {
            let number = random.i64(1..20);
            return (number.to_string(), number);
        }
        let ((left, a), (right, b)) = (expression(random, depth - 1), expression(random, depth - 1));
        let choices = [("+", a + b), ("-", a - b), ("*", a * b), ("&", a & b), ("|", a | b), ("&^", a & !b)];
        let (operator, value) = choices[random.usize(..choices.len())];
        (format!("({left} {operator} {right})"), value)
    }
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..40 {
        let (text, value) = expression(&mut random, 3);
        assert_eq!(run(&format!("const c = {text}\nfunc F() int {{ return c }}")), value.to_string(), "{text}");
    }
}
