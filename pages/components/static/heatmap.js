// Shows a matrix's HTML, whose text the server has escaped, and sends the cell that is chosen.
export default function (component) {
  const { data, parentElement, setTriggerValue } = component;
  const focused = parentElement.querySelector("[data-cell]:focus-visible")?.dataset.cell;
  const view = Object.assign(document.createElement("div"), { className: "disq-heatmap", innerHTML: data.html });
  const cells = [...view.querySelectorAll("button[data-cell]")];

  function outline(name) {
    const mirror = name.split("-").reverse().join("-");
    for (const cell of cells) {
      cell.ariaPressed = cell.dataset.cell === name;
      cell.classList.toggle("mirror", cell.dataset.cell === mirror);
    }
  }

  for (const cell of cells) {
    cell.onclick = () => {
      outline(cell.dataset.cell);
      setTriggerValue("cell", cell.dataset.cell);
    };
  }
  outline(data.selected ?? "");
  parentElement.querySelector(".disq-heatmap")?.remove();
  parentElement.prepend(view);
  cells.find((cell) => cell.dataset.cell === focused)?.focus();
  saveButtons(component);
}
