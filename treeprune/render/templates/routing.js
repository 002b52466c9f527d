// Sends a row down a view as `treeprune predict` does. A row gives each column's number or
// category code, and NaN for a gap.

// In place of a branch: the row enters them all.
const SHARED = -1;

function branchTaken(split, row) {
  const [column, threshold, codes, gapBranch, unseenBranch] = split, value = row.get(column);
  if (Number.isNaN(value)) return gapBranch;
  if (threshold !== null) return value > threshold ? 1 : 0;
  const branch = codes.findIndex((listed) => listed.includes(value));
  return branch < 0 ? unseenBranch : branch;
}

const asks = (node) => !node.isLeaf && node.split !== null;

// Gives the row's share in each node that it enters, and the `stop`: its leaf, or the first split
// that shares it out.
function route(root, row) {
  const shares = new Map([[root, 1]]);
  let stop = null;
  for (const [node, share] of shares) {
    const branch = asks(node) ? branchTaken(node.split, row) : null;
    if (branch === null || branch === SHARED) stop ??= node;
    if (branch === SHARED) {
      const entered = node.children.filter((child) => !child.isPruned && child.weight > 0);
      for (const child of entered) shares.set(child, share * (child.weight / node.weight));
    } else if (branch !== null) {
      shares.set(node.children[branch], share);
    }
  }
  return { shares, stop };
}

// Mixes the outputs of leaves, by a row's shares in them.
function blend(leaves, shares) {
  const outputs = new Array(data.decisionRule.classes.length || 1).fill(0);
  for (const leaf of leaves) {
    for (const [at, output] of leaf.outputs) outputs[at] += shares.get(leaf) * output;
  }
  return outputs;
}

// Chooses the likeliest class or, given costs, the cheapest. The first wins a tie.
function decide(outputs) {
  const { utilities, tie } = data.decisionRule;
  const expected = (choice) => outputs.reduce((sum, chance, actual) => sum + chance * utilities[actual][choice], 0);
  const worths = utilities ? outputs.map((_, choice) => expected(choice)) : outputs;
  const best = Math.max(...worths);
  return worths.findIndex((worth) => worth >= best - tie);
}
