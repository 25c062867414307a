// Fold, zoom and tips for the tree. It works on a copy, so that paper gets the whole static one.
(() => {
  const ZOOM_STEP = 1.25, MARGIN = 7;
  const figure = document.currentScript.parentElement;
  const still = figure.querySelector("svg"), svg = still.cloneNode(true);
  const { width, height } = still.viewBox.baseVal;
  const frame = Object.assign(document.createElement("div"), { className: "window" });
  const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
  tip.setAttribute("role", "tooltip");
  frame.append(svg);
  still.before(frame, tip);
  figure.classList.add("live");
  svg.setAttribute("role", "tree");
  svg.style.setProperty("--least-width", `${width}px`);

  // Parents come before their children.
  const nodes = new Map();
  for (const shape of svg.querySelectorAll(".node")) {
    const parent = nodes.get(shape.dataset.parent), id = shape.dataset.node;
    const details = figure.querySelector(`.tips [data-node="${id}"]`);
    const node = { shape, parent, details, children: [], box: shape.getBBox(), folded: false };
    node.level = (parent?.level ?? 0) + 1;
    nodes.set(id, node);
    parent?.children.push(node);
    shape.setAttribute("role", "treeitem");
    shape.setAttribute("aria-level", node.level);
    shape.setAttribute("aria-label", details.dataset.label);
    shape.tabIndex = 0;
    shape.addEventListener("click", () => fold(node, !node.folded));
    for (const type of ["mouseenter", "focus"]) shape.addEventListener(type, () => explain(node));
    for (const type of ["mouseleave", "blur"]) shape.addEventListener(type, () => explain(null));
    shape.addEventListener("keydown", (event) => press(node, event));
  }
  const [root] = nodes.values();
  const inOrder = (node) => [node, ...(node.folded ? [] : node.children.flatMap(inOrder))];
  for (const node of inOrder(root)) svg.append(node.shape); // the order in which Tab visits them
  for (const fork of svg.querySelectorAll(".fork")) {
    const node = Object.assign(nodes.get(fork.dataset.node), { fork });
    const { x, y, width, height } = node.box;
    node.badge = document.createElementNS(svg.namespaceURI, "text");
    node.badge.textContent = `+ ${node.shape.dataset.folded}`;
    const look = { x: x + width / 2, y: y + height + 7, "font-size": 7.5, "text-anchor": "middle",
      "font-weight": "bold", fill: "#0072b2" };
    for (const [name, value] of Object.entries(look)) node.badge.setAttribute(name, value);
    node.shape.append(node.badge);
  }
  const loose = [...svg.querySelectorAll(":scope > :not(g), .fork > *")]
    .map((shape) => ({ shape, box: shape.getBBox() }));

  // For each height, how much of what lies above it belongs to folded nodes alone.
  function closedUp(shown) {
    const isEmpty = new Uint8Array(Math.ceil(height) + 2);
    const mark = ({ y, height }, flag, margin) =>
      isEmpty.fill(flag, Math.max(0, y - margin), y + height + margin);
    for (const node of nodes.values()) if (!shown.has(node)) mark(node.box, 1, 3 * MARGIN);
    for (const node of shown) mark(node.box, 0, node.children.length ? 2 * MARGIN : MARGIN);
    for (const { shape, box } of loose) if (shape.parentNode === svg) mark(box, 0, MARGIN);
    let total = 0;
    const sums = Array.from(isEmpty, (flag) => (total += flag));
    return (y) => sums[Math.min(Math.max(0, Math.floor(y)), sums.length - 1)];
  }

  function draw() {
    const shown = new Set(inOrder(root)), rise = closedUp(shown);
    const show = (shape, isShown) => (shape.style.display = isShown ? "" : "none");
    const lift = (shape, y) => shape.setAttribute("transform", `translate(0 ${-rise(y)})`);
    for (const node of nodes.values()) {
      show(node.shape, shown.has(node));
      lift(node.shape, node.box.y);
      if (!node.fork) continue;
      show(node.fork, shown.has(node) && !node.folded);
      show(node.badge, node.folded);
      node.shape.setAttribute("aria-expanded", !node.folded);
    }
    for (const { shape, box } of loose) {
      if (shape.tagName !== "line") lift(shape, box.y);
      else [box.y, box.y + box.height].forEach((y, k) => shape.setAttribute(`y${k + 1}`, y - rise(y)));
    }
    svg.setAttribute("viewBox", `0 0 ${width} ${height - rise(height)}`);
  }

  function fold(node, folded) {
    if (!node.fork) return;
    node.folded = folded;
    draw();
    node.shape.scrollIntoView({ block: "nearest", inline: "nearest" });
    explain(node);
  }

  let explained = null;
  function explain(node) {
    explained = node;
    tip.hidden = !node;
    if (!node) return;
    tip.replaceChildren(...node.details.cloneNode(true).children);
    const at = node.shape.getBoundingClientRect(), { offsetWidth, offsetHeight } = tip;
    const fitsRight = at.right + 8 + offsetWidth < innerWidth;
    tip.style.left = `${Math.max(4, fitsRight ? at.right + 8 : at.left - 8 - offsetWidth)}px`;
    tip.style.top = `${Math.max(4, Math.min(at.top, innerHeight - offsetHeight - 4))}px`;
  }
  addEventListener("scroll", () => explain(explained), true);

  function zoom(factor) {
    const before = svg.getBoundingClientRect().width;
    const after = Math.min(Math.max(before * factor, width / 8), width * 12), ratio = after / before;
    const left = (frame.scrollLeft + frame.clientWidth / 2) * ratio;
    const top = frame.scrollTop * ratio;
    frame.classList.add("zoomed");
    svg.style.width = `${after}px`;
    frame.scrollTo(left - frame.clientWidth / 2, top);
    svg.querySelector(":focus")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    explain(explained);
  }

  const actions = {
    in: () => zoom(ZOOM_STEP),
    out: () => zoom(1 / ZOOM_STEP),
    reset: () => {
      frame.classList.remove("zoomed");
      svg.style.width = "";
      for (const node of nodes.values()) node.folded = false;
      draw();
    },
  };
  for (const button of figure.querySelectorAll(".tools button")) {
    button.addEventListener("click", actions[button.name]);
  }
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400));
  }, { passive: false });

  function press(node, event) {
    const order = inOrder(root), visit = (other) => other?.shape.focus();
    const toggle = () => fold(node, !node.folded);
    const action = {
      Enter: toggle,
      " ": toggle,
      ArrowDown: () => visit(order[order.indexOf(node) + 1]),
      ArrowUp: () => visit(order[order.indexOf(node) - 1]),
      ArrowRight: () => (node.folded ? toggle() : visit(node.children[0])),
      ArrowLeft: () => (node.fork && !node.folded ? toggle() : visit(node.parent)),
      Home: () => visit(root),
      End: () => visit(order.at(-1)),
      Escape: () => explain(null),
      "+": actions.in,
      "=": actions.in,
      "-": actions.out,
      0: actions.reset,
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  draw();
})();
