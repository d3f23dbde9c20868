// What the other scripts share, and the contents, the key, the theme and copying.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

/** Strings among `children` stay text. */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Calls `handle` with the nearest match of `selector` around whatever is clicked. */
function onClick(selector, handle) {
  document.addEventListener("click", (event) => {
    const found = event.target.closest(selector);
    if (found) handle(found);
  });
}

function openList(button) {
  button.nextElementSibling.hidden = false;
  button.remove();
}

let statusTimer;
function announce(message) {
  byId("status").textContent = message;
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => byId("status").replaceChildren(), 2500);
}

async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    announce("Copied");
  } catch {
    getSelection().selectAllChildren(source);
    announce("The browser refused to copy. The text is selected.");
  }
}

/** A browser may deny storage to a local file. The theme then lasts as long as the page. */
function setTheme(theme) {
  try {
    theme ??= localStorage.getItem("karmap-theme");
    if (theme) localStorage.setItem("karmap-theme", theme);
  } catch {}
  document.documentElement.style.colorScheme = theme ?? "";
}

function listContents() {
  const SHORT_PAGE = 5;
  const headings = all("main :is(h2, h3)");

  for (const [number, heading] of headings.entries()) {
    heading.id = `part-${number}`;
    const attributes = { href: `#${heading.id}`, class: heading.tagName === "H2" ? "title" : "" };
    byId("contents").append(element("a", attributes, heading.textContent));
  }
  document.body.classList.toggle("long", headings.length > SHORT_PAGE);
  byId("show-contents").hidden = headings.length <= SHORT_PAGE;
}

setTheme();
listContents();
for (const entry of all("#key [data-for]")) entry.hidden = !document.querySelector("main").querySelector(entry.dataset.for);

onClick("#contents a", (link) => {
  document.querySelector(link.hash).closest("details")?.setAttribute("open", "");
  byId("contents").togglePopover(false);
});
onClick(".more", (button) => {
  const names = button.nextElementSibling;
  openList(button);
  names.focus();
});
onClick("[data-copy]", (button) => copy(byId(button.dataset.copy) ?? button.previousElementSibling));
onClick("#theme", () => {
  const chosen = document.documentElement.style.colorScheme;
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  setTheme(isDark ? "light" : "dark");
});

// Citations and boxes are not real buttons, whose text could not be selected or drawn.
document.addEventListener("keydown", (event) => {
  if (["Enter", " "].includes(event.key) && event.target.matches("[role=button]")) {
    event.preventDefault();
    event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
});
