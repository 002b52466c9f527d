// Links a tree's segments, in their table and on the gains chart, to its leaves.

const segmentMarks = [...document.querySelectorAll(":is(#risks, #survival) [data-node]")];
const showsOwnTree = () => byId("own").ariaPressed === "true";

for (const mark of segmentMarks) {
  mark.onclick = () => {
    if (!showsOwnTree()) showOwnTree();
    const leaf = state.view.get(Number(mark.dataset.node));
    if (!leaf) return; // it lies beyond what the page holds
    byId("workspace").scrollIntoView({ block: "nearest" });
    goTo(leaf);
    focusOn(leaf);
  };
}
document.addEventListener("nodeselect", () => {
  const id = showsOwnTree() ? state.selected?.id : null;
  for (const mark of segmentMarks) mark.classList.toggle("marked", Number(mark.dataset.node) === id);
});
