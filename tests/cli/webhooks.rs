//! `karmap trace webhook`, and webhooks in `impact`.

use crate::support::*;

pub const HANDLERS: &str = "pkg/webhook/ship/ship.go";
const HANDLER_TEST: &str = "pkg/webhook/ship/ship_test.go";
const PLAIN: &str = "artifacts/deploy/webhooks.yaml";
const CHART: &str = "charts/karmada/templates/webhooks.yaml";
const PATCH: &str = "charts/karmada/_crds/patches/convert.yaml";

const HANDLER_CODE: &str = r#"package ship

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	fleetv1alpha1 "example.test/flotilla/pkg/apis/fleet/v1alpha1"
	"example.test/flotilla/pkg/features"
)

type Surveyor struct {
	Client  client.Client
	Decoder admission.Decoder
}

func (s *Surveyor) Handle(ctx context.Context, req admission.Request) admission.Response {
	ship := &fleetv1alpha1.Ship{}
	s.Decoder.Decode(req, ship)
	if features.Gate.Enabled(features.FastLane) && leaks(ship) {
		return admission.Denied("it leaks")
	}
	s.Client.Delete(ctx, ship)
	return admission.Allowed("")
}

func leaks(ship *fleetv1alpha1.Ship) bool { return ship.Name == "sieve" }

type Painter struct{}

func (Painter) Handle(context.Context, admission.Request) admission.Response {
	return admission.Patched("painted")
}

func Guard(context.Context, admission.Request) admission.Response { return admission.Denied("keep it") }
"#;

const REGISTRATIONS: &str = r#"func serve(mgr ctrl.Manager) {
	server := mgr.GetWebhookServer()
	server.Register("/validate-ship", &admission.Webhook{Handler: &ship.Surveyor{Client: mgr.GetClient()}})
	server.Register("/mutate-ship", &admission.Webhook{Handler: ship.Painter{}})
	server.Register("/guard", &admission.Webhook{Handler: admission.HandlerFunc(ship.Guard)})
	server.Register("/convert", nil)
}"#;

const CONFIGURATION: &str = "\
kind: MutatingWebhookConfiguration
metadata: {name: paint}
webhooks:
- name: paint.karmada.io
  rules: [{operations: [CREATE], apiGroups: [fleet.karmada.io], resources: [ships]}]
  clientConfig: {url: 'https://yard:443/mutate-ship'}
---
kind: ValidatingWebhookConfiguration
metadata: {name: checks}
webhooks:
- name: survey.karmada.io
  rules: [{operations: [UPDATE, CREATE], apiGroups: [fleet.karmada.io], resources: [ships]}]
  clientConfig: {url: 'https://yard:443/validate-ship'}
- name: guard.karmada.io
  rules: [{operations: [DELETE], apiGroups: ['*'], resources: ['*']}]
  objectSelector: {matchLabels: {guarded: 'true'}}
  failurePolicy: Ignore
  clientConfig: {service: {name: yard, path: /guard}}
";

/// Four served paths. Two methods configure three of them, and a CRD's patch the fourth.
pub fn add_webhooks(repo: &Repo) {
    let imports = ["sigs.k8s.io/controller-runtime/pkg/webhook/admission", "example.test/flotilla/pkg/webhook/ship"];
    repo.declare(COMMAND, &imports, REGISTRATIONS).edit(COMMAND, "\tdesk := ", "\tserve(mgr)\n\tdesk := ");
    repo.write(HANDLERS, HANDLER_CODE).write(PLAIN, CONFIGURATION).write(CHART, CONFIGURATION);

    repo.write(HANDLER_TEST, "package ship\n\nimport \"testing\"\n\nfunc TestLeaks(t *testing.T) { leaks(nil) }\n");
    repo.write(
        PATCH,
        "metadata: {name: ships.fleet.karmada.io}\nkind: CustomResourceDefinition\n\
         spec: {conversion: {webhook: {clientConfig: {url: 'https://yard/convert'}}}}\n",
    );
}

fn with_webhooks() -> Repo {
    let repo = Repo::copy();
    add_webhooks(&repo);
    repo
}

fn paths(repo: &Repo, name: &str) -> Vec<String> {
    rows(&repo.json(&format!("trace webhook '{name}'"))["maps"], &["name"])
}

#[test]
fn a_path_leads_to_its_handler_configuration_and_tests() {
    let repo = with_webhooks();
    let map = &repo.json("trace webhook /validate-ship")["maps"][0];
    let in_handlers = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| repo.at(HANDLERS, text)));

    assert_eq!(places(map, "registration"), [repo.at(COMMAND, "/validate-ship")]);
    assert_eq!(places(map, "handler"), in_handlers(&["type Surveyor", "Surveyor) Handle", "Decode(req"]));
    assert_eq!(places(map, "response"), in_handlers(&["it leaks"]));
    assert_eq!(places(map, "gate"), in_handlers(&["FastLane"]));
    assert_eq!(places(map, "api-call"), in_handlers(&["Delete("]));
    assert_eq!(places(map, "manifest"), [PLAIN, CHART].map(|file| repo.at(file, "/validate-ship")));
    assert_eq!(places(map, "unit-test"), [repo.at(HANDLER_TEST, "TestLeaks")]);

    let operations = "on CREATE and UPDATE of `ships.fleet.karmada.io`; if the call fails, the request is refused.";
    assert_has(&map["notes"].to_string(), operations);
    assert_has(&repo.text("trace webhook /validate-ship --format mermaid"), "ships.fleet.karmada.io");
}

#[test]
fn a_function_can_be_a_handler_and_a_crd_can_be_the_caller() {
    let repo = with_webhooks();

    let guard = &repo.json("trace webhook guard")["maps"][0];
    assert_eq!(places(guard, "response"), [repo.at(HANDLERS, "keep it")]);
    let terms = "DELETE of every kind, narrowed by its `objectSelector`; if the call fails, the request goes through";
    assert_has(&guard["notes"].to_string(), terms);

    assert_eq!(places(&repo.json("trace webhook /convert")["maps"][0], "manifest"), [repo.at(PATCH, "/convert")]);
}

#[test]
fn a_webhook_goes_by_kind_url_or_the_name_of_its_entry() {
    let repo = with_webhooks();
    for kind in ["Ship", "ships", "ships.fleet.karmada.io"] {
        assert_eq!(paths(&repo, kind), ["/validate-ship", "/mutate-ship"]);
    }
    assert_eq!(paths(&repo, "https://yard:443/mutate-ship?timeout=3s"), ["/mutate-ship"]);
    assert_eq!(paths(&repo, "survey.karmada.io"), ["/validate-ship"]);

    assert_has(&repo.error("trace webhook /validate-shop"), "Did you mean `/validate-ship`");
    assert_has(&repo.error("trace webhook Cargo"), "`/guard` is configured for every kind");
    assert_has(&repo.error("trace webhook ''"), "no webhook is named");

    repo.edit(CHART, "[CREATE], apiGroups: [fleet.karmada.io]", "[CREATE], apiGroups: [navy.example]");
    assert_has(&repo.error("trace webhook Ship"), "`ships.fleet.karmada.io`, `ships.navy.example`");
    assert_eq!(paths(&repo, "Ship.navy.example"), ["/mutate-ship"]);
}

#[test]
fn methods_that_differ_are_told_apart() {
    let repo = with_webhooks();
    repo.edit(CHART, "[UPDATE, CREATE]", "[CREATE]").edit(CHART, "/mutate-ship", "/mutate-boat");

    let text = repo.text("trace webhook Ship");
    assert_has(&text, "configured by artifacts as survey.karmada.io, on CREATE and UPDATE of");
    assert_has(&text, "configured by helm as survey.karmada.io, on CREATE of");
    assert_has(&text, "No entry for it was found in helm.");
    assert_has(&repo.error("trace webhook /mutate-boat"), "nothing was found to serve it");
}

#[test]
fn a_path_that_is_not_known_is_unresolved() {
    let repo = with_webhooks();
    repo.edit(COMMAND, r#"Register("/guard""#, "Register(flag.Arg(0)");
    assert_has(&repo.error("trace webhook /guard"), "which path is served here is not known");
    assert_has(&repo.json("trace webhook Ship")["unresolved"].to_string(), &repo.at(COMMAND, "flag.Arg(0)"));
}

#[test]
fn a_served_path_is_part_of_the_surface() {
    let repo = Repo::in_git();
    add_webhooks(&repo);
    repo.commit();

    repo.edit(COMMAND, "/mutate-ship", "/paint-ship");
    let mut surface = rows(&repo.json("impact --base HEAD")["surface"], &["kind", "name", "change", "incompatible"]);
    surface.sort();
    assert_eq!(surface, ["webhook /mutate-ship removed true", "webhook /paint-ship added false"]);
}
