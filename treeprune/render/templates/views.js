// A view is one tree to show, given as its nodes by id, from the root down.
//
// A node has the fields of its card, its `parent`, `children` and `depth`, whether it `isLeaf` or
// `isPruned` in this tree, and the `decisions` that pruning took about it.

function cardsOf(lists) {
  const fields = Object.entries(lists);
  const cards = lists.id.map((_, place) => ({
    ...Object.fromEntries(fields.map(([name, values]) => [name, values[place]])),
    place,
    children: [],
  }));
  for (const card of cards.slice(1)) cards[card.parent].children.push(card);
  return cards;
}

// `changes(card, parent)` gives whatever differs from the card's own tree.
function viewOf(top, changes) {
  const view = new Map(), waiting = [[top, null]];
  for (const [card, parent] of waiting) {
    const depth = parent ? parent.depth + 1 : 0;
    const node = { ...card, parent, depth, isLeaf: card.reason !== "", isPruned: false, decisions: [] };
    Object.assign(node, changes(card, parent));
    for (const child of node.children) waiting.push([child, node]);
    node.children = [];
    parent?.children.push(node);
    view.set(node.id, node);
  }
  return view;
}

const wholeView = (cards) => viewOf(cards[0], () => ({}));
const rootOf = (view) => view.values().next().value;

// Lists the nodes from the root to this one.
function pathTo(node) {
  const path = [];
  for (let step = node; step; step = step.parent) path.push(step);
  return path.reverse();
}
