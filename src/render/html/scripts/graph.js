// Graphs: lighting a box's ways, moving among boxes by keyboard, panning and zooming.

/** Lights some boxes, all that leads to them, and all that they lead to. Where ways go in circles, one step is enough. */
function light(svg, chosen) {
  const [nodes, edges] = [all(".node", svg), all(".edge", svg)];
  const lit = new Set(chosen);

  for (const [near, far] of [["from", "to"], ["to", "from"]]) {
    const reached = new Set(chosen);
    for (const node of reached) {
      for (const edge of edges.filter((edge) => nodes[edge.dataset[near]] === node)) {
        const next = nodes[edge.dataset[far]];
        lit.add(edge).add(next);
        if (!next.dataset.topic) reached.add(next);
      }
    }
  }

  for (const shape of [...nodes, ...edges]) shape.classList.toggle("on", lit.has(shape));
  svg.classList.toggle("tracing", chosen.length > 0);
}

/** As it is when no box is pointed at. */
function relight(svg) {
  light(svg, all(".node:is(.match, .chosen)", svg));
}

function centreOf(shape) {
  const { x, y, width, height } = shape.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/** Scrolls its own canvas, and not the page. */
function bringToCentre(node) {
  const canvas = node.closest(".canvas");
  const [[x, y], [middleX, middleY]] = [centreOf(node), centreOf(canvas)];
  canvas.scrollBy(x - middleX, y - middleY);
}

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The nearest box in a direction, where straying sideways counts more than going far. */
function nextBox(node, [rightward, downward]) {
  const [x, y] = centreOf(node);
  const candidates = all(".node", node.ownerSVGElement).map((other) => {
    const [otherX, otherY] = centreOf(other);
    const ahead = (otherX - x) * rightward + (otherY - y) * downward;
    return { other, ahead, cost: ahead + 3 * Math.abs((otherX - x) * downward + (otherY - y) * rightward) };
  });
  return candidates.filter(({ ahead }) => ahead > 2).sort((a, b) => a.cost - b.cost)[0]?.other;
}

/** Keeps the point at `x` and `y` of the window where it is. */
function zoom(canvas, factor, [x, y]) {
  const svg = canvas.firstElementChild;
  const [before, natural] = [svg.getBoundingClientRect(), svg.viewBox.baseVal.width];
  svg.style.width = `${Math.min(Math.max(before.width * factor, natural / 20), natural * 4)}px`;

  const after = svg.getBoundingClientRect();
  const grown = after.width / before.width;
  canvas.scrollBy(after.x + (x - before.x) * grown - x, after.y + (y - before.y) * grown - y);
}

function factorToFit(canvas) {
  const { width, height } = canvas.firstElementChild.getBoundingClientRect();
  return Math.min(canvas.clientWidth / width, (parseFloat(getComputedStyle(canvas).maxHeight) - 2) / height);
}

/** A finger scrolls the canvas by itself. */
function panByMouse(canvas) {
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1 && event.target.closest("svg") && !event.target.closest(".node")) {
      canvas.firstElementChild.setPointerCapture(event.pointerId);
      canvas.scrollBy(-event.movementX, -event.movementY);
    }
  });
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(canvas, Math.exp(-event.deltaY / 300), [event.clientX, event.clientY]);
  });
}

for (const graph of all(".graph")) {
  const [canvas, svg, nodes] = [graph.querySelector(".canvas"), graph.querySelector("svg"), all(".node", graph)];
  if (!nodes.length) continue;
  panByMouse(canvas);

  // The Tab key stops at one box, and the arrow keys go on from there.
  nodes[0].tabIndex = 0;

  // The first box is what a map is about. A picture of many topics has no such centre.
  const showStart = () => {
    const start = svg.querySelector(".match, .chosen") ?? (nodes[0].dataset.topic ? null : nodes[0]);
    if (start && graph.open) bringToCentre(start);
  };
  graph.addEventListener("toggle", showStart);
  showStart();

  for (const node of nodes) {
    for (const event of ["pointerenter", "focus"]) node.addEventListener(event, () => light(svg, [node]));
    for (const event of ["pointerleave", "blur"]) node.addEventListener(event, () => relight(svg));
    node.addEventListener("keydown", (event) => {
      if (!DIRECTIONS[event.key]) return;
      event.preventDefault();
      const next = nextBox(node, DIRECTIONS[event.key]) ?? node;
      nodes.forEach((other) => (other.tabIndex = other === next ? 0 : -1));
      next.focus();
    });
  }
}

onClick("[data-zoom]", (button) => {
  const canvas = button.closest(".graph").querySelector(".canvas");
  zoom(canvas, Number(button.dataset.zoom) || factorToFit(canvas), centreOf(canvas));
});
