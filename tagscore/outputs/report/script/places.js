// Where the reader is in the page. A link leads to a heading, and Back to where the reader was.

history.scrollRestoration = "manual";  // the browser would scroll before the parts are drawn again

/** Parts are drawn anew, so an element is known by its place among its section's controls. */
function controlsOf(section) {
  return [...section.querySelectorAll("a, button, select, input, summary")];
}

function keepPlace(focused = document.activeElement) {
  if (location.hash !== drawnAddress) return;  // a link has just been followed
  const section = focused.closest("section, nav");
  const focus = section && [section.id, controlsOf(section).indexOf(focused)];
  history.replaceState({ top: scrollY, focus }, "");
}

function goToPlace() {
  if (!history.state) return goToHeading();
  const [id, position] = history.state.focus ?? [];
  if (id) controlsOf(document.getElementById(id))[position]?.focus({ preventScroll: true });
  scrollTo(0, history.state.top);
}

/** That of the view's section, or of its incident. */
function goToHeading() {
  const view = currentView();
  const incident = view.get("at") === "incidents" && document.getElementById(`incident-${view.get("incident")}`);
  const heading = (incident || document.getElementById(view.get("at")))?.querySelector("h2, h3");
  if (!heading) return scrollTo(0, 0);
  heading.tabIndex = -1;
  heading.parentNode.scrollIntoView();
  heading.focus({ preventScroll: true });
}
