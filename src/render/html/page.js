const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [filter, matches, source, place, lines] = ["filter", "matches", "source", "place", "lines"].map((id) =>
  document.getElementById(id),
);
const words = () => filter.value.toLowerCase().split(/\s+/).filter(Boolean);
const isMatch = (element) => words().every((word) => element.textContent.toLowerCase().includes(word));

/** Lights the chosen nodes of a graph, all that leads to them, and all that they lead to. */
function trace(svg, isChosen) {
  const [nodes, edges] = [all(".node", svg), all(".edge", svg)];
  const lit = new Set();
  for (const [near, far] of [["from", "to"], ["to", "from"]]) {
    const reached = new Set(nodes.filter(isChosen));
    for (const node of reached) {
      lit.add(node);
      for (const edge of edges.filter((edge) => nodes[edge.dataset[near]] === node)) {
        lit.add(edge);
        reached.add(nodes[edge.dataset[far]]);
      }
    }
  }
  for (const element of [...nodes, ...edges]) element.classList.toggle("on", lit.has(element));
  svg.classList.toggle("tracing", !nodes.every(isChosen));
}

function applyFilter() {
  const isFiltered = words().length > 0;
  for (const row of all(".row")) row.hidden = !isMatch(row);
  for (const svg of all("svg")) {
    trace(svg, isMatch);
    svg.parentElement.hidden = !svg.querySelector(".on");
  }
  for (const section of all("section")) {
    section.hidden = isFiltered && !section.querySelector("h2, footer, .row:not([hidden]), figure:not([hidden])");
  }
  for (const fold of all("details")) fold.open ||= isFiltered;
  matches.value = isFiltered ? `${all(".row:not([hidden])").length} of ${all(".row").length} rows` : "";
}

function showSource(element) {
  const at = element.closest("[data-at]")?.dataset.at;
  if (!at) return;
  place.textContent = at;
  lines.replaceChildren(document.getElementById(`at:${at}`)?.content.cloneNode(true) ?? "");
  source.hidden = false;
}

for (const node of all(".node")) {
  const svg = node.ownerSVGElement;
  for (const event of ["pointerenter", "focus"]) node.addEventListener(event, () => trace(svg, (other) => other === node));
  for (const event of ["pointerleave", "blur"]) node.addEventListener(event, () => trace(svg, isMatch));
}
for (const button of all("[data-copy]")) {
  button.onclick = () => navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
}
filter.oninput = applyFilter;
document.onclick = (event) => showSource(event.target);
document.getElementById("close").onclick = () => (source.hidden = true);
document.getElementById("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
document.onkeydown = (event) => {
  if (event.key === "Escape") source.hidden = true;
  else if (event.key === "/" && event.target !== filter) filter.focus();
  else if (["Enter", " "].includes(event.key) && event.target.dataset.at) showSource(event.target);
  else return;
  if (event.key !== "Escape") event.preventDefault();
};
