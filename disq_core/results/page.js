// Shows one pair at a time, and beside each matrix the answers in its chosen cell.
const pairs = [...document.querySelectorAll(".pair")];
const [previous, chosen, next, search] = document.querySelector(".controls").children;

function show() {
  pairs.forEach((pair, place) => (pair.hidden = String(place) !== chosen.value));
  previous.disabled = chosen.selectedIndex < 1;
  next.disabled = chosen.selectedIndex >= chosen.length - 1;
}

function list() {
  const words = search.value.toLowerCase().split(/\s+/);
  const options = pairs.flatMap((pair, place) => {
    const texts = [...pair.querySelectorAll(":scope > p > span")].map((span) => span.textContent);
    const text = `${pair.dataset.id}: ${texts.join(" ")}`;
    const found = words.every((word) => text.toLowerCase().includes(word));
    return found ? [new Option(text.slice(0, 120), place)] : [];
  });
  chosen.replaceChildren(...(options.length ? options : [new Option("No pair is found", "")]));
  show();
}

function choose(cell) {
  const run = cell.closest(".run");
  for (const other of run.querySelectorAll("button")) other.ariaPressed = other === cell;
  run.querySelector("aside").replaceChildren(cell.nextElementSibling.content.cloneNode(true));
}

function move(event) {
  const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  if (!(event.key in steps)) return;
  event.preventDefault();
  const [down, across] = steps[event.key];
  const here = event.target.closest("td");
  const rows = [...here.closest(".run").querySelectorAll("tr:has(button)")];
  const row = rows[rows.indexOf(here.parentElement) + down];
  const cell = row?.cells[here.cellIndex + across]?.querySelector("button");
  cell?.focus();
  cell?.click();
}

for (const run of document.querySelectorAll(".run")) {
  const cells = [...run.querySelectorAll("button")];
  for (const cell of cells) Object.assign(cell, { onclick: () => choose(cell), onkeydown: move });
  if (cells.length) choose(cells.find((cell) => cell.textContent) ?? cells[0]);
}
previous.onclick = () => show(chosen.selectedIndex--);
next.onclick = () => show(chosen.selectedIndex++);
chosen.onchange = show;
search.oninput = list;
list();
