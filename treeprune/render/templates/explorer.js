// The tree, from left to right. A node's column in the grid is its depth, and it spans the rows of
// the tips below it, so the browser does the layout and no card can overlap another.
//
// A view says what to draw: its `root` and, for any node, its `children`, whether it `isPruned` or
// `isLeaf`, the `leaves` that it stands for, and `why` it was cut.

const FIRST_TIPS = 12, FIRST_PRUNED = 3;
const LEAST_ZOOM = 0.05, READABLE_ZOOM = 0.7, MOST_ZOOM = 2.5, ZOOM_STEP = 1.25;

const byId = (id) => document.getElementById(id);
const viewport = byId("viewport"), grid = byId("tree");
const state = {
  view: null,
  open: new Set(),
  // The nodes that show every pruned branch, however many.
  unabridged: new Set(),
  showPruned: true,
  zoom: 1,
  zoomIsChosen: false,
};

function nodesOf(cards) {
  const parts = Object.entries(cards);
  const nodes = cards.id.map((_, place) => ({
    ...Object.fromEntries(parts.map(([name, values]) => [name, values[place]])),
    place,
    depth: 0,
    children: [],
  }));
  for (const node of nodes.slice(1)) {
    nodes[node.parent].children.push(node);
    node.depth = nodes[node.parent].depth + 1;
  }
  return nodes;
}

function wholeView(nodes) {
  return {
    root: nodes[0],
    children: (node) => node.children,
    isPruned: () => false,
    isLeaf: (node) => node.reason !== "",
    leaves: (node) => node.leaves,
    why: () => [],
  };
}

function childrenOf(node) {
  return state.view.children(node).filter((child) => state.showPruned || !state.view.isPruned(child));
}

// A cut split may have had hundreds of branches. One node then stands in for most of them.
function abridged(node) {
  const children = childrenOf(node), pruned = children.filter(state.view.isPruned);
  if (pruned.length <= FIRST_PRUNED + 1 || state.unabridged.has(node)) return children;
  const rest = new Set(pruned.slice(FIRST_PRUNED));
  return [...children.filter((child) => !rest.has(child)), { standsFor: rest.size }];
}

function explore(view) {
  state.view = view;
  foldToFit();
}

// Opens the heaviest splits that there is room for, and one level of whatever was cut.
function foldToFit() {
  const { view } = state, tips = [view.root];
  state.open.clear();
  state.unabridged.clear();
  while (tips.length < FIRST_TIPS) {
    const splits = tips.filter((node) => !view.isLeaf(node) && childrenOf(node).length);
    if (!splits.length) break;
    // Depth counts against a split, since the page is short of width too.
    const claim = (node) => node.weight / 2 ** node.depth;
    const heaviest = splits.reduce((one, other) => (claim(other) > claim(one) ? other : one));
    state.open.add(heaviest);
    tips.splice(tips.indexOf(heaviest), 1);
    for (const child of childrenOf(heaviest)) if (!view.isPruned(child)) tips.push(child);
  }
  for (const tip of tips) if (view.isLeaf(tip)) state.open.add(tip);
  draw();
  if (!state.zoomIsChosen) setZoom(Math.max(fittingZoom(), READABLE_ZOOM));
  centre();
}

function openAll() {
  const waiting = [state.view.root];
  for (const node of waiting) {
    state.open.add(node);
    state.unabridged.add(node);
    for (const child of childrenOf(node)) waiting.push(child);
  }
  draw();
  centre();
}

function draw() {
  const slots = [], waiting = [{ node: state.view.root, depth: 0, parent: null, rank: "top" }];
  let row = 0;
  while (waiting.length) {
    const slot = waiting.pop();
    const children = state.open.has(slot.node) ? abridged(slot.node) : [];
    slots.push(Object.assign(slot, { row, rows: children.length ? 0 : 1, isOpen: children.length > 0 }));
    row += slot.rows;
    for (let at = children.length - 1; at >= 0; at--) {
      const rank = at === 0 ? "first" : at === children.length - 1 ? "last" : "middle";
      waiting.push({ node: children[at], depth: slot.depth + 1, parent: slot, rank });
    }
  }
  for (const slot of slots.slice(1).reverse()) slot.parent.rows += slot.rows;
  const cells = document.createDocumentFragment();
  for (const slot of slots) {
    const cell = slot.node.standsFor ? standInFor(slot) : cellFor(slot);
    cell.classList.add(slot.rank);
    cell.style.gridArea = `${slot.row + 1} / ${slot.depth + 1} / span ${slot.rows}`;
    cells.append(cell);
  }
  grid.replaceChildren(cells);
}

function standInFor({ node, parent }) {
  const cell = byId("stand-in").content.firstElementChild.cloneNode(true), button = cell.firstElementChild;
  button.textContent = `+ ${node.standsFor.toLocaleString("en")} more pruned branches`;
  button.onclick = () => redrawAround(parent.node, () => state.unabridged.add(parent.node));
  return cell;
}

function cellFor({ node, isOpen }) {
  const { view } = state, isPruned = view.isPruned(node), isLeaf = view.isLeaf(node);
  const cell = byId("node").content.firstElementChild.cloneNode(true);
  const part = (name) => cell.querySelector(`.${name}`), card = part("card");
  cell.dataset.id = node.id;
  cell.classList.add(isPruned ? "pruned" : isLeaf ? "leaf" : "split");
  cell.classList.toggle("open", isOpen);
  cell.classList.toggle("cut", isLeaf && !isPruned && isOpen);
  card.style.cssText = `--colour: ${node.colour}; --tint: ${node.tint}`;
  for (const name of ["condition", "answer", "certainty", "support"]) part(name).textContent = node[name];
  part("id").textContent = `#${node.id}`;
  if (isOpen || !isPruned) part("why").textContent = view.why(node).join("\n");
  if (node.reason) card.title = `A leaf: ${node.reason}`;
  for (const [colour, share] of node.bar) {
    const stretch = part("bar").appendChild(document.createElement("i"));
    stretch.style.cssText = `background: ${colour}; width: ${100 * share}%`;
  }
  const canOpen = childrenOf(node).length > 0;
  if (!isOpen && (canOpen || !isLeaf)) {
    const count = view.leaves(node);
    const hidden = isLeaf ? "pruned" : count ? `${count.toLocaleString("en")} leaves` : "more";
    part("stem").textContent = canOpen ? `+ ${hidden}` : `${hidden}, not in this page`;
    cell.classList.add("folded");
  }
  if (canOpen) {
    card.setAttribute("aria-expanded", isOpen);
    const toggle = () => state.open.delete(node) || state.open.add(node);
    card.onclick = part("stem").onclick = () => redrawAround(node, toggle);
  } else {
    card.tabIndex = -1;
  }
  return cell;
}

// The node's card stays where it is, as far as scrolling can keep it there.
function redrawAround(node, change) {
  const card = () => grid.querySelector(`[data-id="${node.id}"] .card`);
  const before = card().getBoundingClientRect();
  change();
  draw();
  const after = card().getBoundingClientRect();
  viewport.scrollBy(after.left - before.left, after.top - before.top);
  card().focus({ preventScroll: true });
}

function centre() {
  const root = grid.querySelector(".card").getBoundingClientRect(), frame = viewport.getBoundingClientRect();
  viewport.scrollTo(0, viewport.scrollTop + (root.top + root.bottom - frame.top - frame.bottom) / 2);
}

function fittingZoom() {
  const size = grid.getBoundingClientRect();
  const ratio = Math.min(viewport.clientWidth / size.width, viewport.clientHeight / size.height);
  return Math.min(1, 0.98 * ratio * state.zoom); // text does not shrink quite in proportion
}

// The point (x, y) of the viewport stays where it is.
function setZoom(wanted, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) {
  const zoom = Math.min(Math.max(wanted, LEAST_ZOOM), MOST_ZOOM), ratio = zoom / state.zoom;
  const left = (viewport.scrollLeft + x) * ratio - x, top = (viewport.scrollTop + y) * ratio - y;
  grid.style.zoom = state.zoom = zoom;
  viewport.scrollTo(left, top);
}

function chooseZoom(...wanted) {
  state.zoomIsChosen = true;
  setZoom(...wanted);
}

byId("open-all").onclick = openAll;
byId("fold").onclick = foldToFit;
byId("zoom-in").onclick = () => chooseZoom(state.zoom * ZOOM_STEP);
byId("zoom-out").onclick = () => chooseZoom(state.zoom / ZOOM_STEP);
byId("fit").onclick = () => {
  state.zoomIsChosen = false;
  setZoom(1);
  setZoom(fittingZoom());
};
viewport.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const frame = viewport.getBoundingClientRect();
  chooseZoom(state.zoom * Math.exp(-event.deltaY / 400), event.clientX - frame.left, event.clientY - frame.top);
}, { passive: false });
viewport.onpointermove = (event) => {
  if (event.pointerType === "mouse" && event.buttons === 1) viewport.scrollBy(-event.movementX, -event.movementY);
};
