// The filter. Each word has to be in a row itself, or in a heading over it.

const ROWS = ":is(tbody tr, .command, .finding):not(.finding *)";

/** The only title of a page is over all of it, and tells nothing apart. */
const hasSeveralTitles = all("h2").filter((title) => title.textContent !== "Unresolved").length > 1;

function headingsOver(part) {
  const title = hasSeveralTitles ? part.closest("article").querySelector("h2") : null;
  return [title, part.closest("section").querySelector("h3")].map((heading) => heading?.textContent ?? "").join(" ");
}

const hasAll = (text, words) => words.every((word) => text.toLowerCase().includes(word));
const hasAny = (text, words) => words.some((word) => text.toLowerCase().includes(word));

function filterGraph(graph, words) {
  const headings = headingsOver(graph);
  for (const node of all(".node", graph)) {
    const text = node.querySelector("title").textContent;
    node.classList.toggle("match", hasAny(text, words) && hasAll(`${headings} ${text}`, words));
  }

  const match = graph.querySelector(".match");
  graph.hidden = !match && !hasAll(headings, words);
  relight(graph.querySelector("svg"));
  if (match && graph.open) bringToCentre(match);
}

function filterSection(section, words) {
  const headings = headingsOver(section);
  for (const row of all(ROWS, section)) row.hidden = !hasAll(`${headings} ${row.textContent}`, words);
  for (const grid of all(".grid", section)) grid.hidden = !grid.querySelector("tbody tr:not([hidden])");
  for (const graph of all(".graph", section)) filterGraph(graph, words);

  for (const button of all(".more", section)) {
    if (hasAny(button.nextElementSibling.textContent, words)) openList(button);
  }

  const hasMatch = hasAll(headings, words) || section.querySelector(`:is(${ROWS}, .graph):not([hidden])`) !== null;
  section.hidden = !hasMatch && !section.querySelector("h2, footer");
  for (const fold of all("details:not(.graph)", section)) fold.open ||= hasMatch && words.length > 0;
  return hasMatch;
}

function applyFilter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const article of all("article")) {
    const matches = all("section", article).map((section) => filterSection(section, words));
    article.hidden = !matches.includes(true) && !article.querySelector("footer");
  }
  for (const link of all("#contents a")) link.hidden = document.querySelector(link.hash).closest("[hidden]") !== null;

  const rows = all(`main ${ROWS}`);
  byId("matches").value = words.length ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows` : "";
}

byId("filter").addEventListener("input", applyFilter);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    byId("filter").focus();
  }
});
