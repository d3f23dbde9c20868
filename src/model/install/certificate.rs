//! Client certificates. Their subject is a user and its groups, and no role has to name them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::manifest::lines::with_offsets;
use crate::manifest::{Node, pod_spec, shell};
use crate::program::Text;
use crate::source::Citation;

/// The group that Kubernetes lets do anything, without asking RBAC.
pub const MASTERS: &str = "system:masters";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Certificate {
    pub user: String,
    pub groups: Vec<String>,
    /// Where its first group is written.
    pub at: Citation,
}

impl Certificate {
    pub fn is_master(&self) -> bool {
        self.groups.iter().any(|group| group == MASTERS)
    }

    /// A line that asks for one in [`MASTERS`]: as cfssl's JSON, as OpenSSL's subject, or as `USER GROUP` arguments.
    pub(super) fn in_shell(line: &str, at: impl FnOnce() -> Citation) -> Option<Self> {
        if !line.contains(MASTERS) || line.trim_start().starts_with('#') {
            return None;
        }
        let after = |key: &str| {
            let value = line.split_once(key)?.1.trim_start_matches([' ', ':', '"']);
            value.split(['"', '\'', '/']).next().map(str::to_owned)
        };
        let argument = || {
            let words = shell::commands(line, &|_| ()).concat();
            let position = words.iter().position(|word| word.text == MASTERS)?;
            Some(position.checked_sub(1).map_or(Text::GAP, |before| &words[before].text).to_owned())
        };
        let user = after("\"CN\"").or_else(|| after("/CN=")).or_else(argument)?;
        let user = if user.contains('$') { Text::GAP.to_owned() } else { user };
        Some(Self { user, groups: vec![MASTERS.to_owned()], at: at() })
    }

    /// Those that the scripts of a workload's containers ask for.
    pub(super) fn in_workload(workload: &Node<Citation>) -> impl Iterator<Item = Self> {
        let lists = |node, keys: [&'static str; 2]| keys.into_iter().flat_map(move |key| Node::items(node, &[key]));
        let containers =
            pod_spec(workload).into_iter().flat_map(move |pod| lists(pod, ["initContainers", "containers"]));
        containers.flat_map(move |container| lists(container, ["command", "args"])).flat_map(|script| {
            let lines = with_offsets(script.as_str().unwrap_or_default());
            lines.filter_map(|(offset, line)| Self::in_shell(line, || script.place_of(offset).clone()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::RepoPath;

    #[test]
    fn a_subject_is_read_in_each_notation() {
        let user = |line| Certificate::in_shell(line, || RepoPath::new("a.sh").unwrap().at(1)).map(|found| found.user);
        assert_eq!(user(r#"echo '{"CN": "ann","names":[{"O":"system:masters"}]}' | cfssl"#).unwrap(), "ann");
        assert_eq!(user("openssl req -subj '/O=system:masters/CN=bob' -new").unwrap(), "bob");
        assert_eq!(user(r#"sign "" file "cy" "system:masters" host"#).unwrap(), "cy");
        assert_eq!(user(r#"sign "${who}" system:masters"#).unwrap(), Text::GAP);
        assert_eq!(user("# sign ann system:masters"), None);
        assert_eq!(user("echo 'not in system:masters'"), None);
    }
}
