// Which part is drawn where, and for which keys of the view.

addPart("shifts", ["shifts"], drawShifts);
addPart("timeline", ["metric", "period"], drawTimeline);
addPart("nights", [], drawNights);
addPart("slice-values", ["by", "values", "model"], drawSlices);
addPart("topic-rows", ["model", "slice", "value", "search", "sort", "rows", "open"], drawTopics);
addPart("group-rows", ["model", "groups", "grouped"], drawGroups);
addPart("confusion-rows", ["model", "search", "confusions"], drawConfusions);
addPart("curve", ["model", "curve"], drawCurve);
addPart("points", ["model", "curve"], drawPoints);
addPart("calibration", ["model"], drawCalibration);

// A link between sections keeps what was chosen in the others.
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = () => (link.href = linkTo({ at: link.dataset.at }));
}

// A link to the present view changes no address, and so would go nowhere.
addEventListener("click", event => event.target.closest("a")?.hash === location.hash && goToSection());

addEventListener("hashchange", () => {
  drawParts();
  goToSection();
});

drawParts();
goToSection();
