//! The rules that read manifests and charts. Each test has a hit, and near misses that must stay quiet.

use crate::support::{Repo, assert_has, rows};

const MANAGER: &str = "artifacts/deploy/karmada-controller-manager.yaml";
const KUBE_MANAGER: &str = "artifacts/deploy/kube-controller-manager.yaml";
const AGENT_CHART: &str = "charts/karmada/templates/karmada-agent.yaml";
const VALUES: &str = "charts/karmada/values.yaml";
const HOOKS: &str = "artifacts/deploy/hooks.yaml";
const CHART_HOOKS: &str = "charts/karmada/templates/hooks.yaml";
const KUSTOMIZATION: &str = "charts/karmada/_crds/kustomization.yaml";
const HELPERS: &str = "charts/karmada/templates/_helpers.tpl";
const REGISTER: &str = "pkg/karmadactl/register/register.go";
const WEBHOOK_RULES: &str = "unconfigured-webhook,misdirected-webhook,webhook-drift,unknown-resource";

const SHIPS: &str = "\
kind: CustomResourceDefinition
spec:
  group: fleet.karmada.io
  names: {plural: ships}
  scope: Cluster
  versions:
  - schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              port:
                type: string
";

fn entry(path: &str) -> String {
    format!(
        "- rules: [{{operations: [CREATE, UPDATE], apiGroups: [fleet.karmada.io], resources: [ships], scope: Cluster}}]\n  \
         clientConfig: {{url: 'https://inspector:443{path}'}}\n"
    )
}

/// A copy with a CRD, and three served paths that two methods configure.
const INSPECTOR: &str = "cmd/controller-manager/app/inspector.go";
const HANDLER: &str = r#"package app
import "sigs.k8s.io/controller-runtime/pkg/webhook/admission"
type inspector struct{}
func (inspector) Handle(any, admission.Request) admission.Response { return admission.Allowed("") }
func inspection() any { return &admission.Webhook{Handler: inspector{}} }
"#;

fn with_webhooks() -> Repo {
    let (repo, paths) = (Repo::copy(), ["/validate-hull", "/validate-crew", "/validate-flag"]);
    let handled = paths.map(|path| format!("\tmgr.GetWebhookServer().Register({path:?}, inspection())\n"));
    let served = handled.into_iter().chain(["\tmgr.GetWebhookServer().Register(\"/convert\", nil)\n".to_owned()]);
    repo.write(INSPECTOR, HANDLER);
    let configuration = format!(
        "kind: ValidatingWebhookConfiguration\nmetadata: {{name: checks}}\nwebhooks:\n{}",
        paths.map(entry).concat()
    );
    repo.edit("cmd/controller-manager/app/command.go", "\tdesk := ", &(served.collect::<String>() + "\tdesk := "));
    repo.write(HOOKS, &configuration).write(CHART_HOOKS, &configuration);
    std::fs::remove_dir_all(repo.root.join("charts/karmada/_crds")).unwrap();
    repo.write("charts/karmada/_crds/bases/fleet.karmada.io_ships.yaml", SHIPS);
    repo.write(KUSTOMIZATION, "resources:\n- bases/fleet.karmada.io_ships.yaml\n");
    repo
}

#[test]
fn webhooks() {
    with_webhooks().assert_finds(WEBHOOK_RULES, &[]);
    for (old, new, expected) in [
        (&*entry("/validate-crew"), "", &["`/validate-crew` is served, but not configured in the karmada chart,"][..]),
        (
            "/validate-crew",
            "/validate-crews",
            &["`/validate-crew` is served", "`/validate-crews` although nothing serves it"],
        ),
        ("inspector", "purser", &["calls `/validate-hull` at `purser:443`"]),
        (
            "Validating",
            "Mutating",
            &["`/validate-hull` from a Mutating", "`/validate-crew` from a", "`/validate-flag` from a"],
        ),
        ("CREATE, UPDATE", "CREATE", &["has `operations: UPDATE` in artifacts, but not in the karmada chart"]),
        ("CREATE, UPDATE", "UPDATE, CREATE", &[]),
        ("[ships]", "[ship]", &["names `ship`, which no CRD defines in `fleet.karmada.io`. Did you mean `ships`?"]),
        ("scope: Cluster", "scope: Namespaced", &["gives `ships` the scope `Namespaced`"]),
        ("scope: Cluster", "scope: '*'", &[]),
    ] {
        with_webhooks().edit(CHART_HOOKS, old, new).assert_finds(WEBHOOK_RULES, expected);
    }
}

#[test]
fn a_handler_mutates_by_what_it_answers_whatever_its_path() {
    let repo = with_webhooks();
    repo.edit(INSPECTOR, "Allowed", "Patched");
    repo.assert_finds("misdirected-webhook", &["from a ValidatingWebhookConfiguration. Move it to the Mutating"; 6]);
}

#[test]
fn no_path_is_called_unserved_while_one_is_not_known() {
    let repo = with_webhooks();
    repo.edit("cmd/controller-manager/app/command.go", r#"Register("/validate-crew""#, "Register(flag.Arg(0)");
    repo.assert_finds(WEBHOOK_RULES, &[]);
    let gaps = repo.json("check")["unresolved"].to_string();
    assert!(gaps.contains("2 possible findings of `misdirected-webhook` could not be decided"), "{gaps}");
}

#[test]
fn unlisted_crd() {
    let repo = with_webhooks();
    repo.assert_finds("unlisted-crd", &[]).edit(KUSTOMIZATION, "ships", "boats");
    repo.assert_finds(
        "unlisted-crd",
        &["leaves out the CRD `ships.fleet.karmada.io`", "lists `fleet.karmada.io_boats.yaml`"],
    );
    repo.write(KUSTOMIZATION, "resources: [./bases/]").assert_finds("unlisted-crd", &[]);
}

#[test]
fn crd_drift() {
    let (repo, copy) = (Repo::copy(), "charts/karmada/templates/crd-fleet.karmada.io_ships.yaml");
    repo.write("operator/config/crds/fleet.karmada.io_ships.yaml", SHIPS);
    repo.write(copy, &format!("{{{{- if true }}}}\n{SHIPS}                description: other words\n{{{{- end }}}}\n"));
    repo.assert_finds("crd-drift", &[]).edit(copy, "            properties:\n              port:\n", "");
    repo.assert_finds("crd-drift", &["the CRD in charts/karmada/templates lacks `spec.port`"]);
}

#[test]
fn roles() {
    let repo = Repo::copy();
    let has = |text: &str| repo.findings("object-drift").iter().any(|finding| finding.contains(text));
    assert!(has("`flotilla-passenger` in the karmada chart, but not in artifacts,") && !has("aboard"));
    let role = "kind: ClusterRole\nmetadata: {name: flotilla-passenger}\nrules:\n\
        - {apiGroups: [freight.karmada.io], resources: [charters], verbs: [list, get]}\n\
        - {apiGroups: [freight.karmada.io], resources: [voyages], verbs: [list, get]}\n";
    repo.write("artifacts/deploy/role.yaml", role).assert_finds("role-drift", &[]);
    assert!(has("`flotilla-passenger` in artifacts and the karmada chart, but not in the operator"));
    repo.edit("artifacts/deploy/role.yaml", "[list, get]", "[get]").edit(AGENT_CHART, "verbs: ['*']", "verbs: [get]");
    repo.assert_finds(
        "role-drift",
        &[
            "grants `list charters.freight.karmada.io` in the karmada chart",
            "the ClusterRole of karmada-agent grants `* *`",
        ],
    );
}

#[test]
fn a_role_that_is_limited_to_names_in_one_method_drifts() {
    let repo = Repo::copy();
    repo.edit("artifacts/agent/rbac.yaml", "    verbs:", "    resourceNames: [one]\n    verbs:");
    repo.assert_finds("role-drift", &["the ClusterRole of karmada-agent grants `* *`"]);
}

#[test]
fn flags_lists_and_pods() {
    let repo = Repo::copy();
    let found = || repo.findings("flag-drift,list-drift,pod-drift").join("\n");
    let before = found();
    assert_has(&before, "agent is given `--hail-interval` in artifacts, but not in the karmada chart and karmadactl");
    assert_has(&before, "karmadactl gives karmada-agent no port named `metrics`");
    assert!(!before.contains("kube-controller-manager") && !before.contains("the karmada chart gives karmada-agent"));

    repo.edit(
        AGENT_CHART,
        "          ports:",
        "            {{- if .Values.tag }}\n            - --hail-interval=1s\n            {{- end }}\n          ports:",
    );
    repo.edit(KUBE_MANAGER, "namespace,garbagecollector", "garbagecollector,ttl,namespace");
    let after = found();
    assert_has(&after, "agent is given `--hail-interval` in artifacts, but not in karmadactl");
    assert_has(&after, "`--controllers` of kube-controller-manager lists `ttl` in artifacts, but not in the operator");
}

#[test]
fn chart_values() {
    let (repo, rules) = (Repo::copy(), "unread-value,undefined-value");
    repo.edit(VALUES, "registry:", "mirror: &mirror example.test\nglobal: {pull: Always}\nregistry:");
    repo.edit(AGENT_CHART, "  selector:", "  paused: {{ .Values.controllerManager.extraArgs.paused }}\n  selector:");
    repo.assert_finds(rules, &[]).edit(AGENT_CHART, "agent.shipName", "agent.shipname");
    repo.assert_finds(
        rules,
        &[
            "no template reads `agent.shipName`",
            "reads `agent.shipname`, which values.yaml does not have. Did you mean `shipName`?",
        ],
    );
}

#[test]
fn unmounted_file() {
    for (argument, expected) in [
        ("--ca-file=/etc/other/ca.crt", &["`--ca-file=/etc/other/ca.crt`, but nothing is mounted there"][..]),
        ("--ca-file=/etc/flotilla/ca.crt", &["but the Secret `karmada-papers` has no such key"]),
        ("--ca-file=/etc//flotilla/kubeconfig", &[]),
        ("--log-file=/var/agent.log", &[]),
    ] {
        let repo = Repo::copy();
        repo.edit(AGENT_CHART, "          ports:", &format!("            - {argument}\n          ports:"));
        repo.assert_finds("unmounted-file", expected);
    }
    Repo::copy()
        .edit(MANAGER, "- name: papers", "- name: paper")
        .assert_finds("unmounted-file", &["the pod has no volume `papers`"]);
}

#[test]
fn missing_account() {
    let repo = Repo::copy();
    repo.assert_finds("missing-account", &[]).edit(AGENT_CHART, "kind: ServiceAccount\n", "kind: ConfigMap\n");
    repo.assert_finds(
        "missing-account",
        &["with `installMode=agent` runs pods as the ServiceAccount `karmada-aboard`"],
    );

    let moved = Repo::copy();
    moved.edit("operator/config/deploy/rbac.yaml", "namespace: flotilla-system", "namespace: elsewhere");
    moved.assert_finds("missing-account", &["`harbor-master`, which it does not create in their namespace"]);
}

#[test]
fn ports_of_other_programs() {
    let (repo, rules) = (Repo::copy(), "container-port,probe-port");
    let added = "            - --secure-port=7000\n          ports: [{containerPort: 7000}, {containerPort: 9000}]\n          volumeMounts:";
    let service = "kind: Service\nmetadata: {name: s}\nspec:\n  selector: {app: kube-controller-manager}\n  ports: [{port: 443, targetPort: 7000}]\n";
    repo.edit(KUBE_MANAGER, "          volumeMounts:", added).write("artifacts/deploy/service.yaml", service);
    repo.assert_finds(rules, &[]).edit(KUBE_MANAGER, "Port: 7000", "Port: 7001").edit(
        "artifacts/deploy/service.yaml",
        "7000",
        "7002",
    );
    repo.edit(MANAGER, "{path: /healthz", "{host: 127.0.0.1, path: /healthz");
    repo.assert_finds(
        rules,
        &["port 7001 and 9000 for kube-controller-manager", "declares port 7002", "asks the host `127.0.0.1`"],
    );
}

/// The unedited manifest is the near miss of each.
#[test]
fn what_a_component_makes_of_its_manifest() {
    let flag = "--retire-after=30m";
    let cases = [
        ("deprecated-flag", flag, "--signal-lamps", "--signal-lamps is deprecated"),
        ("unknown-gate", "AllAlpha", "FastLanes", "no feature gate `FastLanes`"),
        ("unknown-controller", "*,beacon", "*,-beacons", "no controller `beacons`"),
        ("bad-argument", flag, "--retire-after=30", "takes a value of type duration"),
        ("rejected-value", flag, "--cargo-workers=0", "rejects the value of --cargo-workers"),
        ("ineffective-entry", "*,beacon", "beacon,-beacon", "the first mention wins"),
        ("nothing-enabled", "*,beacon", "-beacon", "enables no controller"),
        ("probe-port", "port: 9440", "port: 9441", "asks port 9441"),
        ("container-port", "Port: 9090", "Port: 9091", "declared as 9091"),
        ("undeclared-variable", "name: POD_IP", "name: IP", "uses `$(POD_IP)`"),
        ("replicas-without-election", flag, "--leader-elect=false", "2 replicas run with leader election off"),
    ];
    Repo::fixture().assert_finds(&cases.map(|(rule, ..)| rule).join(","), &[]);
    for (rule, old, new, expected) in cases {
        Repo::copy().edit(MANAGER, old, new).assert_finds(rule, &[expected]);
    }
}

#[test]
fn an_unknown_flag_is_one_finding_once_all_flags_are_known() {
    let repo = Repo::copy();
    for manifest in ["artifacts/deploy/karmada-scheduler.yaml", "charts/karmada/templates/karmada-scheduler.yaml"] {
        repo.edit(manifest, "--kubeconfig", "--shore-kubeconfig");
    }
    // The library that runs the command may add flags, and is not in the tree.
    repo.assert_finds("unknown-flag", &[]).edit("cmd/scheduler/main.go", "cli.Run(", "execute(");
    let main =
        repo.read("cmd/scheduler/main.go") + "\nfunc execute(cmd *cobra.Command) int { cmd.Execute(); return 0 }\n";
    repo.write("cmd/scheduler/main.go", &main.replace("k8s.io/component-base/cli", "github.com/spf13/cobra"));
    repo.assert_finds("unknown-flag", &["karmada-scheduler has no flag `--shore-kubeconfig`"]);
    repo.assert_finds("stale-flag-docs", &["still has `--log-flush-frequency`"]);
}

#[test]
fn unknown_plugin() {
    let repo = Repo::copy();
    repo.assert_finds("unknown-plugin", &[]).edit(
        "charts/karmada/templates/karmada-scheduler.yaml",
        "-SpareTonnage",
        "-Tonnage",
    );
    repo.assert_finds("unknown-plugin", &["has no plugin `Tonnage`"]);
}

#[test]
fn missing_secret() {
    let repo = Repo::copy();
    // Only the agent's mode makes the Secret that all pods mount.
    assert_eq!(repo.json("check --select missing-secret")["findings"][0]["severity"], "note");
    repo.edit(HELPERS, "{{ .Release.Name }}-papers", "papers");
    assert_eq!(repo.json("check --select missing-secret")["findings"][0]["severity"], "warning");
    repo.edit(HELPERS, "secretName: papers", "secretName: {{ .Values.agent.shipName }}")
        .assert_finds("missing-secret", &[]);
}

/// That no finding of `rule` has `claim`, and that one row in `file` says why.
#[track_caller]
fn assert_withheld(repo: &Repo, rule: &str, claim: &str, file: &str) {
    let answer = repo.json(&format!("check --select {rule}"));
    let findings = rows(&answer["findings"], &["message"]);
    assert!(!findings.iter().any(|finding| finding.contains(claim)), "{findings:#?}");

    let unresolved = rows(&answer["unresolved"], &["at", "what"]);
    let own = unresolved.iter().filter(|row| row.contains(&format!("`{rule}` does not say"))).collect::<Vec<_>>();
    assert!(own.len() == 1 && own[0].contains(file), "{unresolved:#?}");
}

#[test]
fn no_object_is_missing_from_a_method_that_is_read_in_part() {
    let broken = "kind: ClusterRole\nmetadata: {name: [\n";
    for text in [broken, "kind: ClusterRole\nmetadata:\n  name: '{{role}}'\n"] {
        let repo = Repo::copy();
        repo.write("artifacts/deploy/role.yaml", text);
        assert_withheld(&repo, "object-drift", "not in artifacts", "role.yaml");
    }

    for template in [broken, "{{ if }}", "{{ include \"elsewhere.objects\" . }}"] {
        let repo = Repo::copy();
        repo.edit(AGENT_CHART, "kind: ServiceAccount\n", "kind: ConfigMap\n");
        repo.write("charts/karmada/templates/more.yaml", template);
        assert_withheld(&repo, "missing-account", "ServiceAccount", "more.yaml");
        assert_withheld(&repo, "missing-secret", "Secret", "more.yaml");
    }

    for code in [
        "//go:embed role.yaml\nvar role string",
        "const role = `\napiVersion: v1\nkind: ` + kind",
        "const role = `\napiVersion: v1\nkind: Role\n`\nvar whole = role + rest",
        "func role() { use(metav1.ObjectMeta{Name: }) }",
    ] {
        let repo = Repo::copy();
        repo.write("operator/pkg/controlplane/more.go", &format!("package controlplane\n{code}\n"));
        assert_withheld(&repo, "object-drift", "but not in the operator", "more.go");
    }
}

#[test]
fn no_value_is_unread_while_a_template_is() {
    let repo = Repo::copy();
    repo.edit(AGENT_CHART, "{{- end }}", "");
    assert_withheld(&repo, "unread-value", "no template reads", AGENT_CHART);
}

#[test]
fn no_crd_is_missing_from_a_list_that_is_read_in_part() {
    for text in ["resources: [../shared]", "resources: ['https://example.test/a.yaml']", "components: [a]", "a: ["] {
        let repo = with_webhooks();
        repo.write(KUSTOMIZATION, text);
        assert_withheld(&repo, "unlisted-crd", "kustomization", KUSTOMIZATION);
    }

    let repo = with_webhooks();
    repo.write("charts/karmada/_crds/bases/boats.yaml", "spec: [").edit(CHART_HOOKS, "[ships]", "[boats]");
    assert_withheld(&repo, "unknown-resource", "boats", "boats.yaml");
}

#[test]
fn nothing_is_missing_from_an_open_list() {
    let opened = |list: &str, ty: &str, end: &str| {
        let repo = Repo::copy();
        let more = format!("\tfor _, more := range far.{list}() {{\n\t\t{end} = append({end}, {ty}(more))\n\t}}\n");
        repo.edit(REGISTER, "\treturn &appsv1.Deployment{", &(more + "\treturn &appsv1.Deployment{"));
        repo.edit(REGISTER, "\t\"strings\"\n", "\t\"strings\"\n\t\"example.test/far\"\n");
        repo
    };
    let flags = opened("Flags", "string", "pod.Containers[0].Command");
    assert_withheld(
        &flags,
        "flag-drift",
        "agent is given `--hail-interval` in artifacts, but not in the karmada chart and",
        REGISTER,
    );

    let volumes = opened("Volumes", "corev1.Volume", "pod.Volumes");
    volumes.edit(REGISTER, "{{Name: \"papers\", MountPath", "{{Name: \"others\", MountPath");
    assert_withheld(&volumes, "unmounted-file", "no volume", REGISTER);

    let repo = Repo::copy();
    repo.edit(
        AGENT_CHART,
        "          ports:",
        "            {{- include \"elsewhere.flags\" . | nindent 12 }}\n          ports:",
    );
    assert_withheld(
        &repo,
        "flag-drift",
        "`--hail-interval` in artifacts, but not in the karmada chart and",
        AGENT_CHART,
    );

    let repo = Repo::copy();
    repo.edit(AGENT_CHART, "verbs: ['*']", "verbs: [get]\n  {{- include \"elsewhere.rules\" . | nindent 2 }}");
    assert_withheld(&repo, "role-drift", "grants", AGENT_CHART);
}

#[test]
fn a_chart_offers_the_flags_that_it_can_print() {
    let is_offered = |line: &str, helper: &str| {
        let repo = Repo::copy();
        repo.edit(AGENT_CHART, "          ports:", &format!("            {line}\n          ports:"));
        repo.write("charts/karmada/templates/_more.tpl", &format!("{{{{- define \"pace\" }}}}{helper}{{{{- end }}}}"));
        repo.findings("flag-drift").join("\n").contains("`--hail-interval` in artifacts, but not in karmadactl")
    };
    assert!(is_offered("{{- include \"pace\" . }}", "{{ with .Values.tag }}- --hail-interval={{ . }}{{ end }}"));
    assert!(!is_offered("# - --hail-interval=1s", "- --hail-interval=1s"));
    assert!(!is_offered("{{- if .Values.hailInterval }}{{- end }}", ""));
}

#[test]
fn a_path_is_surely_an_input_only_by_a_library_or_a_secret() {
    let severity = |repo: &Repo, argument: &str| {
        repo.edit(AGENT_CHART, "          ports:", &format!("            - {argument}\n          ports:"));
        rows(&repo.json("check --select unmounted-file")["findings"], &["severity"])
    };
    assert_eq!(severity(&Repo::copy(), "--pid-file=/run/agent"), ["note"]);
    assert_eq!(severity(&Repo::copy(), "--tls-cert-file=/run/agent"), ["warning"]);

    let repo = Repo::copy();
    repo.edit(REGISTER, "\"--shore-kubeconfig", "\"--seal-file=/etc/flotilla/seal\", \"--shore-kubeconfig");
    assert_eq!(severity(&repo, "--seal-file=/run/agent"), ["warning"]);
}

#[test]
fn a_chart_is_compared_by_what_it_runs_and_not_by_its_name() {
    let repo = Repo::copy();
    repo.edit("charts/karmada/Chart.yaml", "name: karmada", "name: cooperator");
    assert_has(&repo.findings("flag-drift").join("\n"), "in artifacts, but not in the cooperator chart");
}

#[test]
fn a_branch_of_a_chart_creates_what_its_sibling_does() {
    const SERVICE: &str = "kind: APIService\nmetadata: {name: v1.fleet.karmada.io}\n";
    let with_branches = |usual: &str, other: &str| {
        let repo = Repo::copy();
        let branches =
            format!("{{{{- if eq .Values.seal \"wax\" }}}}\n{other}{{{{- else }}}}\n{usual}{{{{- end }}}}\n");
        repo.write("charts/karmada/templates/seal.yaml", &branches);
        repo.write("charts/karmada/values.yaml", &(repo.read("charts/karmada/values.yaml") + "\nseal: lead\n"));
        repo
    };

    with_branches(SERVICE, "")
        .assert_finds("branch-drift", &["`v1.fleet.karmada.io` by default, but not with `seal=wax`"]);
    with_branches("", SERVICE)
        .assert_finds("branch-drift", &["`v1.fleet.karmada.io` with `seal=wax`, but not by default"]);

    let with_a_server = format!(
        "{SERVICE}---\nkind: Deployment\nmetadata: {{name: extra}}\n\
         spec: {{template: {{spec: {{containers: [{{name: extra, command: [/bin/karmada-extra]}}]}}}}}}\n"
    );
    for (usual, other) in [
        (SERVICE, SERVICE),
        (
            SERVICE,
            &*format!(
                "kind: ConfigMap\ndata:\n  service.yaml: |\n    apiVersion: v1\n    {}",
                SERVICE.replace('\n', "\n    ")
            ),
        ),
        ("kind: Secret\nmetadata: {name: seal}\n", ""),
        // The choice adds a server, and the APIService goes with that.
        ("", &with_a_server),
        // What this prints is not known.
        (SERVICE, "{{ include \"common.objects\" . }}\n"),
    ] {
        with_branches(usual, other).assert_finds("branch-drift", &[]);
    }
}
