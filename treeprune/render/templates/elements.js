// Finding and making elements. Text is only ever set as text, since it may be a user's.

const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

function make(tag, ...content) {
  const element = document.createElement(tag);
  element.append(...content);
  return element;
}

// Lets a name that may not fit a line break after its underscores, rather than in mid-word.
function breakable(text) {
  const withBreaks = (word) => word.split(/(?<=_)/).flatMap((piece) => [piece, make("wbr")]);
  return text.split(/(\S{18,})/).flatMap((piece, at) => (at % 2 ? withBreaks(piece) : [piece]));
}

for (const name of document.querySelectorAll(".name")) name.replaceChildren(...breakable(name.textContent));
