// Users' text only ever goes into textContent.
function add(parent, tag, text = "", className = "") {
  const element = Object.assign(document.createElement(tag), { textContent: text, className });
  return parent.appendChild(element);
}

function offerExamples(line, button, examples) {
  let details = null;
  button.ariaExpanded = false;
  button.onclick = () => {
    button.ariaExpanded = !details;
    if (details) {
      details.remove();
      details = null;
      return;
    }
    details = add(line.parentNode, "tr", "", "examples");
    line.after(details);
    const cell = Object.assign(add(details, "td", "", "text"), { colSpan: line.cells.length });
    for (const example of examples) {
      const score = example.score === null ? "" : ` (score ${example.score})`;
      add(cell, "p", `${example.kind}${score}: ${example.about}`);
    }
  };
}

function setUpTopics(table) {
  const PAGE = 20;
  const rows = JSON.parse(document.getElementById("topic-rows").textContent);
  const [search, more, shown] = ["search", "more", "shown"].map(id => document.getElementById(id));
  const headers = [...table.tHead.rows[0].cells];
  let limit = PAGE;

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const found = rows.filter(row => `${row.topic} ${row.topic_name ?? ""}`.toLowerCase().includes(wanted));
    table.tBodies[0].replaceChildren();
    for (const row of found.slice(0, limit)) {
      const line = add(table.tBodies[0], "tr");
      const label = row.topic_name ? `${row.topic_name} (${row.topic})` : row.topic;
      const name = add(add(line, "td", "", "text"), row.examples ? "button" : "span", label);
      if (row.examples) offerExamples(line, name, row.examples);
      add(line, "td", row.model, "text");
      for (const key of headers.slice(2).map(header => header.dataset.key)) {
        const minimumFractionDigits = ["precision", "recall", "f1"].includes(key) ? 3 : 0;
        add(line, "td", row[key]?.toLocaleString("en", { minimumFractionDigits }) ?? "n/a");
      }
    }
    shown.textContent = `Showing ${Math.min(limit, found.length)} of ${found.length}.`;
    more.hidden = found.length <= limit;
  }

  for (const header of headers) {
    header.onclick = () => {
      const sign = header.ariaSort === "descending" ? 1 : -1;
      const key = header.dataset.key;
      const value = row => (key === "topic" ? row.topic_name ?? row.topic : row[key]);
      headers.forEach(other => other.removeAttribute("aria-sort"));
      header.ariaSort = sign === 1 ? "ascending" : "descending";
      rows.sort((one, other) => {
        const [a, b] = [value(one), value(other)];
        return (a === null) - (b === null) || sign * ((a > b) - (a < b));
      });
      draw();
    };
  }
  headers.at(-1).ariaSort = "descending";
  search.oninput = draw;
  more.onclick = () => {
    limit += 5 * PAGE;
    draw();
  };
  draw();
}

document.querySelectorAll("#topics").forEach(setUpTopics);

// A mark's description doubles as its tooltip.
for (const mark of document.querySelectorAll("svg path[aria-label]")) {
  const title = document.createElementNS(mark.namespaceURI, "title");
  title.textContent = mark.getAttribute("aria-label");
  mark.appendChild(title);
}
