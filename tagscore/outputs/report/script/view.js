// The page's data, and its view: all that the reader has chosen, which lives in the address.
// page.py joins the scripts into one module, in which each may use the others' names.

const data = JSON.parse(document.getElementById("data").textContent);

// Each table as its rows. In these, `model` is an index into `data.models`, and `topic` is one into
// `tables.names`, unless the table has the topics' names itself.
const tables = {};
for (const [name, { columns }] of Object.entries(data.tables)) {
  const keys = Object.keys(columns);
  const row = index => Object.fromEntries(keys.map(key => [key, columns[key][index]]));
  tables[name] = columns[keys[0]].map((_, index) => row(index));
}

const parts = [];
let drawnAddress = null;

function currentView() {
  return new URLSearchParams(location.hash.slice(1));
}

/** Draws a part of the page now, and again whenever one of those keys of the view changes. */
function addPart(id, keys, draw) {
  const element = document.getElementById(id);
  if (element) parts.push({ element, keys, draw, drawnFor: null });
}

function drawParts() {
  const view = currentView();
  const focused = document.activeElement?.id;
  drawnAddress = location.hash;
  for (const part of parts) {
    const wanted = JSON.stringify(part.keys.map(key => view.getAll(key)));
    if (wanted === part.drawnFor) continue;
    part.drawnFor = wanted;
    part.element.replaceChildren(...part.draw(view).filter(Boolean));
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** The address of this view with those changes. An empty value removes its key. */
function linkTo(changes) {
  const view = currentView();
  for (const [key, value] of Object.entries(changes)) {
    view.delete(key);
    for (const each of [value].flat()) if (each !== "" && each !== null) view.append(key, each);
  }
  return `#${view}`;
}

/** A link to those changes of the view, as it is when the link is used. */
function viewLink(text, changes) {
  const link = Object.assign(document.createElement("a"), { textContent: text, href: linkTo(changes) });
  for (const event of ["focus", "click"]) link.addEventListener(event, () => (link.href = linkTo(changes)));
  return link;
}

/** For a control. Back then leaves the page, or the last link, rather than undoing each letter. */
function changeView(changes, control) {
  history.replaceState(history.state, "", linkTo({ ...changes, at: control.closest("section").id }));
  drawParts();
}

/** The number of the model in the view, or null for all of them. */
function chosenModel(view) {
  const number = data.models.indexOf(view.get("model"));
  return number < 0 ? null : number;
}

function ofModel(rows, model) {
  return rows.filter(row => model === null || row.model === model);
}

/** Which articles and days the numbers of that model, or of all, are about. */
function covers(model) {
  const models = model === null ? data.covers : [data.covers[model]];
  if (new Set(models).size === 1) return `On ${models[0]}.`;
  return data.models.map((name, number) => `${name} is on ${data.covers[number]}.`).join(" ");
}
