//! One Mermaid flowchart, within the limits that Mermaid sets by default.

use itertools::Itertools;

use super::fit::largest;
use super::printable;
use crate::answer::graph::{Graph, NodeKind};
use crate::wording::count;

const MOST_CHARACTERS: usize = 50_000;
const MOST_EDGES: usize = 500;

pub fn render(graphs: &[&Graph]) -> String {
    let total: usize = graphs.iter().map(|graph| graph.nodes().len()).sum();
    // The largest graphs give way first.
    let first = |nodes: usize| graphs.iter().map(|graph| graph.first(nodes)).collect_vec();
    let fits = |graphs: &[Graph]| {
        graphs.iter().map(|graph| graph.edges.len()).sum::<usize>() < MOST_EDGES
            && chart(graphs, total).len() < MOST_CHARACTERS
    };
    chart(&first(largest(total, |nodes| fits(&first(nodes)))), total)
}

fn chart(graphs: &[Graph], total: usize) -> String {
    let mut lines = vec!["flowchart LR".to_owned()];
    for (number, graph) in graphs.iter().enumerate().filter(|(_, graph)| graph.nodes().len() > 0) {
        lines.push(format!("  subgraph g{number}[\"{}\"]\n    direction LR", label(&graph.title)));
        for (position, node) in graph.nodes().enumerate() {
            let (open, close) = match node.kind {
                NodeKind::Input => ("([", "])"),
                NodeKind::Option => ("(", ")"),
                NodeKind::Controller => ("[[", "]]"),
                NodeKind::Resource => ("[(", ")]"),
                NodeKind::Code => ("[", "]"),
                NodeKind::Test => ("{{", "}}"),
            };
            let text = node.lines().iter().map(|line| label(line)).join("<br>");
            lines.push(format!("    g{number}n{position}{open}\"{text}\"{close}"));
        }
        lines.extend(graph.edges.iter().map(|(from, to)| format!("    g{number}n{from} --> g{number}n{to}")));
        lines.push("  end".to_owned());
    }

    let cut = total - graphs.iter().map(|graph| graph.nodes().len()).sum::<usize>();
    lines.extend(
        (cut > 0).then(|| format!("  cut[\"{} cut to fit Mermaid. The text format has all.\"]", count(cut, "node"))),
    );
    lines.join("\n") + "\n"
}

/// Mermaid reads HTML, Markdown, icons and formulas in a label, and `direction` even between quotes.
fn label(text: &str) -> String {
    let is_inert =
        |position: usize, c: char| c.is_alphabetic() || (position > 0 && (c.is_numeric() || " .,-/()=…".contains(c)));
    let written = |(position, c)| if is_inert(position, c) { c.to_string() } else { format!("#{};", u32::from(c)) };
    let label: String = printable(text).chars().enumerate().map(written).collect();
    if label.is_empty() {
        "#32;".to_owned()
    } else {
        label.replace("direction ", "direction#32;").replace("www.", "www#46;")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_stays_text() {
        assert_eq!(label("-a \"]<b>`direction TB"), "#45;a #34;#93;#60;b#62;#96;direction#32;TB");
    }

    #[test]
    fn any_graph_stays_within_the_limits_and_says_what_it_lost() {
        let mut random = fastrand::Rng::with_seed(2);
        for size in [1, 40, 499, 500, 900] {
            let (mut graph, padding) = (Graph::new("t"), "<".repeat(random.usize(..40)));
            for number in 1..=size {
                graph
                    .path([random.usize(..number), number].map(|name| NodeKind::Code.node(format!("{name}{padding}"))));
            }
            let text = render(&[&graph]);
            let edges = text.matches("-->").count();
            assert!(edges < MOST_EDGES && edges >= size.min(100) && text.len() < MOST_CHARACTERS);
            assert_eq!(text.contains(&format!("cut[\"{} node", size - edges)), edges < size);
        }
    }
}
