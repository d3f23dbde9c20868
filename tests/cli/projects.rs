//! Projects other than Karmada: `fixtures/lighthouse`, and the other shapes that such a project takes.

use std::fs;

use crate::support::{Repo, assert_has, rows};

const MAIN: &str = "cmd/main.go";
const BUOY: &str = "internal/controller/buoy_controller.go";
const BUOY_BUILDER: &str = "ctrl.NewControllerManagedBy(mgr).For(&coastv1.Buoy{}).Complete(r)";
const BEFORE_START: &str = "\tsetupLog.Info(\"Starting the manager\")";
const LIBRARY: &str = "example.test/Tides/api/v1";

impl Repo {
    fn controller_names(&self) -> Vec<String> {
        rows(&self.json("controllers")["unregistered"], &["component", "name"])
    }

    /// Each controller that has this relation with a kind, behind the kind's group.
    fn related(&self, relation: &str, kind: &str) -> Vec<String> {
        let answer = self.json("resources");
        let mut found = Vec::new();
        for row in answer["resources"].as_array().unwrap().iter().filter(|row| row["kind"] == kind) {
            let relations = rows(&row["relations"], &["relation", "controller"]);
            let controllers = relations.iter().filter_map(|line| line.strip_prefix(relation));
            found.extend(controllers.map(|controller| format!("{}{controller}", row["group"].as_str().unwrap())));
        }
        found
    }

    fn before_start(&self, code: &str) -> &Self {
        self.edit(MAIN, BEFORE_START, &format!("{code}\n{BEFORE_START}"))
    }

    /// Has the controller for buoys watch a kind of another module.
    fn watch_tides(&self, in_module_file: &str) -> &Self {
        self.edit("go.mod", "go 1.26", &format!("go 1.26\n\nrequire example.test/Tides v1.2.0\n{in_module_file}"))
            .edit(BUOY, "\tcoastv1 ", &format!("\ttidesv1 \"{LIBRARY}\"\n\tcoastv1 "))
            .edit(BUOY, ".Complete(r)", ".Owns(&tidesv1.Tide{}).Complete(r)")
    }
}

const TIDES: &str = r#"package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var SchemeGroupVersion = schema.GroupVersion{Group: "sea.example.test", Version: "v1"}

type Tide struct {
	metav1.TypeMeta
	metav1.ObjectMeta
}
"#;

#[test]
fn a_kubebuilder_project_needs_no_configuration() {
    let repo = Repo::lighthouse();
    let controllers = rows(&repo.json("-C internal controllers")["unregistered"], &["component", "name", "conditions"]);
    assert_eq!(controllers, ["manager keeper []", r#"manager buoy ["--tend-buoys=true"]"#]);
    assert_eq!(repo.related("reconciles", "Lighthouse"), ["coast.example.test keeper"]);
    assert_eq!(repo.related("creates", "ConfigMap"), [" keeper"]);

    let flags = rows(&repo.json("flags --component ./cmd")["flags"], &["name", "default"]);
    assert!(flags.contains(&"inspect-every 10m0s".to_owned()) && flags.contains(&"kubeconfig ".to_owned()));
    assert!(rows(&repo.json("rbac")["access"], &["server"]).iter().all(|server| server == "host"));
    assert_has(
        &repo.text("trace flag inspect-every"),
        &repo.at("internal/controller/lighthouse_controller.go", "RequeueAfter"),
    );
    assert_eq!(rows(&repo.json(&format!("impact {BUOY}"))["controllers"], &["name"]), ["buoy"]);
}

#[test]
fn verify_reads_arguments_as_the_flag_package_does() {
    let repo = Repo::lighthouse();
    let states =
        |arguments: &str| rows(&repo.json(&format!("verify -- {arguments}"))["controllers"], &["name", "state"]);
    assert_eq!(states("-webhook-port 1"), ["keeper started", "buoy started"]);
    assert_eq!(states("-tend-buoys=false"), ["keeper started", "buoy skipped"]);
    // A word that is no flag ends them.
    assert_eq!(states("--tend-buoys false --tend-buoys=false --nonsense"), ["keeper started", "buoy started"]);
    assert_eq!(repo.json("verify -- -nonsense")["starts"], false);
}

#[test]
fn flags_that_an_absent_library_may_add_are_not_refused() {
    let repo = Repo::lighthouse();
    repo.declare(MAIN, &["sigs.k8s.io/controller-runtime/pkg/log/zap", "k8s.io/klog/v2"], "");
    repo.edit(
        MAIN,
        "\tflag.Parse()",
        "\tlogging := zap.Options{}\n\tlogging.BindFlags(flag.CommandLine)\n\tflag.Parse()",
    );
    assert_eq!(repo.json("verify -- --zap-devel --zap-log-level=2")["starts"], true);
    assert_eq!(repo.json("verify -- --v=2")["starts"], false);

    repo.edit(MAIN, "\tflag.Parse()", "\tklog.InitFlags(nil)\n\tflag.Parse()");
    assert_eq!(repo.json("verify -- --v=2")["starts"], true);
}

/// A binary with the subcommands `serve`, which runs the controllers, and `version`.
fn with_subcommands() -> Repo {
    let repo = Repo::lighthouse();
    let wiring = repo
        .read(MAIN)
        .replace("package main", "package app")
        .replace("func main() {", "func Serve() *cobra.Command {");
    let wiring = wiring.replace("\t\"flag\"\n", "\t\"github.com/spf13/cobra\"\n").replace("flag.", "serve.Flags().");
    let wiring = wiring
        .replace("\tvar metricsAddress", "\tserve := &cobra.Command{Use: \"serve [flags]\"}\n\tvar metricsAddress");
    let wiring = wiring.replace("serve.Flags().Parse()", "serve.Run = func(*cobra.Command, []string) {");
    repo.write("pkg/app/app.go", &format!("{wiring}return serve\n}}\n"));

    fs::remove_file(repo.root.join(MAIN)).unwrap();
    let root = r#"package main

import (
	"example.test/lighthouse/pkg/app"
	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{Use: "lighthouse"}
	root.PersistentFlags().Bool("quiet", false, "")
	root.AddCommand(&cobra.Command{Use: "version", Run: func(*cobra.Command, []string) {}}, app.Serve())
	root.Execute()
}
"#;
    repo.write("main.go", root);
    repo
}

#[test]
fn the_wiring_may_be_in_any_package_behind_a_subcommand() {
    let repo = with_subcommands();
    assert_eq!(repo.controller_names(), ["manager keeper", "manager buoy"]);
    let verdict = repo.json("verify --component . -- serve --quiet --tend-buoys=false");
    assert_eq!(rows(&verdict["controllers"], &["state"]), ["started", "skipped"]);
}

#[test]
fn a_container_that_runs_another_subcommand_is_no_deployment_of_the_controllers() {
    let (repo, manifest) = (with_subcommands(), "config/manager/manager.yaml");
    repo.edit(manifest, "        - --leader-elect", "        - serve\n        - --leader-elect");
    let workload = repo.read(manifest).split("---").nth(1).unwrap().replace("keeper", "teller");
    repo.write(manifest, &format!("{}---{}", repo.read(manifest), workload.replace("- serve", "- version")));

    assert_eq!(rows(&repo.json("deployments")["deployments"], &["at"]), [repo.at(manifest, "- /manager")]);
    repo.assert_finds("missing-permission", &[]);
    assert_has(&repo.error("verify -- version --short"), "run the subcommand `version`, which is not read");
}

#[test]
fn a_further_manager_in_a_package_of_its_own_is_unresolved() {
    let repo = with_subcommands();
    let pilot = r#"package pilot

import (
	"github.com/spf13/cobra"
	ctrl "sigs.k8s.io/controller-runtime"
)

func Guide() *cobra.Command {
	return &cobra.Command{Use: "guide", Run: func(*cobra.Command, []string) { run() }}
}

func run() { ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{}) }
"#;
    repo.write("pkg/pilot/pilot.go", pilot).edit("main.go", "app.Serve())", "app.Serve(), pilot.Guide())");
    repo.declare("main.go", &["example.test/lighthouse/pkg/pilot"], "");

    assert_eq!(repo.controller_names(), ["manager keeper", "manager buoy"]);
    assert_has(&repo.text("controllers"), "manager guide builds a manager too");
}

#[test]
fn a_flag_is_read_where_it_is_visited_or_bound_to_a_librarys_variable() {
    let repo = Repo::lighthouse();
    let code = r#"flag.DurationVar(&tides.Period, "tide-period", 0, "")
	rate := flag.Int("rate", 1, "")
	flag.Parse()
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	if given["rate"] {
		tides.Limit(*rate)
	}"#;
    repo.edit(MAIN, "flag.Parse()", code).declare(MAIN, &["example.test/tides"], "").assert_finds("unread-flag", &[]);
    repo.edit(MAIN, "tides.Limit(*rate)", "_ = rate").assert_finds("unread-flag", &["`--rate`"]);
}

#[test]
fn flags_may_be_functions_texts_and_counts() {
    let repo = Repo::lighthouse();
    let code = r#"flag.BoolFunc("no-buoys", "", func(string) error { tendsBuoys = false; return nil })
	flag.Func("signal", "", func(string) error { return nil })
	flag.TextVar(&level, "level", level, "")
	pflag.CountP("loud", "l", "")
	pflag.CommandLine.AddGoFlagSet(flag.CommandLine)
	pflag.Parse()"#;
    repo.edit(MAIN, "flag.Parse()", code).declare(
        MAIN,
        &["log/slog", "github.com/spf13/pflag"],
        "var level slog.Level",
    );

    let flags = rows(&repo.json("flags")["flags"], &["name", "default"]);
    for expected in ["no-buoys ", "signal ", "level null", "loud 0"] {
        assert!(flags.contains(&expected.to_owned()), "{expected} is not among {flags:?}");
    }
    let verdict = repo.json("verify -- --no-buoys --signal red --level warn -ll");
    assert_eq!(rows(&verdict["findings"], &["rule"]), [""; 0]);
    assert_ne!(verdict["controllers"][1]["state"], "started");
}

#[test]
fn an_interface_of_an_api_package_is_no_kind() {
    let repo = Repo::lighthouse();
    repo.declare("api/v1/buoy_types.go", &[], "type Mark interface{ metav1.Object }");
    let fetch = "var mark coastv1.Mark\nif req.Name == \"\" {\nmark = buoy\n}\nr.Get(ctx, req.NamespacedName, mark)";
    repo.edit(BUOY, "\tbuoy.Status.Guided", &format!("{fetch}\n\tbuoy.Status.Guided"));

    assert!(!rows(&repo.json("rbac")["access"], &["resource"]).contains(&"marks".to_owned()));
    repo.assert_finds("missing-permission", &[]);
}

#[test]
fn a_controller_is_known_through_wrappers_of_its_builder_and_its_reconciler() {
    let repo = Repo::lighthouse();
    let wrappers = r#"
type Builder struct{ inner *builder.Builder }

func Managed(mgr ctrl.Manager) *Builder { return &Builder{inner: builder.ControllerManagedBy(mgr)} }
func (b *Builder) For(object client.Object) *Builder { b.inner.For(object); return b }
func (b *Builder) Complete(r reconcile.Reconciler) error { return b.inner.Complete(&timed{next: r}) }

type timed struct{ next reconcile.Reconciler }

func (t *timed) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) { return t.next.Reconcile(ctx, req) }
"#;
    let imports = ["sigs.k8s.io/controller-runtime/pkg/builder", "sigs.k8s.io/controller-runtime/pkg/reconcile"];
    repo.edit(BUOY, "ctrl.NewControllerManagedBy(mgr)", "Managed(mgr)").declare(BUOY, &imports, wrappers);

    let row = &repo.json("controllers")["unregistered"][1];
    assert_eq!((row["name"].as_str(), row["initializer"]["name"].as_str()), (Some("buoy"), Some("BuoyReconciler")));
    let relations = rows(&repo.json("resources Buoy")["resources"][0]["relations"], &["relation", "controller", "at"]);
    assert_eq!(relations[0], format!("reconciles buoy {}", repo.at(BUOY, "return Managed(mgr)")));
    assert_eq!(repo.related("writes-status", "Buoy"), ["coast.example.test buoy"]);
    assert!(repo.related("watches", "Buoy").iter().all(|part| part.ends_with(" lighthouse")));
}

#[test]
fn a_loop_by_index_pairs_each_reconciler_with_its_own_controller() {
    let repo = Repo::lighthouse();
    let watcher = |name: &str, kind: &str| {
        format!(
            "type {name} struct{{ built controller.Controller }}
            func (r *{name}) Reconcile(context.Context, ctrl.Request) (ctrl.Result, error) {{ return ctrl.Result{{}}, nil }}
            func (r *{name}) Built() controller.Controller {{ return r.built }}
            func (r *{name}) Extend(mgr ctrl.Manager, c controller.Controller) {{
                c.Watch(source.Kind(mgr.GetCache(), &v1.{kind}{{}}, nil))
            }}
            func new{kind}Watcher(mgr ctrl.Manager) watcher {{
                r := &{name}{{}}
                r.built, _ = ctrl.NewControllerManagedBy(mgr).Named({name:?}).For(&coastv1.Buoy{{}}).Build(r)
                return r
            }}
            "
        )
    };
    let extend = "type watcher interface {
            Built() controller.Controller
            Extend(ctrl.Manager, controller.Controller)
        }
        func Extend(mgr ctrl.Manager, hasNodes bool) {
            var all []watcher
            if hasNodes {
                all = append(all, newNodeWatcher(mgr))
            }
            all = append(all, newPodWatcher(mgr))
            for i := range all {
                all[i].Extend(mgr, all[i].Built())
            }
        }";
    let imports = ["source", "controller"].map(|name| format!("sigs.k8s.io/controller-runtime/pkg/{name}"));
    let code = [&watcher("nodes", "Node"), &watcher("pods", "Pod"), extend].concat();
    repo.declare(BUOY, &["k8s.io/api/core/v1", &imports[0], &imports[1]], &code);
    repo.before_start("controller.Extend(mgr, tendsBuoys)");

    assert_eq!([repo.related("watches", "Node"), repo.related("watches", "Pod")], [[" nodes"], [" pods"]]);
}

#[test]
fn one_generic_reconciler_in_a_table_of_callbacks_is_a_controller_for_each_kind() {
    let repo = Repo::lighthouse();
    let generic = r#"
type sweeper struct {
	client.Client
	newObject func() client.Object
}

func (s *sweeper) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{}, s.Delete(ctx, s.newObject())
}

var swept = []func() client.Object{func() client.Object { return &v1.Pod{} }, func() client.Object { return &v1.Secret{} }}

func Sweep(mgr ctrl.Manager) {
	for _, newObject := range swept {
		ctrl.NewControllerManagedBy(mgr).For(newObject()).Complete(&sweeper{mgr.GetClient(), newObject})
	}
}
"#;
    repo.declare(BUOY, &["k8s.io/api/core/v1"], generic).before_start("controller.Sweep(mgr)");

    assert_eq!(repo.controller_names()[2..], ["manager pod", "manager secret"]);
    assert_eq!([repo.related("deletes", "Pod"), repo.related("deletes", "Secret")], [[" pod"], [" secret"]]);
}

/// Who does this to a part of a Buoy. The process has no name.
fn with_effect(repo: &Repo, effect: &str) -> Vec<String> {
    let all = rows(&repo.json("effects")["effects"], &["kind", "access", "name", "controller"]);
    let mut parts = Vec::from_iter(all.iter().filter_map(|row| Some(row.strip_prefix(effect)?.trim().to_owned())));
    parts.dedup();
    parts
}

#[test]
fn predicates_and_handlers_belong_to_their_controller_and_not_to_the_process() {
    let predicate = r#"
func (r *BuoyReconciler) Create(e event.TypedCreateEvent[*coastv1.Buoy]) bool {
	r.Client.Delete(context.TODO(), &coastv1.Lighthouse{})
	return false
}
"#;
    let imports = ["event", "source"].map(|name| format!("sigs.k8s.io/controller-runtime/pkg/{name}"));
    let builder = |reconciler: &str| {
        format!(
            "ctrl.NewControllerManagedBy(mgr).Named(\"buoy\").\
            WatchesRawSource(source.Kind(mgr.GetCache(), &coastv1.Buoy{{}}, nil, {reconciler})).Complete({reconciler})"
        )
    };

    let (in_method, in_main) = (Repo::lighthouse(), Repo::lighthouse());
    in_method.edit(BUOY, BUOY_BUILDER, &builder("r"));
    in_main
        .edit(MAIN, "if tendsBuoys {", "if false {")
        .before_start(&format!("buoys := &controller.BuoyReconciler{{Client: mgr.GetClient()}}\n{}", builder("buoys")))
        .declare(MAIN, &[&imports[1]], "");

    for repo in [in_method, in_main] {
        repo.declare(BUOY, &[&imports[0], &imports[1]], predicate);
        assert_has(&repo.text("effects --controller buoy"), "woken by Buoy on update and delete");
        assert_eq!(repo.related("deletes", "Lighthouse"), ["coast.example.test buoy"]);
        assert_eq!(with_effect(&repo, "Buoy writes status.guided"), ["buoy"]);
    }
}

#[test]
fn a_field_that_is_kept_for_the_next_reconcile_is_still_read() {
    let repo = Repo::lighthouse();
    let remembering = "if last := r.seen[req.Name]; last != nil && last.name != \"\" {\nreturn ctrl.Result{}, nil\n}\n\
                       r.seen[req.Name] = &keeper{name: buoy.Spec.Lighthouse}\n\tlighthouse := ";
    repo.edit(BUOY, "\tclient.Client\n", "\tclient.Client\n\tseen map[string]*keeper\n")
        .edit(BUOY, "lighthouse := ", remembering)
        .edit(
            BUOY,
            "return ctrl.NewControllerManagedBy",
            "r.seen = map[string]*keeper{}\nreturn ctrl.NewControllerManagedBy",
        )
        .declare(BUOY, &[], "type keeper struct{ name string }");

    assert_eq!(with_effect(&repo, "Buoy reads spec.lighthouse"), ["buoy"]);
}

#[test]
fn a_goroutine_may_set_a_controller_up_and_add_watches_later() {
    let repo = Repo::lighthouse();
    let later = r#"
func (r *BuoyReconciler) WatchNodes(mgr ctrl.Manager) {
	r.built.Watch(source.Kind(mgr.GetCache(), &v1.Node{}, nil))
}
"#;
    repo.edit(BUOY, "\tclient.Client\n", "\tclient.Client\n\tbuilt controller.Controller\n")
        .edit(BUOY, BUOY_BUILDER, "r.build(mgr)\n}\n\nfunc (r *BuoyReconciler) build(mgr ctrl.Manager) (err error) {\n\tr.built, err = ctrl.NewControllerManagedBy(mgr).For(&coastv1.Buoy{}).Build(r)\n\treturn err")
        .declare(BUOY, &["k8s.io/api/core/v1", "sigs.k8s.io/controller-runtime/pkg/source", "sigs.k8s.io/controller-runtime/pkg/controller"], later);
    repo.edit(MAIN, "if tendsBuoys {", "if false {").before_start(
        "go func() {\nfor os.Getenv(\"READY\") == \"\" {\ntime.Sleep(time.Second)\n}\nbuoys := &controller.BuoyReconciler{Client: mgr.GetClient()}\nbuoys.SetupWithManager(mgr)\ngo buoys.WatchNodes(mgr)\n}()",
    );

    assert_eq!(repo.related("reconciles", "Buoy"), ["coast.example.test buoy"]);
    assert_eq!(repo.related("watches", "Node"), [" buoy"]);
}

#[test]
fn a_client_for_another_cluster_is_not_taken_for_the_hosts() {
    let repo = Repo::lighthouse();
    let remote = "remote, _ := fleet.ClientFor(ctx, r.Client)\n\tremote.Delete(ctx, buoy)\n\tbuoy.Status.Guided =";
    repo.edit(BUOY, "buoy.Status.Guided =", &remote.replace("remote, _ :=", "var remote client.Client ="));
    repo.declare(BUOY, &["example.test/fleet"], "");

    let calls = rows(&repo.json("rbac")["access"], &["verb", "resource", "server"]);
    assert!(calls.contains(&"delete buoys unknown".to_owned()), "{calls:?}");
}

#[test]
fn a_kind_from_an_absent_module_keeps_its_name_until_the_module_cache_has_it() {
    let repo = Repo::lighthouse();
    repo.watch_tides("");
    assert_eq!(repo.related("watches", "Tide"), ["unknown buoy"]);
    assert_has(&rows(&repo.json("resources")["unresolved"], &["what"]).concat(), LIBRARY);

    let folder = repo.scratch.path().join("modules/example.test/!tides@v1.2.0/api/v1");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("types.go"), TIDES).unwrap();
    assert_eq!(repo.related("watches", "Tide"), ["sea.example.test buoy"]);
    assert!(!repo.text("--format json resources Tide").contains("vendor/"));
}

#[test]
fn a_module_in_the_checkout_is_found_by_replace_or_by_the_workspace() {
    for (in_module_file, workspace) in [("replace example.test/Tides => ./sea", ""), ("", "use (\n.\n./sea\n)")] {
        let repo = Repo::lighthouse();
        repo.watch_tides(in_module_file).write("go.work", workspace);
        repo.write("sea/go.mod", "module example.test/Tides\n").write("sea/api/v1/types.go", TIDES);

        assert_eq!(repo.related("watches", "Tide"), ["sea.example.test buoy"]);
        // The nested module has no command, so the one around it is meant.
        assert_eq!(repo.json("-C sea/api controllers"), repo.json("controllers"));
    }
}

#[test]
fn a_module_beside_the_checkout_is_read_within_its_repository_only() {
    let repo = Repo::lighthouse();
    repo.watch_tides("replace example.test/Tides => ../sea");
    repo.write("../sea/api/v1/types.go", TIDES);
    assert_eq!(repo.related("watches", "Tide"), ["unknown buoy"]);

    repo.git(&["init", "--quiet", ".."]);
    assert_eq!(repo.related("watches", "Tide"), ["sea.example.test buoy"]);
}

#[test]
fn history_and_impact_know_controllers_without_a_registry() {
    let repo = Repo::lighthouse();
    repo.git(&["init", "--quiet", "--initial-branch=main"]);
    repo.release("v1.0.0");
    repo.edit(BUOY, ".Complete(r)", ".Named(\"mooring\").Complete(r)").release("v1.1.0");

    assert_eq!(rows(&repo.json("history controller buoy")["spans"], &["from", "to"]), ["v1.0.0 v1.0.0"]);
    let surface = rows(&repo.json("impact --base v1.0.0")["surface"], &["kind", "name", "change"]);
    assert!(surface.contains(&"controller mooring added".to_owned()), "{surface:?}");
}

#[test]
fn what_cannot_be_answered_names_its_cause() {
    let repo = Repo::lighthouse();
    for command in ["plugins", "trace search", "trace scheduler"] {
        assert_has(&repo.error(command), &format!("`karmap {command}` is only about Karmada"));
    }

    let queue = "package main\n\nimport \"k8s.io/client-go/util/workqueue\"\n\nfunc main() { workqueue.NewNamedRateLimitingQueue(nil, \"\") }\n";
    repo.write("cmd/old/main.go", queue);
    assert_eq!(rows(&repo.json("controllers")["unresolved"], &["at"]), ["cmd/old/main.go:5"]);

    repo.write(MAIN, "package main\n\nfunc main() {}\n");
    assert_has(&repo.error("resources"), "controllers of that style are not understood, at cmd/old/main.go:5");
    fs::remove_dir_all(repo.root.join("cmd/old")).unwrap();
    assert_has(&repo.error("check"), "none of its commands (`cmd`) builds a controller-runtime manager");
    fs::remove_dir_all(repo.root.join("cmd")).unwrap();
    assert_has(&repo.error("flags"), "it has no `main` package");
}

#[test]
fn a_controller_manager_alone_does_not_make_a_project_karmada() {
    let repo = Repo::lighthouse();
    repo.write("cmd/controller-manager/main.go", &repo.read(MAIN));
    fs::remove_file(repo.root.join(MAIN)).unwrap();
    assert_eq!(repo.controller_names(), ["controller-manager keeper", "controller-manager buoy"]);
}

#[test]
fn an_unstructured_object_has_the_kind_that_it_is_told() {
    let repo = Repo::lighthouse();
    let creation = r#"chart := &unstructured.Unstructured{}
	chart.SetGroupVersionKind(schema.GroupVersionKind{Group: "maps.example.test", Version: "v1", Kind: "Chart"})
	r.Create(ctx, chart)
	buoy.Status.Guided ="#;
    let imports = ["k8s.io/apimachinery/pkg/apis/meta/v1/unstructured", "k8s.io/apimachinery/pkg/runtime/schema"];
    repo.edit(BUOY, "buoy.Status.Guided =", creation).declare(BUOY, &imports, "");
    assert_eq!(repo.related("creates", "Chart"), ["maps.example.test buoy"]);

    let literals = r#"r.Delete(ctx, &v1.PartialObjectMetadata{TypeMeta: v1.TypeMeta{APIVersion: "v1", Kind: "Secret"}})
	r.Delete(ctx, &unstructured.Unstructured{Object: map[string]any{"apiVersion": "maps.example.test/v1", "kind": "Chart"}})"#;
    repo.edit(BUOY, "r.Create(ctx, chart)", literals).declare(BUOY, &["k8s.io/apimachinery/pkg/apis/meta/v1"], "");
    assert_eq!(repo.related("deletes", "Secret"), [" buoy"]);
    assert_eq!(repo.related("deletes", "Chart"), ["maps.example.test buoy"]);
}

#[test]
fn a_group_comes_from_the_code_or_the_marker_or_the_crd() {
    let (repo, path) = (Repo::lighthouse(), "api/v1/groupversion_info.go");
    repo.write("config/crd/bases/crd.example.test_buoys.yaml", "spec:\n  group: crd.example.test\n");
    _ = fs::remove_file(repo.root.join("config/crd/bases/coast.example.test_buoys.yaml"));

    repo.edit(path, "+groupName=coast", "+groupName=marker");
    assert_eq!(repo.related("reconciles", "Buoy"), ["coast.example.test buoy"]);
    repo.edit(path, "Group: \"coast.example.test\"", "Group: os.Getenv(\"GROUP\")").declare(path, &["os"], "");
    assert_eq!(repo.related("reconciles", "Buoy"), ["marker.example.test buoy"]);
    repo.edit(path, "+groupName=", "");
    assert_eq!(repo.related("reconciles", "Buoy"), ["crd.example.test buoy"]);
}

const ADMISSION: &str = r#"
type Painter struct{}

func (*Painter) Default(_ context.Context, buoy *coastv1.Buoy) error {
	buoy.Spec.Lighthouse = "nearest"
	return nil
}

type Inspector struct{ client.Client }

func (i *Inspector) ValidateCreate(ctx context.Context, object any) ([]string, error) {
	return nil, i.Get(ctx, client.ObjectKey{}, &coastv1.Lighthouse{})
}

func Admit(mgr ctrl.Manager) {
	ctrl.NewWebhookManagedBy(mgr, &coastv1.Buoy{}).WithDefaulter(&Painter{}).WithValidator(&Inspector{mgr.GetClient()}).Complete()
}
"#;

#[test]
fn the_webhook_builder_serves_paths_named_after_the_kind() {
    let repo = Repo::lighthouse();
    repo.declare(BUOY, &[], ADMISSION).before_start("controller.Admit(mgr)");
    let paths = || rows(&repo.json("trace webhook Buoy")["maps"], &["name"]);
    let usual = ["/mutate-coast-example-test-v1-buoy", "/validate-coast-example-test-v1-buoy"];

    assert_eq!(paths(), usual);
    assert_has(&repo.text(&format!("trace webhook {}", usual[1])), &repo.at(BUOY, "return nil, i.Get"));
    assert_has(&repo.text("trace field Buoy.spec.lighthouse"), "Written by  manager");

    repo.edit(BUOY, "(mgr, &coastv1.Buoy{}).WithDefaulter", "(mgr).For(&coastv1.Buoy{}).WithDefaulter");
    assert_eq!(paths(), usual);
    repo.edit(BUOY, "}).Complete()", "}).WithValidatorCustomPath(\"/verify\").Complete()");
    assert_eq!(paths(), [usual[0], "/verify"]);

    repo.edit(BUOY, "\").Complete()", "\")");
    assert_has(&repo.error("trace webhook Buoy"), "which path is served here is not known");
}

#[test]
fn a_kind_may_be_its_own_defaulter() {
    let (repo, types) = (Repo::lighthouse(), "api/v1/buoy_types.go");
    repo.declare(
        types,
        &[],
        "func (b *Buoy) Default() {\nif b.Spec.Lighthouse != \"\" {\nb.Spec.Lighthouse += \"!\"\n}\n}",
    );
    repo.before_start("ctrl.NewWebhookManagedBy(mgr).For(&coastv1.Buoy{}).Complete()");

    assert_eq!(rows(&repo.json("trace webhook Buoy")["maps"], &["name"]), ["/mutate-coast-example-test-v1-buoy"]);
    assert_has(&repo.text("trace field Buoy.spec.lighthouse"), "Written by  manager");
}

#[test]
fn a_library_that_is_given_a_client_may_send_the_objects_that_it_gets() {
    let repo = Repo::lighthouse();
    let keep = r#"func (r *BuoyReconciler) keep(ctx context.Context, key client.ObjectKey) {
        buoy, scratch := &coastv1.Buoy{}, &coastv1.Buoy{}
        r.Get(ctx, key, buoy)
        keeper, _ := ledger.Open(r.Client)
        defer keeper.Save(ctx, buoy)
        buoy.Labels["a.io/kept"] = "yes"
        scratch.Labels["a.io/shown"] = "yes"
        ledger.Show(scratch)
    }"#;
    repo.declare(BUOY, &["example.test/ledger"], keep);
    repo.edit(BUOY, "(ctrl.Result, error) {", "(ctrl.Result, error) {\nr.keep(ctx, req.NamespacedName)");

    let labels = rows(&repo.json("effects --controller buoy")["effects"], &["access", "kind", "name"]).join("\n");
    assert!(labels.contains("writes Buoy a.io/kept") && !labels.contains("writes Buoy a.io/shown"), "{labels}");

    let gap = format!("{} the library `example.test/ledger` is given a client", repo.at(BUOY, "ledger.Open"));
    for question in ["effects", "resources", "rbac", "trace controller buoy"] {
        assert_has(&rows(&repo.json(question)["unresolved"], &["at", "what"]).join("\n"), &gap);
    }
}
