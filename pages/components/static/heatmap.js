// Shows a matrix's HTML, whose text the server has escaped, and sends what is done on it.
//
// Keys may come faster than the server answers. So the chosen cell is kept here, and each message
// has all the numbered actions that the server has not yet confirmed.
const state = (window.disqHeatmap ??= { number: Date.now(), waiting: [] });
const TURNS = { ArrowLeft: "previous", ArrowRight: "next" };

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// Shows a neighbouring pair until the server's own drawing takes its place.
function preview(view, { heading, heatmap }) {
  const restorers = [[document.querySelector(".disq-above"), heading], [view, heatmap]].map(([node, html]) => {
    const before = [...node.childNodes];
    node.innerHTML = html;
    return () => node.replaceChildren(...before);
  });
  view.ariaBusy = true;
  // The page may end where it began, or have lost its server, and then nothing is drawn anew.
  const timer = setTimeout(() => state.endPreview(), 3000);
  state.endPreview = () => {
    clearTimeout(timer);
    for (const restore of restorers) restore();
    view.ariaBusy = false;
    state.endPreview = null;
  };
}

function previewOnTurning(view, previews) {
  const turn = (event) => {
    // Streamlit prevents the default of a key that it has taken for a button's shortcut.
    const isShortcut = event.defaultPrevented && event.target.matches("body, button:not([role])");
    const pressed = Object.keys(previews).find((way) => event.target.closest(`.st-key-${way}-pair button`));
    const way = event.type === "click" ? pressed : isShortcut && TURNS[event.key];
    if (previews[way] && view.isConnected && !state.endPreview) preview(view, previews[way]);
  };
  for (const name of ["keydown", "click"]) {
    removeEventListener(name, state.onTurn);
    addEventListener(name, turn);
  }
  state.onTurn = turn;
}

export default function (component) {
  const { data, parentElement, setTriggerValue } = component;
  state.endPreview?.();
  const view = element("div", { className: "disq-heatmap", innerHTML: data.html });
  const cells = [...view.querySelectorAll("button[data-cell]")];
  const prompt = element("p", { ariaLive: "polite" });
  if (cells.length) state.waiting = state.waiting.filter((action) => action.number > data.confirmed && action.run === data.run);
  if (state.leaving?.pair !== data.pair) state.leaving = null;
  let chosen = state.waiting.findLast((action) => action.pair === data.pair)?.cell ?? data.selected;

  function outline() {
    const ends = chosen?.split("-") ?? [];
    for (const cell of cells) {
      cell.ariaPressed = cell.dataset.cell === chosen;
      cell.classList.toggle("mirror", cell.dataset.cell === ends.toReversed().join("-"));
    }
    const [first, second] = ends.toSorted();
    prompt.textContent = ends.includes("none")
      ? "Choose a cell between two events."
      : `How does ${second} relate to ${first}? Other links in the cell will count as wrong. Hold Shift to add a second relation, and press ↓ for the next cell.`;
  }

  function send(action, cell = chosen, relation = null) {
    chosen = cell;
    outline();
    state.waiting.push({ number: ++state.number, run: data.run, pair: data.pair, action, cell, relation });
    setTriggerValue("actions", [...state.waiting]);
  }

  function step(by) {
    const names = cells.map((cell) => cell.dataset.cell).filter((name) => /^A.*-B/.test(name));
    const at = names.indexOf(chosen.split("-").toSorted().join("-"));
    send("choose", names.at((at + by) % names.length));
  }

  function keypad() {
    const relations = data.keys.map(([relation, key, meaning]) => {
      const press = (event) => send(event.shiftKey ? "add" : "set", chosen, relation);
      return [relation, key, key, press, meaning];
    });
    const buttons = [
      ...relations,
      ["Previous cell", "↑", "ARROWUP", () => step(-1)],
      ["Next cell", "↓", "ARROWDOWN", () => step(1)],
      ["Clear", "Delete", "DELETE", () => send("set"), "Takes your mark off this cell"],
      ["Undo", "U", "U", () => send("undo"), "Takes back your last mark on this pair"],
    ];
    state.onKey = (event) => {
      const isTyping = event.target.closest?.("input:not([type=checkbox], [type=radio]), textarea, [role=slider], [role=dialog]");
      if (!view.isConnected || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      // Until the next pair is drawn, a key would set gold on the one that is being left.
      const turn = TURNS[event.key];
      if (turn && document.querySelector(`.st-key-${turn}-pair button:enabled`)) {
        state.leaving = { pair: data.pair, until: Date.now() + 3000 };
      }
      if (state.leaving?.pair === data.pair && Date.now() < state.leaving.until) return;
      // With Shift, and on some keyboards without it, the top row's keys write no digit.
      const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toUpperCase();
      const press = buttons.find((button) => button[2] === key)?.[3];
      if (!press) return;
      event.preventDefault();
      press(event);
    };
    addEventListener("keydown", state.onKey);
    const drawn = buttons.map(([label, key, , onclick, title = ""]) =>
      element("button", { onclick, title }, label, " ", element("kbd", {}, key)),
    );
    return element("div", { className: "keypad" }, prompt, ...drawn);
  }

  // Another widget can cut short the run of the page that was to carry the actions out.
  if (cells.length) clearTimeout(state.again);
  if (cells.length && state.waiting.length) {
    state.again = setTimeout(() => view.isConnected && setTriggerValue("actions", [...state.waiting]), 1500);
  }
  for (const cell of cells) cell.onclick = () => send("choose", cell.dataset.cell);
  removeEventListener("keydown", state.onKey);
  if (data.keys) view.prepend(keypad());
  outline();
  const focused = parentElement.querySelector("[data-cell]:focus-visible")?.dataset.cell;
  parentElement.querySelector(".disq-heatmap")?.remove();
  parentElement.prepend(view);
  cells.find((cell) => cell.dataset.cell === focused)?.focus();
  previewOnTurning(view, data.previews);
  saveButtons(component);
}
