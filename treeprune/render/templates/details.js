// The panel of the selected node: its rule, its figures, and why it was cut or kept.

const captionOf = (node) => [node.answer, node.certainty].filter(Boolean).join(tree.matches(".classes") ? " · " : " ");

function showDetails() {
  const node = state.selected;
  byId("details").hidden = !node;
  if (!node) return;
  byId("node-name").textContent = `${node.isPruned ? "Pruned node" : node.isLeaf ? "Leaf" : "Node"} #${node.id}`;
  byId("node-answer").textContent = captionOf(node);
  byId("rule").replaceChildren(...ruleOf(node).map((clause) => make("li", ...breakable(clause))));
  byId("branch").hidden = !node.wholeCondition;
  byId("branch").lastElementChild.textContent = node.wholeCondition;
  showFigures(node);
  const reasons = reasonsFor(node), [heading, body] = byId("why").children;
  byId("why").hidden = !reasons.length;
  heading.textContent = node.isPruned ? "Why it is gone" : node.isLeaf ? "Why it is a leaf" : "Why it is split";
  body.replaceChildren(...reasons);
}

// Lists a clause for each column on the way. A later one has taken in those before it.
function ruleOf(node) {
  const clauses = new Map(pathTo(node).flatMap((step) => step.clauses));
  return clauses.size ? [...clauses.values()] : ["No condition: it holds every row."];
}

function showFigures(node) {
  const { parts, names } = data.headings, table = byId("node-figures");
  const row = (tag, texts) => make("tr", ...texts.map((text) => make(tag, text)));
  table.tHead.replaceChildren(row("th", ["", ...names]));
  table.tBodies[0].replaceChildren(...parts.map((part, at) => row("td", [part, ...node.figures[at]])));
}

function reasonsFor(node) {
  if (node.isPruned) {
    const survivor = pathTo(node).findLast((above) => !above.isPruned);
    return [make("p", `It went when node #${survivor.id} was pruned.`), ...survivor.decisions.map(sentenceOf)];
  }
  const wasCut = node.decisions.some(({ action }) => action === "Cut");
  const stop = node.reason && !wasCut ? [make("p", data.leafSentences[node.reason])] : [];
  return [...stop, ...node.decisions.map(sentenceOf)];
}

function sentenceOf({ action, step, figures }) {
  const test = step.wording.replace(/\{(\d+)\}/g, (_, at) => figures[at]);
  return make("p", make("b", `${action} by ${step.title}.`), ` ${test}`);
}

document.addEventListener("nodeselect", showDetails);
byId("close").onclick = () => {
  const node = state.selected;
  select(null);
  focusOn(node);
};
// An open form lies above the details, and may fill the panel.
byId("cells").addEventListener("click", (event) => {
  if (!event.target.closest(".card") || !state.selected) return;
  const panel = byId("details").parentElement;
  panel.scrollBy(0, byId("details").getBoundingClientRect().top - panel.getBoundingClientRect().top);
});
