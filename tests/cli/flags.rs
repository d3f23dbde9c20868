//! `karmap flags` and `karmap gates`.

use crate::support::*;

#[test]
fn own_flags_have_the_types_and_defaults_that_help_prints() {
    let repo = Repo::fixture();
    for component in ["karmada-controller-manager", "karmada-agent", "karmada-scheduler"] {
        let help = repo.read(&format!("docs/command-line-flags/{component}.md"));
        let flags = repo.json(&format!("flags --component {component}"));
        let own = flags["flags"].as_array().unwrap().iter().filter(|flag| flag["deprecated"] == false);
        assert!(own.clone().count() > 3);
        for flag in own {
            let [name, type_name, default] = ["name", "type", "default"].map(|key| flag[key].as_str().unwrap());
            let entry = help.split("\n      --").find(|entry| entry.split_whitespace().next() == Some(name)).unwrap();
            assert!(
                type_name == "bool"
                    || entry.contains(&type_name.replace("stringSlice", "strings").replace("float64", "float")),
                "{entry}"
            );
            let is_zero = ["", "0", "false", "[]", "0s"].contains(&default);
            assert!(
                is_zero || entry.replace('"', "").contains(&format!("(default {default})")),
                "{default} in {entry}"
            );
        }
    }
}

#[test]
fn without_vendor_a_librarys_flags_are_unresolved() {
    let answer = Repo::fixture().json("flags --component search");
    assert_has(&rows(&answer["unresolved"], &["what"]).join("\n"), "vendor/ lacks k8s.io/apiserver");
}

#[test]
fn a_librarys_flags_are_read_from_vendor() {
    let repo = Repo::copy();
    let library = "package cli\n\nimport \"github.com/spf13/cobra\"\n\nconst noise = \"noise_level\"\n\nfunc Run(cmd *cobra.Command) int {\n\tcmd.SetGlobalNormalizationFunc(nil)\n\tcmd.PersistentFlags().IntP(noise, \"n\", 1<<3, \"How loud.\")\n\tcmd.Execute()\n\treturn 0\n}\n";
    repo.write("vendor/k8s.io/component-base/cli/run.go", library);
    let flags = rows(&repo.json("flags --component scheduler")["flags"], &["name", "shorthand", "default", "library"]);
    assert!(flags.contains(&"noise-level n 8 true".to_owned()), "{flags:?}");
    assert_eq!(repo.json("verify --component scheduler -- -n4 --noise_level 5")["starts"], true);
}

#[test]
fn gates_have_their_string_names() {
    let gates = rows(&Repo::fixture().json("gates --component agent")["gates"], &["name", "default", "stage"]);
    assert_eq!(
        gates,
        ["CoastalRouting false Alpha", "FastLane true Beta", "StormWatch false Alpha", "TariffCollection false Alpha"]
    );
}
