// The tree, from left to right. A node's column in the grid is its depth, and it spans the rows of
// the tips below it, so the browser does the layout and no card can overlap another.
//
// A view says what to draw: its `root` and, for any node, its `children`, whether it `isPruned` or
// `isLeaf`, the `leaves` that it stands for, and `why` it was cut.

const FIRST_TIPS = 14;
const LEAST_ZOOM = 0.05, READABLE_ZOOM = 0.7, MOST_ZOOM = 2.5, ZOOM_STEP = 1.25;

const byId = (id) => document.getElementById(id);
const viewport = byId("viewport"), grid = byId("tree");
const state = { view: null, open: new Set(), showPruned: true, zoom: 1, zoomIsChosen: false };

function nodesOf(cards) {
  const parts = Object.entries(cards);
  const nodes = cards.id.map((_, place) => ({
    ...Object.fromEntries(parts.map(([name, values]) => [name, values[place]])),
    place,
    children: [],
  }));
  for (const node of nodes.slice(1)) nodes[node.parent].children.push(node);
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

function explore(view) {
  state.view = view;
  foldToFit();
}

// Opens the heaviest splits that there is room for, and one level of whatever was cut.
function foldToFit() {
  const { view } = state, tips = [view.root];
  state.open = new Set();
  while (tips.length < FIRST_TIPS) {
    const splits = tips.filter((node) => !view.isLeaf(node) && childrenOf(node).length);
    if (!splits.length) break;
    const heaviest = splits.reduce((one, other) => (other.weight > one.weight ? other : one));
    state.open.add(heaviest);
    tips.splice(tips.indexOf(heaviest), 1);
    for (const child of childrenOf(heaviest)) if (!view.isPruned(child)) tips.push(child);
  }
  for (const tip of tips) if (view.isLeaf(tip)) state.open.add(tip);
  draw();
  if (!state.zoomIsChosen) setZoom(Math.max(fittingZoom().width, READABLE_ZOOM));
  centre();
}

function openAll() {
  const waiting = [state.view.root];
  for (const node of waiting) {
    state.open.add(node);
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
    const children = state.open.has(slot.node) ? childrenOf(slot.node) : [];
    slots.push(Object.assign(slot, { row, rows: children.length ? 0 : 1, isOpen: children.length > 0 }));
    row += slot.rows;
    for (let at = children.length - 1; at >= 0; at--) {
      const rank = at === 0 ? "first" : at === children.length - 1 ? "last" : "middle";
      waiting.push({ node: children[at], depth: slot.depth + 1, parent: slot, rank });
    }
  }
  for (const slot of slots.slice(1).reverse()) slot.parent.rows += slot.rows;
  const cells = document.createDocumentFragment();
  for (const slot of slots) cells.append(cellFor(slot));
  grid.replaceChildren(cells);
}

function cellFor({ node, depth, row, rows, rank, isOpen }) {
  const { view } = state, isPruned = view.isPruned(node), isLeaf = view.isLeaf(node);
  const cell = byId("node").content.firstElementChild.cloneNode(true);
  const part = (name) => cell.querySelector(`.${name}`), card = part("card");
  cell.style.gridArea = `${row + 1} / ${depth + 1} / span ${rows}`;
  cell.dataset.id = node.id;
  cell.classList.add(rank, isPruned ? "pruned" : isLeaf ? "leaf" : "split");
  cell.classList.toggle("open", isOpen);
  cell.classList.toggle("cut", isLeaf && !isPruned && isOpen);
  card.style.cssText = `--colour: ${node.colour}; --tint: ${node.tint}`;
  for (const name of ["condition", "answer", "certainty", "support"]) part(name).textContent = node[name];
  part("id").textContent = `#${node.id}`;
  part("why").textContent = view.why(node).join("\n");
  if (node.reason) card.title = `A leaf: ${node.reason}`;
  for (const [colour, share] of node.bar) {
    const stretch = part("bar").appendChild(document.createElement("i"));
    stretch.style.cssText = `background: ${colour}; width: ${100 * share}%`;
  }
  const canOpen = childrenOf(node).length > 0;
  if (!isOpen && (canOpen || !isLeaf)) {
    const hidden = isLeaf ? "pruned" : `${view.leaves(node).toLocaleString("en")} leaves`;
    part("stem").textContent = canOpen ? `+ ${hidden}` : `${hidden}, not in this page`;
    cell.classList.add("folded");
  }
  if (canOpen) {
    card.setAttribute("aria-expanded", isOpen);
    cell.onclick = (event) => event.target !== cell && toggle(node, card);
  } else {
    card.tabIndex = -1;
  }
  return cell;
}

// The card stays under the pointer while the rest moves.
function toggle(node, card) {
  const before = card.getBoundingClientRect();
  if (!state.open.delete(node)) state.open.add(node);
  draw();
  const redrawn = grid.querySelector(`[data-id="${node.id}"] .card`), after = redrawn.getBoundingClientRect();
  viewport.scrollBy(after.left - before.left, after.top - before.top);
  redrawn.focus({ preventScroll: true });
}

function centre() {
  const root = grid.querySelector(".card").getBoundingClientRect(), frame = viewport.getBoundingClientRect();
  viewport.scrollTo(0, viewport.scrollTop + (root.top + root.bottom - frame.top - frame.bottom) / 2);
}

function fittingZoom() {
  const size = grid.getBoundingClientRect();
  const fitting = (room, length) => Math.min(1, (state.zoom * (room - 2)) / length);
  return { width: fitting(viewport.clientWidth, size.width), height: fitting(viewport.clientHeight + 2, size.height) };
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
  setZoom(Math.min(...Object.values(fittingZoom())));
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
