// What is open and selected in the tree, and the clicks and keys that change that.
//
// The document hears `viewchange` when another tree is shown, and `nodeselect` with each selection.

// The overview has at most so many tips, and opens at least so many splits, however tall.
const FIRST_TIPS = 14, FIRST_SPLITS = 3;
const FIRST_PRUNED = 3;

const state = {
  view: null,
  open: new Set(),
  // The nodes that show every pruned branch, however many.
  unabridged: new Set(),
  showPruned: true,
  // Depth first.
  drawn: [],
  selected: null,
  // The nodes whose way from the root is highlighted.
  lit: new Set(),
};

const cardOf = (node) => node.cell.firstElementChild;
const branchesOf = (node) => node.children.filter((child) => state.showPruned || !child.isPruned);
const isFolded = (node) => !node.shown.length && (!node.isLeaf || branchesOf(node).length > 0);

// A cut split may have had hundreds of branches. One node then stands in for most of them.
function abridged(node) {
  const branches = branchesOf(node), rest = new Set(branches.filter((child) => child.isPruned).slice(FIRST_PRUNED));
  if (rest.size <= 1 || state.unabridged.has(node)) return branches;
  const standIn = { standsFor: rest.size, parent: node, depth: node.depth + 1, children: [], isPruned: true, isLeaf: true };
  return [...branches.filter((child) => !rest.has(child)), standIn];
}

function draw() {
  const waiting = [rootOf(state.view)];
  state.drawn = [];
  while (waiting.length) {
    const node = waiting.pop();
    node.shown = state.open.has(node) ? abridged(node) : [];
    state.drawn.push(node);
    for (const child of [...node.shown].reverse()) waiting.push(child);
  }
  drawNodes(state.drawn);
  if (state.selected && !state.drawn.includes(state.selected)) select(null);
  drawHighlight();
}

function drawHighlight() {
  for (const node of state.drawn) {
    node.cell.classList.toggle("lit", state.lit.has(node));
    node.cell.classList.toggle("selected", node === state.selected);
  }
  drawWires("lit", state.drawn.filter((node) => state.lit.has(node)));
}

function explore(view) {
  state.view = view;
  showOverview();
  document.dispatchEvent(new Event("viewchange"));
}

// Opens the heaviest splits that there is room for and then, if there still is, the cuts.
function showOverview() {
  const root = rootOf(state.view), tips = new Set([root]);
  // Depth counts against a split, since the page is short of width too.
  const claim = (node) => (node.isLeaf ? -1 / node.weight : node.weight / 2 ** node.depth);
  state.open.clear();
  state.unabridged.clear();
  while (tips.size < FIRST_TIPS) {
    const closed = [...tips].filter((node) => !node.isPruned && branchesOf(node).length);
    if (!closed.length) break;
    const heaviest = closed.reduce((one, other) => (claim(other) > claim(one) ? other : one));
    state.open.add(heaviest);
    tips.delete(heaviest);
    for (const child of abridged(heaviest)) tips.add(child);
  }
  select(null);
  draw();
  while (state.open.size > FIRST_SPLITS && scene.height * READABLE_ZOOM > viewport.clientHeight) {
    state.open.delete([...state.open].at(-1));
    draw();
  }
  setZoom(Math.max(fittingZoom(), READABLE_ZOOM));
  startAt(root.cell);
}

function openAll() {
  state.open = new Set(state.view.values());
  state.unabridged = new Set(state.view.values());
  redrawAround(state.selected ?? rootOf(state.view));
}

function redrawAround(node) {
  keepInPlace(node.cell, draw);
}

// Scrolls as little as will show these nodes. If they do not all fit, the last ones win.
function reveal(...nodes) {
  for (const node of nodes) cardOf(node).scrollIntoView({ block: "nearest", inline: "nearest" });
}

// Opens one level, so that the branches lie close to their node.
function unfold(node) {
  state.open.add(node);
  for (const child of node.children) state.open.delete(child);
  redrawAround(node);
  reveal(node, node.shown.at(-1), node.shown[0]);
}

function fold(node) {
  state.open.delete(node);
  redrawAround(node);
}

function select(node, lit = pathTo(node)) {
  Object.assign(state, { selected: node, lit: new Set(lit) });
  drawHighlight();
  document.dispatchEvent(new Event("nodeselect"));
}

// Selects a node, however deep it is folded away.
function goTo(node, lit) {
  for (const above of pathTo(node.parent)) state.open.add(above);
  draw();
  select(node, lit);
  setZoom(Math.max(scene.zoom, READABLE_ZOOM));
  reveal(node);
}

function focusOn(node) {
  if (!node) return;
  cardOf(node).focus({ preventScroll: true });
  reveal(node);
}

const nodeAt = (event) => state.drawn.find((node) => node.cell.contains(event.target));
const canOpen = (node) => !node.shown.length && branchesOf(node).length > 0;

byId("cells").onclick = (event) => {
  const node = nodeAt(event);
  if (node.standsFor) {
    state.unabridged.add(node.parent);
    redrawAround(node.parent);
    focusOn(node.parent);
    return;
  }
  if (event.target.closest(".toggle")) {
    (canOpen(node) ? unfold : fold)(node);
  } else {
    select(node);
    reveal(node); // the details take some of the viewport
    if (canOpen(node) && !node.isLeaf) unfold(node);
  }
  cardOf(node).focus({ preventScroll: true });
};

// The next card above or below, in the node's own column.
function neighbour(node, step) {
  const column = state.drawn.filter((other) => other.depth === node.depth);
  return column[column.indexOf(node) + step];
}

const KEYS = {
  ArrowUp: (node) => focusOn(neighbour(node, -1)),
  ArrowDown: (node) => focusOn(neighbour(node, 1)),
  ArrowRight(node) {
    if (canOpen(node)) unfold(node);
    focusOn(node.shown[0]);
  },
  ArrowLeft(node) {
    if (!node.shown.length) return focusOn(node.parent);
    fold(node);
    focusOn(node);
  },
  Escape: () => select(null),
};
byId("cells").onkeydown = (event) => {
  if (!(event.key in KEYS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key](nodeAt(event));
};
byId("open-all").onclick = openAll;
byId("overview").onclick = showOverview;
