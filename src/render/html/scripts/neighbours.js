// Choosing a controller, a kind or a field, to see what leads to it and what it leads to.

function withCode(text) {
  return text.split("`").map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));
}

function neighbour({ topic, note, at }) {
  const chip = element("button", { class: `chip ${topic.kind}`, "data-topic": topic.id }, topic.name);
  const attributes = { class: "at", role: "button", tabindex: 0, "data-at": at };
  const place = at ? [element("code", attributes, ...at.split(/(?<=\/)/).flatMap((part) => [part, element("wbr", {})]))] : [];
  return element("li", {}, chip, " ", element("span", {}, ...withCode(note)), " ", ...place);
}

/** Its links under their headings: those that start at it, or else those that end there. */
function side(position, isOutward) {
  const { topics, links } = data.web;
  const rows = links
    .filter(([from, to]) => (isOutward ? from : to) === position)
    .map(([from, to, forward, backward, note, at]) =>
      isOutward ? { heading: forward, topic: topics[to], note, at } : { heading: backward, topic: topics[from], note, at },
    );

  const groups = Map.groupBy(rows.filter((row) => row.heading), (row) => row.heading);
  const lists = [...groups].map(([heading, rows]) => [
    element("h4", {}, `${heading} (${rows.length})`),
    element("ul", {}, ...rows.map(neighbour)),
  ]);
  return element("div", {}, ...lists.flat());
}

/** `origin` is the graph in which it was chosen, if any. That one has it in sight already. */
function choose(id, origin) {
  const position = data.web.topics.findIndex((topic) => topic.id === id);
  document.querySelector("#neighbours select").value = id;
  document.querySelector("#neighbours .sides").replaceChildren(side(position, false), side(position, true));

  for (const node of all(".node")) node.classList.toggle("chosen", node.dataset.topic === id);
  for (const graph of all(".graph")) {
    const first = graph.querySelector(".chosen");
    relight(graph.querySelector("svg"));
    if (first && graph !== origin) bringToCentre(first);
  }
}

function offerTopics() {
  const byName = data.web.topics.toSorted((a, b) => a.name.localeCompare(b.name));
  const groups = [...new Set(data.web.topics.map((topic) => topic.group))].map((group) => {
    const options = byName.filter((topic) => topic.group === group).map(({ id, name }) => new Option(name, id));
    return element("optgroup", { label: group }, ...options);
  });

  const select = element("select", {}, new Option("choose a box above, or a name here", ""), ...groups);
  select.addEventListener("change", () => choose(select.value));
  byId("neighbours").append(element("label", {}, element("b", {}, "Neighbours of "), select), element("div", { class: "sides" }));

  onClick("[data-topic]", (chosen) => {
    const graph = chosen.closest(".graph");
    choose(chosen.dataset.topic, graph);

    // A name in the lists has just gone, and the focus with it.
    if (!graph) select.focus();
    byId("neighbours").scrollIntoView({ block: "nearest" });
  });
}

if (data.web) offerTopics();
