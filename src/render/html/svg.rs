//! A graph as SVG, laid out by dagre.

use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point, RankDir};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{place, text};
use crate::answer::graph::{Graph, GraphNode, NodeKind};
use crate::wording::count;

/// Of the 12px monospace font in `page.css`.
const CHARACTER_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 5.0;
/// A larger graph is slow to lay out, and nobody could read it.
const MOST_NODES: usize = 200;

pub fn figure(whole: &Graph, is_open: bool) -> String {
    let graph = whole.first(MOST_NODES);
    let (boxes, routes) = lay_out(&graph);
    let extent = |far: fn(&Rectangle) -> f64| boxes.iter().map(far).fold(0.0, f64::max) + PADDING;
    let lowest_lane = routes.iter().flatten().map(|point| point.y + PADDING).fold(0.0, f64::max);
    let (width, height) = (extent(|area| area.x + area.width), extent(|area| area.y + area.height).max(lowest_lane));

    let edges = graph.edges.iter().zip(routes).map(|(&ends, route)| edge(&graph, ends, &route, &boxes));
    let nodes = graph.nodes().zip(&boxes).map(|(node, area)| shape(node, area));

    let caption = match whole.nodes().len() - boxes.len() {
        0 => text(&graph.title),
        cut => format!("{}. Left to the lists: {}", text(&graph.title), count(cut, "more node")),
    };
    format!(
        include_str!("figure.html"),
        open = if is_open { " open" } else { "" },
        caption = caption,
        width = width,
        height = height,
        shapes = edges.chain(nodes).join("\n"),
    )
}

/// The ends of an edge from left to right.
fn as_laid_out(graph: &Graph, (from, to): (usize, usize)) -> (usize, usize) {
    if graph.returning.contains(&(from, to)) { (to, from) } else { (from, to) }
}

fn edge(graph: &Graph, (from, to): (usize, usize), route: &[Point], boxes: &[Rectangle]) -> String {
    let (left, right) = as_laid_out(graph, (from, to));
    let (start, end) = (&boxes[left], &boxes[right]);

    // Dagre keeps a lane free in each column that an edge passes.
    let mut points = vec![start.side(start.width)];
    for point in route {
        let column = boxes.iter().find(|area| (area.x..area.x + area.width).contains(&point.x));
        if let Some(passed) = column.filter(|column| start.x < column.x && column.x < end.x) {
            points.extend([passed.x, passed.x + passed.width].map(|x| Point::new(x, point.y)));
        }
    }
    points.push(end.side(0.0));

    let class = if left == from { "edge" } else { "edge back" };
    format!(r#"<path class="{class}" data-from="{from}" data-to="{to}" d="{}"/>"#, curve(&points))
}

struct Rectangle {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Rectangle {
    fn side(&self, offset: f64) -> Point {
        Point::new(self.x + offset, self.y + self.height / 2.0)
    }
}

/// The box of each node, and the points of each edge.
fn lay_out(graph: &Graph) -> (Vec<Rectangle>, Vec<Vec<Point>>) {
    let mut layout = dagre::graph::Graph::with_options(dagre::graph::GraphOptions {
        directed: true,
        multigraph: true,
        compound: true,
    });
    for (position, node) in graph.nodes().enumerate() {
        let lines = node.lines();
        let width = lines.iter().map(|line| line.width()).max().unwrap_or(0) as f64 * CHARACTER_WIDTH + 4.0 * PADDING;
        let height = lines.len() as f64 * LINE_HEIGHT + 2.0 * PADDING;
        layout.set_node(position.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    let edges = graph.edges.iter().map(|ends| as_laid_out(graph, *ends)).collect_vec();
    for (from, to) in &edges {
        layout.set_edge(from.to_string(), to.to_string(), Some(EdgeLabel::default()), None);
    }

    let options = LayoutOptions {
        rankdir: RankDir::LR,
        nodesep: 6.0,
        edgesep: 2.0,
        // Many edges need room to be told apart.
        ranksep: (graph.edges.len() as f64).clamp(50.0, 160.0),
        marginx: PADDING,
        marginy: PADDING,
        tie_keep_first: true,
        ..Default::default()
    };
    dagre::layout(&mut layout, Some(options));

    let placed = (0..graph.nodes().len()).filter_map(|position| layout.node(&position.to_string())).collect_vec();
    // The boxes of a column are equally wide, so that no edge to one crosses another.
    let area = |node: &&NodeLabel| {
        let width = placed.iter().filter(|other| other.x == node.x).map(|other| other.width).fold(0.0, f64::max);
        let (x, y) = (node.x.unwrap_or(0.0) - width / 2.0, node.y.unwrap_or(0.0) - node.height / 2.0);
        Rectangle { x, y, width, height: node.height }
    };
    let route = |(from, to): &(usize, usize)| {
        layout.edge(&from.to_string(), &to.to_string(), None).map(|edge| edge.points.clone()).unwrap_or_default()
    };
    (placed.iter().map(area).collect(), edges.iter().map(route).collect())
}

/// Level at each point, so that edges leave and enter boxes squarely.
fn curve(points: &[Point]) -> String {
    let bend = |(from, to): (&Point, &Point)| {
        let middle = f64::midpoint(from.x, to.x);
        format!("C{middle:.0} {:.0} {middle:.0} {1:.0} {2:.0} {1:.0}", from.y, to.y, to.x)
    };
    format!("M{:.0} {:.0}{}", points[0].x, points[0].y, points.iter().tuple_windows().map(bend).join(""))
}

pub fn class_of(kind: NodeKind) -> String {
    format!("{kind:?}").to_lowercase()
}

fn shape(node: &GraphNode, &Rectangle { x, y, width, height }: &Rectangle) -> String {
    let kind = class_of(node.kind);
    let topic = node.topic.iter().map(|topic| format!(r#" data-topic="{}""#, text(topic))).join("");
    let at = node.at.iter().map(|at| format!(r#" data-at="{}""#, place(at))).join("");
    let line = |(number, line): (usize, &String)| {
        let baseline = (number + 1) as f64 * LINE_HEIGHT + 1.0;
        format!(r#"<text x="{}" y="{baseline}">{}</text>"#, 2.0 * PADDING, text(line))
    };
    format!(
        r#"<g class="node {kind}" role="button" tabindex="-1"{at}{topic} transform="translate({x:.0} {y:.0})"><title>{}</title><rect width="{width:.0}" height="{height:.0}" rx="5"/>{}</g>"#,
        [&node.name].into_iter().chain(&node.details).map(|line| text(&line.replace('`', ""))).join("\n"),
        node.lines().iter().enumerate().map(line).join(" ")
    )
}
