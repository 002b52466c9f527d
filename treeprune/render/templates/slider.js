// The report's slider, which moves along the pruning path, and its way back to the run's own tree.

const grown = nodesOf(data.grown);
const slider = byId("size"), chart = byId("chart");

// The run's tree, with the branches that it lost hung where they were.
function ownView() {
  const { cards, lost, reasons } = data.own;
  if (!cards) return wholeView(grown);
  const kept = nodesOf(cards), isKept = (node) => kept[node.place] === node;
  const lostAt = (node) => (isKept(node) && lost[node.place]) || [];
  return {
    ...wholeView(kept),
    children: (node) => [...node.children, ...lostAt(node).map((place) => grown[place])],
    isPruned: (node) => !isKept(node),
    why: (node) => reasons[node.id] ?? [],
  };
}

function pathView(size) {
  const isSplit = (node) => data.firstSize[node.place] <= size;
  const isPruned = (node) => node.parent >= 0 && !isSplit(grown[node.parent]);
  const leaves = [];
  for (const node of [...grown].reverse()) {
    const below = node.children.reduce((sum, child) => sum + leaves[child.place], 0);
    // Beyond what the page holds, the count is not known.
    leaves[node.place] = isSplit(node) ? below || NaN : 1;
  }
  const reason = (node) =>
    `Cut by ccp: leaves\u00a0${node.leaves.toLocaleString("en")}, saved\u00a0per\u00a0leaf\u00a0${data.strength[node.place]}`;
  return {
    ...wholeView(grown),
    isPruned,
    isLeaf: (node) => (isPruned(node) ? node.reason !== "" : !isSplit(node)),
    leaves: (node) => (isPruned(node) ? node.leaves : leaves[node.place]),
    why: (node) => (isPruned(node) || isSplit(node) || node.reason ? [] : [reason(node)]),
  };
}

function select(at, isOwn = data.own.onPath && at === data.own.nearest) {
  const size = data.sizes[at], shown = isOwn ? data.own : size, onPath = !isOwn || data.own.onPath;
  const place = onPath ? data.plot.places[at] : data.own.place;
  slider.value = at;
  slider.setAttribute("aria-valuetext", shown.label);
  byId("leaves").textContent = shown.label;
  byId("command").textContent = onPath ? size.command : "";
  byId("alpha").textContent = `Splits that save at most alpha = ${size.alpha} per row and leaf are cut.`;
  byId("own").setAttribute("aria-pressed", isOwn);
  byId("saver").hidden = !onPath || !size.command;
  byId("advice").style.visibility = onPath ? "visible" : "hidden";
  byId("off-path").hidden = onPath;
  byId("rules").hidden = !isOwn;
  // The rule of the run may name another alpha that gives the same tree.
  byId("alpha").hidden = isOwn && Boolean(data.own.cards);
  byId("cursor").setAttribute("transform", `translate(${place})`);
  byId("errors").querySelectorAll("b").forEach((figure, line) => (figure.textContent = shown.errors[line]));
  chart.querySelectorAll("circle").forEach((dot, line) => {
    dot.setAttribute("cx", place);
    dot.setAttribute("cy", data.plot.heights[line][at]);
    dot.style.visibility = isOwn ? "hidden" : "visible";
  });
  explore(isOwn ? ownView() : pathView(at));
}

slider.oninput = () => select(slider.valueAsNumber);
byId("own").onclick = () => select(data.own.nearest, true);
byId("show-pruned").onchange = (event) => {
  state.showPruned = event.target.checked;
  foldToFit();
};
chart.onclick = (event) => {
  const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM().inverse());
  const distances = data.plot.places.map((place) => Math.abs(place - x));
  select(distances.indexOf(Math.min(...distances)));
};
// Where the browser withholds its clipboard, the command is at least selected.
byId("copy").onclick = () => {
  getSelection().selectAllChildren(byId("command"));
  navigator.clipboard?.writeText(byId("command").textContent).catch(() => {});
};

state.showPruned = byId("show-pruned").checked;
select(data.own.nearest, true);
