// Draws nodes as cards, from left to right. Each depth has a column, and each subtree a band of
// its own, so no card can overlap another.

const MARGIN = 16, ROW_GAP = 8, COLUMN_GAP = 46, TRUNK_GAP = 12, TAG_ROOM = 100;

// Draws these nodes, which come depth first. Each one's `shown` holds its children among them.
function drawNodes(nodes) {
  for (const node of nodes) node.cell ??= node.standsFor ? standInFor(node) : cellFor(node);
  nodes.forEach(drawToggle);
  showCells(nodes.map((node) => node.cell));
  // Every size is read before any style is set, so that the browser lays the cards out once.
  for (const node of nodes) node.size ??= { width: node.cell.offsetWidth, height: node.cell.offsetHeight };
  const width = placeAcross(nodes), height = placeDown(nodes);
  for (const { cell, x, y, size } of nodes) Object.assign(cell.style, { left: `${x}px`, top: `${y - size.height / 2}px` });
  drawWires("kept", nodes.filter((node) => !node.isPruned));
  drawWires("pruned", nodes.filter((node) => node.isPruned));
  resizeScene(width, height);
}

// Leaves alone the cells that stay, which the browser then need not lay out again.
function showCells(cells) {
  const holder = byId("cells"), wanted = new Set(cells);
  for (const cell of [...holder.children]) if (!wanted.has(cell)) cell.remove();
  let next = holder.firstElementChild;
  for (const cell of cells) {
    if (cell === next) next = cell.nextElementSibling;
    else holder.insertBefore(cell, next);
  }
}

// Sets each node's left edge, and returns the width of them all.
function placeAcross(nodes) {
  const widths = [], starts = [MARGIN];
  for (const { depth, size } of nodes) widths[depth] = Math.max(widths[depth] ?? 0, size.width);
  for (const width of widths) starts.push(starts.at(-1) + width + COLUMN_GAP);
  let right = 0;
  for (const node of nodes) {
    node.x = starts[node.depth];
    right = Math.max(right, node.x + node.size.width + (isFolded(node) ? TAG_ROOM : 0));
  }
  return right + MARGIN;
}

// Sets each node's middle, and returns the height of them all.
function placeDown(nodes) {
  const upwards = [...nodes].reverse();
  const bandsBelow = (node) => node.shown.reduce((sum, child) => sum + child.band, 0);
  for (const node of upwards) node.band = Math.max(node.size.height + ROW_GAP, bandsBelow(node));
  nodes[0].top = MARGIN;
  for (const node of nodes) {
    let top = node.top + (node.band - bandsBelow(node)) / 2;
    for (const child of node.shown) {
      child.top = top;
      top += child.band;
    }
  }
  for (const node of upwards) {
    const reach = (node.size.height + ROW_GAP) / 2;
    const between = node.shown.length ? (node.shown[0].y + node.shown.at(-1).y) / 2 : node.top;
    node.y = Math.min(Math.max(between, node.top + reach), node.top + node.band - reach);
  }
  return nodes[0].band + 2 * MARGIN;
}

// Draws the wires of one kind that lead into these nodes.
function drawWires(kind, nodes) {
  const wires = nodes.filter((node) => node.parent).map(({ parent, x, y }) =>
    `M${parent.x + parent.size.width} ${parent.y}H${x - TRUNK_GAP}V${y}H${x}`);
  byId("wires").querySelector(`.${kind}`).setAttribute("d", wires.join(""));
}

function standInFor(node) {
  const cell = fromTemplate("stand-in");
  cell.firstElementChild.textContent = `+ ${node.standsFor.toLocaleString("en")} more pruned branches`;
  return cell;
}

function cellFor(node) {
  const cell = fromTemplate("node"), part = (name) => cell.querySelector(`.${name}`);
  cell.dataset.id = node.id;
  cell.classList.add(node.isPruned ? "pruned" : node.isLeaf ? "leaf" : "split");
  cell.style.setProperty("--colour", node.colour);
  for (const name of ["condition", "answer", "certainty", "support"]) part(name).append(...breakable(node[name]));
  part("id").textContent = `#${node.id}`;
  const changes = node.isPruned ? [] : node.decisions.filter(({ action }) => /^(Cut|Raised)/.test(action));
  part("why").textContent = changes.map(({ action, step }) => `${action} by ${step.method}`).join("\n");
  if (node.curve) part("curve").firstElementChild.setAttribute("d", node.curve);
  else part("curve").remove();
  for (const [colour, share] of node.bar) {
    const stretch = part("bar").appendChild(make("i"));
    stretch.className = "paint";
    stretch.style.cssText = `background: ${colour}; width: ${100 * share}%`;
  }
  return cell;
}

// Words a node's toggle: what it would open, or that it would fold.
function drawToggle(node) {
  const toggle = node.cell.querySelector(".toggle"), isOpen = node.shown.length > 0;
  if (!toggle) return;
  const count = node.leaves ? `${node.leaves.toLocaleString("en")} leaves` : "more";
  const hidden = node.isLeaf ? "pruned" : count, canOpen = branchesOf(node).length > 0;
  let words = "";
  if (isOpen) words = "−";
  else if (canOpen) words = `+ ${hidden}`;
  else if (!node.isLeaf) words = `${hidden}, not in this page`;
  if (toggle.textContent === words) return;
  toggle.textContent = words;
  toggle.disabled = !canOpen;
  node.cell.classList.toggle("folded", isFolded(node));
  node.cell.firstElementChild.ariaExpanded = canOpen ? isOpen : null;
}
