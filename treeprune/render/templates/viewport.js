// The window onto the tree: its zoom, and moving about. A transform zooms, so nothing is laid out again.

const READABLE_ZOOM = 0.9, LEAST_ZOOM = 0.2, MOST_ZOOM = 2.5, ZOOM_STEP = 1.25;
// A mouse that moves further while it is pressed is dragging, not clicking.
const CLICK_REACH = 4;
// What both A4 and Letter leave for the tree, in pixels.
const PAPER = { width: 690, height: 760 };

const viewport = byId("viewport"), canvas = byId("canvas"), tree = byId("tree");
const scene = { width: 1, height: 1, zoom: 1 };

function resizeScene(width, height) {
  Object.assign(scene, { width, height });
  Object.assign(tree.style, { width: `${width}px`, height: `${height}px` });
  const onPaper = fittingZoom(PAPER);
  tree.style.setProperty("--paper-zoom", onPaper);
  canvas.style.setProperty("--paper-width", `${width * onPaper}px`);
  canvas.style.setProperty("--paper-height", `${height * onPaper}px`);
  applyZoom();
}

function applyZoom() {
  const { width, height, zoom } = scene;
  tree.style.scale = zoom;
  Object.assign(canvas.style, { width: `${width * zoom}px`, height: `${height * zoom}px` });
  // From afar, the wires are all that shows the tree's shape.
  byId("wires").style.strokeWidth = Math.max(1.5, 0.7 / zoom);
}

function fittingZoom(room = viewport.getBoundingClientRect()) {
  return Math.min(1, (room.width - 1) / scene.width, (room.height - 1) / scene.height);
}

// Zooms about a point of the window: by default, the middle of the viewport.
function setZoom(wanted, point = middleOf(viewport)) {
  const zoom = Math.min(Math.max(wanted, Math.min(LEAST_ZOOM, fittingZoom())), MOST_ZOOM);
  const ratio = zoom / scene.zoom, before = canvas.getBoundingClientRect();
  scene.zoom = zoom;
  applyZoom();
  const after = canvas.getBoundingClientRect();
  viewport.scrollBy(
    after.left + (point.x - before.left) * ratio - point.x,
    after.top + (point.y - before.top) * ratio - point.y,
  );
}

function middleOf(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

// Puts an element back where it was before a change, as far as scrolling can.
function keepInPlace(element, change) {
  const before = middleOf(element);
  change();
  const after = middleOf(element);
  viewport.scrollBy(after.x - before.x, after.y - before.y);
}

function startAt(element) {
  viewport.scrollTo(0, viewport.scrollTop + middleOf(element).y - middleOf(viewport).y);
}

byId("zoom-in").onclick = () => setZoom(scene.zoom * ZOOM_STEP);
byId("zoom-out").onclick = () => setZoom(scene.zoom / ZOOM_STEP);
byId("fit").onclick = () => setZoom(fittingZoom());
// From so far that no card can be read, a click comes close.
canvas.addEventListener("click", (event) => scene.zoom < LEAST_ZOOM && setZoom(READABLE_ZOOM, event), { capture: true });
viewport.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  setZoom(scene.zoom * Math.exp(-event.deltaY / 400), event);
}, { passive: false });

let grip = null;
viewport.onpointerdown = (event) => {
  const onScrollbar = event.target === viewport
    && (event.offsetX > viewport.clientWidth || event.offsetY > viewport.clientHeight);
  const canDrag = event.pointerType === "mouse" && event.button === 0 && !onScrollbar;
  grip = canDrag ? { x: event.x, y: event.y, left: viewport.scrollLeft, top: viewport.scrollTop } : null;
};
viewport.onpointermove = (event) => {
  if (!grip || event.buttons !== 1) return;
  const across = event.x - grip.x, down = event.y - grip.y;
  // Once the viewport has the pointer, letting go clicks no card.
  if (Math.hypot(across, down) > CLICK_REACH) viewport.setPointerCapture(event.pointerId);
  if (viewport.hasPointerCapture(event.pointerId)) viewport.scrollTo(grip.left - across, grip.top - down);
};
viewport.onpointerup = () => (grip = null);
