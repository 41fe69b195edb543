// Which part is drawn where, and for which keys of the view.

addPart("incident-charts", [], drawIncidents);
addPart("shifts", ["shifts"], drawShifts);
addPart("timeline", ["metric", "period"], drawTimeline);
addPart("nights", [], drawNights);
addPart("slice-values", ["by", "values", "values-sort"], drawSlices);
addPart("topic-rows", ["model", "slice", "value", "search", "rows", "rows-sort", "open"], drawTopics);
addPart("group-rows", ["model", "groups", "grouped", "grouped-sort"], drawGroups);
addPart("confusion-rows", ["model", "search", "confusions", "confusions-sort"], drawConfusions);
addPart("curve", ["model", "curve"], drawCurve);
addPart("points", ["model", "curve"], drawPoints);
addPart("calibration", ["model"], drawCalibration);

// A link between sections keeps what was chosen in the others.
for (const link of document.querySelectorAll("a[data-at]")) {
  link.onclick = () => (link.href = linkTo({ at: link.dataset.at, incident: null }));
}

addEventListener("click", event => {
  const link = event.target.closest("a");
  if (!link) return;
  keepPlace(link);
  if (link.hash !== location.hash) return;
  event.preventDefault();  // the address would not change, and so the page would stay where it is
  goToHeading();
});
addEventListener("scrollend", () => keepPlace());
addEventListener("hashchange", () => {
  drawParts();
  goToPlace();
});

drawParts();
goToPlace();
