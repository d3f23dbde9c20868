// The panel that shows the source at a citation, and all that a box has to say.

/** What the focus goes back to. */
let opener;

/** Line numbers are attributes, so that copying gives the source alone. */
function excerpt(at) {
  if (!Object.hasOwn(data.ranges, at)) return [];
  const [[first, last], [path, cited]] = [data.ranges[at], at.split(":")];

  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset).map((number) =>
    element(number === Number(cited) ? "mark" : "span", { "data-line": number }, `${data.files[path][number]}\n`),
  );
}

function openSource(from) {
  const at = from.dataset.at ?? "";
  const [name, ...details] = from.querySelector("title")?.textContent.split("\n") ?? [];
  const lines = excerpt(at);

  byId("place").textContent = at || name;
  byId("about").textContent = [at && name, ...details, !lines.length && "There is no source to show."].filter(Boolean).join("\n");
  byId("lines").replaceChildren(...lines);
  document.querySelector("[data-copy=place]").hidden = !at;
  document.querySelector("[data-copy=lines]").hidden = !lines.length;

  opener = from;
  byId("source").hidden = false;
  byId("lines").scrollTo(0, 0);
  from.scrollIntoView({ block: "nearest", inline: "nearest" });
  document.querySelector("#source button:not([hidden])").focus();
}

function closeSource() {
  if (byId("source").hidden) return;
  byId("source").hidden = true;
  opener.focus();
}

// A box with neighbours shows those, and their citations lead here.
onClick(":is([data-at], .node):not([data-topic])", openSource);
onClick("#close", closeSource);
document.addEventListener("keydown", (event) => event.key === "Escape" && closeSource());
