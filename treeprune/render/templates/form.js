// The form in which readers try their own values, and see the path and the prediction.

const form = byId("form");
const fields = new Map([...form.querySelectorAll("label")].map((label) => [Number(label.dataset.column), label]));
const inputOf = (field) => field.lastElementChild;
const namesOf = (some) => some.map((field) => field.querySelector(".name").textContent).join(", ");

// Reads an input as the tree holds its column. Dates, times and durations are in seconds.
function valueIn(input) {
  if (input.value === "") return NaN;
  if (input.type.startsWith("date")) return input.valueAsNumber / 1000;
  if (!input.pattern) return Number(input.value);
  const [hours, minutes, seconds = 0] = input.value.replace("-", "").split(":").map(Number);
  return (input.value.startsWith("-") ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
}

const fieldsAskedBy = (nodes) => new Set([...nodes].filter(asks).map((node) => fields.get(node.split[0])));

function showFields() {
  const used = fieldsAskedBy([...state.view.values()].filter((node) => !node.isPruned));
  for (const field of fields.values()) field.hidden = !used.has(field);
}

function tryValues() {
  if (form.hidden) return;
  const unread = [...fields.values()].filter((field) => !field.hidden && isUnreadable(inputOf(field)));
  if (unread.length) {
    select(null);
    return showResult("No prediction", `Finish or clear ${namesOf(unread)}.`);
  }
  const row = new Map([...fields].map(([column, field]) => [column, valueIn(inputOf(field))]));
  const { shares, stop } = route(rootOf(state.view), row), asked = fieldsAskedBy(shares.keys());
  for (const field of fields.values()) field.classList.toggle("asked", asked.has(field));
  const blanks = [...asked].filter((field) => inputOf(field).value === "");
  const [prediction, where] = outcomeOf(shares);
  showResult(prediction, blanks.length ? `${where} Blank, so taken as missing: ${namesOf(blanks)}.` : where);
  goTo(stop, shares.keys());
}

const isUnreadable = ({ validity }) => validity.badInput || validity.patternMismatch;

// Words the prediction, and where it comes from.
function outcomeOf(shares) {
  const ends = [...shares.keys()].filter((node) => !asks(node)), beyond = ends.find((node) => !node.isLeaf);
  if (beyond) return ["No prediction", `The path leaves this page at node #${beyond.id}.`];
  if (ends.length === 1) return [captionOf(ends[0]), `From leaf #${ends[0].id}.`];
  return [blendText(blend(ends, shares)), `A blend of ${ends.length.toLocaleString("en")} leaves.`];
}

function blendText(outputs) {
  const { classes, event } = data.decisionRule;
  if (!classes.length) return outputs[0].toLocaleString("en", { maximumSignificantDigits: 6 });
  const choice = decide(outputs);
  const chance = outputs[event ?? choice].toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });
  return `${classes[choice]} · ${event === null ? chance : `risk ${chance}`}`;
}

function showResult(prediction, explanation) {
  byId("prediction").textContent = prediction;
  byId("route").textContent = explanation;
}

byId("try").onclick = () => {
  form.hidden = !form.hidden;
  byId("try").ariaPressed = !form.hidden;
  if (form.hidden) return select(null);
  byId("workspace").scrollIntoView({ block: "nearest" });
  tryValues();
};
form.oninput = tryValues;
form.onsubmit = (event) => event.preventDefault();
form.onreset = (event) => {
  event.preventDefault(); // the browser would clear the inputs only after this
  for (const field of fields.values()) inputOf(field).value = "";
  tryValues();
};
document.addEventListener("viewchange", () => {
  showFields();
  tryValues();
});
