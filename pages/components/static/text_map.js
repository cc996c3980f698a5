// Shows a map's SVG, whose text the server has escaped, and sends the arc that is chosen.
export default function ({ data, parentElement, setTriggerValue }) {
  parentElement.querySelector(".disq-map")?.remove();
  const view = document.createElement("div");
  view.className = "disq-map";
  view.innerHTML = innerWidth > 640 ? data.svg : data.narrow;
  view.firstChild.style.minWidth = `${0.75 * view.firstChild.width.baseVal.value}px`;
  for (const arc of view.querySelectorAll("[data-arc]")) {
    const open = () => setTriggerValue("arc", arc.dataset.arc);
    arc.onclick = open;
    if (arc.tagName !== "rect") continue;
    const [, anchor, sentence] = arc.dataset.arc.split(" ");
    arc.role = "button";
    arc.tabIndex = 0;
    arc.ariaLabel = `Open the matrix of sentences ${anchor} and ${sentence}`;
    arc.onkeydown = (event) => event.key === "Enter" && open();
  }
  parentElement.append(view);
}
