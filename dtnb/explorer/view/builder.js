// The kernel sends whole pages. This patches them in, and reports what the user does to a control with `data-do`.

const TREE_KEYS = {
  sideways: { ArrowLeft: "parent", ArrowRight: "child", ArrowUp: "previous", ArrowDown: "next" },
  down: { ArrowUp: "parent", ArrowDown: "child", ArrowLeft: "previous", ArrowRight: "next" },
};
const EASY_FIT = 0.85; // a size that still reads easily
const LEAST_FIT = 0.7; // a tree that would have to shrink further to fit scrolls
const FOOTNOTES = 50; // pixels at the foot of the picture that need not be in view

// Scroll `box`, and never the notebook, as little as brings `item` into view.
function reveal(box, item, margin) {
  if (!box || !item) return;
  const outer = box.getBoundingClientRect(), inner = item.getBoundingClientRect();
  const by = (before, after) => Math.min(before - margin, Math.max(0, after + margin));
  box.scrollBy(by(inner.left - outer.left, inner.right - outer.right), by(inner.top - outer.top, inner.bottom - outer.bottom));
}

// Leave in each list the rows that have every word of its search box, in any order.
function search(root) {
  const plain = (text) => text.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase();
  for (const list of root.querySelectorAll("[data-searched]")) {
    const wanted = plain(list.querySelector("[type=search]")?.value ?? "").split(/[\s,]+/);
    for (const row of list.querySelectorAll("[data-words]")) {
      const words = plain(row.dataset.words);
      row.hidden = !wanted.every((word) => words.includes(word));
    }
  }
}

// A table's cell cannot be held to a height, but a box in it can: a long rule then scrolls in its own row.
function parsed(page) {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: page });
  for (const cell of content.querySelectorAll("td.long")) {
    const box = document.createElement("div");
    box.append(...cell.childNodes);
    cell.append(box);
  }
  return content;
}

function messageOf(control) {
  const { do: action, key = "" } = control.dataset;
  const message = { do: action, key, value: control.type === "checkbox" ? control.checked : control.value };
  if (!action.startsWith("tick-")) return message;
  const rows = control.closest("[data-searched]").querySelectorAll("[data-words]:not([hidden])");
  return { ...message, found: [...rows].map((row) => row.dataset.name) };
}

function initialize({ model }) {
  model.on("msg:custom", ({ kept }) => kept && keep(model, kept));
}

function render({ model, el }) {
  const root = el.appendChild(document.createElement("div"));
  root.tabIndex = -1; // a click anywhere brings the keys here
  root.toggleAttribute("data-kept", Boolean(notebookOf(model)));
  const find = (selector) => root.querySelector(selector);
  let held = null; // the latest value of a `data-live` control, while the kernel works on an earlier one
  let awaited = null; // the ticket of the last message, which its answer carries
  let zoom = null; // null fits the tree to its room
  let shown = "";

  function send(message) {
    if (held) model.send(held);
    held = null;
    root.ariaBusy = "true";
    model.send({ ...message, ticket: (awaited = Math.random()) });
  }

  function receive({ page, fault, ticket }) {
    if (root.ariaBusy === "true" && ticket !== awaited) return; // a newer page is on its way
    root.ariaBusy = "false";
    if (fault) return void ((find(".refusal") ?? root).textContent = fault);
    const hadFocus = root.contains(document.activeElement);
    patchChildren(root, parsed(page));
    if (hadFocus && !root.contains(document.activeElement)) root.focus({ preventScroll: true });
    root.className = "dtnb-builder tex2jax_ignore mathjax_ignore";
    resize();
    search(root);
    if (shown !== (shown = find("[data-showing]")?.dataset.showing)) {
      const children = find("[data-children]")?.dataset.children.split(" ") ?? [];
      for (const id of children.reverse()) reveal(find(".canvas"), find(`.dtnb-node[data-node="${id}"]`), 24);
      reveal(find(".canvas"), find(".dtnb-selected"), 24);
      reveal(find(".competitors"), find(".competitor[aria-pressed=true]"), 0);
    }
    const waiting = held;
    held = null;
    if (waiting) send(waiting);
  }

  function resize(factor) {
    const canvas = find(".canvas"), tree = find(".canvas > svg");
    if (!tree) return;
    const { width, height } = tree.viewBox.baseVal;
    const across = Math.min(1, (canvas.offsetWidth - 18) / width);
    const down = Math.max((canvas.offsetHeight - 4) / height, Math.min(EASY_FIT, canvas.offsetHeight / (height - FOOTNOTES)));
    const whole = Math.min(across, down);
    const fit = whole >= LEAST_FIT ? whole : Math.max(LEAST_FIT, Math.min(across, EASY_FIT));
    if (factor === 0) zoom = zoom ? null : whole;
    else if (factor) zoom = Math.min(3, Math.max(0.1, (zoom ?? fit) * factor));
    root.style.setProperty("--tree-width", `${width * (zoom ?? fit)}px`);
    if (factor !== undefined) reveal(canvas, find(".dtnb-selected"), 40);
  }

  function copy(button) {
    getSelection().selectAllChildren(find("pre"));
    // A server that is reached without HTTPS has no clipboard API; there the code stays selected.
    navigator.clipboard?.writeText(find("pre").textContent).then(() => (button.textContent = button.dataset.copied));
  }

  function sendLive({ target, isComposing }) {
    if (!target.hasAttribute("data-live") || isComposing) return;
    if (root.ariaBusy === "true") held = messageOf(target);
    else send(messageOf(target));
  }

  root.addEventListener("click", ({ target }) => {
    const node = target.closest("[data-node]"), button = target.closest("button");
    for (const open of root.querySelectorAll(".focus[open]")) open.open = open.contains(target);
    if (node) send({ do: "select", value: node.dataset.node });
    else if (button?.dataset.zoom) resize(Number(button.dataset.zoom));
    else if (button?.dataset.enlarge) document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen();
    else if (button?.dataset.copied) copy(button);
    // While the kernel is behind, as it is just after a cut was typed, a button may only seem disabled.
    else if (button?.dataset.do && (button.ariaDisabled !== "true" || root.ariaBusy === "true")) send(messageOf(button));
  });

  root.addEventListener("mousemove", ({ target, buttons, movementX, movementY }) => {
    if (buttons === 1) target.closest(".dtnb-tree")?.parentElement.scrollBy(-movementX, -movementY);
  });

  root.addEventListener("change", ({ target }) => {
    if (target.dataset.do && !target.hasAttribute("data-live")) send(messageOf(target));
  });

  root.addEventListener("input", (event) => (event.target.type === "search" ? search(root) : sendLive(event)));
  root.addEventListener("compositionend", sendLive);

  root.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const way = (target === root || target.matches(".canvas")) && TREE_KEYS[find("[data-layout]")?.dataset.layout]?.[key];
    const press = (selector) => (event.preventDefault(), find(selector)?.click());
    const isChord = event.ctrlKey || event.metaKey;
    if (event.altKey || (isChord && !/^[zy]$/i.test(key)) || (event.shiftKey && key === "Enter")) return;
    event.stopPropagation(); // or JupyterLab would take these keys to add, cut and move between cells
    if (target.matches("[type=text], [type=search], select")) return;
    if (isChord) {
      press(event.shiftKey || key === "y" ? "[data-do=redo]" : "[data-do=undo]");
    } else if (way) {
      event.preventDefault();
      send({ do: "step", value: way });
    } else if (/^[a-z]$/i.test(key)) {
      press(`[data-shortcut=${key.toLowerCase()}]`);
    } else if (key.startsWith("Arrow") && target.matches("[role=tab], .competitor")) {
      event.preventDefault();
      const peers = [...target.parentElement.querySelectorAll("button:not([hidden])")];
      const next = peers[peers.indexOf(target) + (/Up|Left/.test(key) ? -1 : 1)];
      next?.focus();
      next?.click();
    }
  });

  // A restart of the kernel ends the builder, and the still picture with its code shows again.
  const end = () => root.remove();
  model.on("comm_live_update", end);

  const watcher = new ResizeObserver(() => resize());
  watcher.observe(root);
  model.on("msg:custom", receive);
  send({ do: "show" });
  return () => (watcher.disconnect(), model.off("msg:custom", receive));
}

export default { initialize, render };
