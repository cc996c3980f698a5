// Saves the figure of one container, dark on white whatever the page's theme.
export default function ({ data, parentElement }) {
  parentElement.querySelector(".disq-save")?.remove();
  const row = document.createElement("div");
  row.className = "disq-save";
  for (const format of ["svg", "png"]) {
    const button = document.createElement("button");
    button.textContent = `Download ${format.toUpperCase()}`;
    button.onclick = () => {
      const plot = document.querySelector(`.${data.container} .js-plotly-plot`);
      const layout = structuredClone(plot.layout);
      const ink = { color: "#1d2430" };
      Object.assign(layout, { template: {}, shapes: [], paper_bgcolor: "#fff", plot_bgcolor: "#fff" });
      layout.font = { family: "Arial, Helvetica, sans-serif", ...ink };
      const traces = plot.data.filter((trace) => trace.name !== "cells");
      window.Plotly.downloadImage(
        { data: traces.map(({ selectedpoints, ...trace }) => trace), layout },
        {
          format,
          filename: data.name.replace(/[^\p{L}\p{N}.-]+/gu, "-"),
          width: plot.offsetWidth,
          height: plot.offsetHeight,
          scale: format === "png" ? 3 : 1,
        },
      );
    };
    row.append(button);
  }
  parentElement.append(row);
}
