// The report's slider, which moves along the pruning path, and its way back to the run's own tree.

const grown = cardsOf(data.grown);
const slider = byId("size"), chart = byId("chart");
const places = data.lines.training.map(([x]) => x);

// The run's tree, with the branches that it lost hung where they were.
function ownView() {
  const { cards, lost, steps, decisions } = data.own;
  if (!cards) return wholeView(grown);
  const kept = cardsOf(cards);
  return viewOf(kept[0], (card) => {
    if (kept[card.place] !== card) return { isPruned: true };
    return {
      children: [...card.children, ...(lost[card.place] ?? []).map((place) => grown[place])],
      decisions: (decisions[card.id] ?? []).map(([at, action, figures]) => ({ step: steps[at], action, figures })),
    };
  });
}

function pathView(size) {
  const { step } = data.sizes[size];
  const view = viewOf(grown[0], (card, parent) => {
    if (parent && (parent.isLeaf || parent.isPruned)) return { isPruned: true };
    if (card.reason || !step) return {};
    const isLeaf = data.firstSize[card.place] > size, figures = [data.strength[card.place]];
    return { isLeaf, decisions: [{ step, action: isLeaf ? "Cut" : "Kept", figures }] };
  });
  for (const node of [...view.values()].reverse()) {
    if (node.isPruned || !step) continue;
    // Beyond what the page holds, the count is not known.
    node.leaves = node.isLeaf ? 1 : node.children.reduce((sum, child) => sum + child.leaves, 0) || NaN;
  }
  return view;
}

function showSize(at, isOwn = data.own.onPath && at === data.own.nearest) {
  const { label, scores, command: [command, advice] } = isOwn ? data.own : data.sizes[at];
  slider.value = at;
  slider.ariaValueText = byId("leaves").textContent = label;
  byId("own").ariaPressed = isOwn;
  byId("command").textContent = command;
  byId("saver").hidden = !command;
  byId("copy").textContent = "Copy";
  byId("advice").textContent = advice;
  for (const figure of byId("scores").querySelectorAll("b")) figure.textContent = scores[figure.dataset.part] ?? "";
  markOnChart(isOwn ? null : at);
  explore(isOwn ? ownView() : pathView(at));
}

const showOwnTree = () => showSize(data.own.nearest, true);

// Marks a size of the path. With none, the diamonds of the run's own tree stand alone.
function markOnChart(at) {
  byId("cursor").style.visibility = at === null ? "hidden" : "visible";
  for (const end of ["x1", "x2"]) byId("cursor").setAttribute(end, `${places[at ?? 0]}%`);
  for (const dot of chart.querySelectorAll("circle")) {
    const point = data.lines[dot.dataset.part][at];
    dot.style.visibility = point ? "visible" : "hidden";
    if (!point) continue;
    dot.setAttribute("cx", `${point[0]}%`);
    dot.setAttribute("cy", `${point[1]}%`);
  }
}

slider.oninput = () => showSize(slider.valueAsNumber);
byId("own").onclick = showOwnTree;
byId("show-pruned").onchange = (event) => {
  state.showPruned = event.target.checked;
  redrawAround(state.selected && !state.selected.isPruned ? state.selected : rootOf(state.view));
};
chart.onclick = (event) => {
  const { left, width } = chart.getBoundingClientRect(), x = (100 * (event.x - left)) / width;
  const distances = places.map((place) => Math.abs(place - x));
  showSize(distances.indexOf(Math.min(...distances)));
};
byId("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    // The browser withholds its clipboard, so the reader must finish the job.
    getSelection().selectAllChildren(byId("command"));
    byId("copy").textContent = "Selected";
  }
};

state.showPruned = byId("show-pruned").checked;
showOwnTree();
