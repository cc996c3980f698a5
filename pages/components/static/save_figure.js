// Saves the figure of one container as it stands, but dark on white whatever the page's theme.
// A figure may bring another to be saved in its place, as its layout's `meta.saved`.
const [INK, FAMILY, GRID] = ["#1d2430", "Arial, Helvetica, sans-serif", "#e3e6ea"];

function inked(layout) {
  const change = (key, value) => {
    if (/^(tick)?font$/.test(key)) return { ...value, family: FAMILY, color: INK };
    return /^(grid|zeroline)color$/.test(key) ? GRID : value;
  };
  return JSON.parse(JSON.stringify(layout, change));
}

export default function ({ data, parentElement }) {
  parentElement.querySelector(".disq-save")?.remove();
  const row = document.createElement("div");
  row.className = "disq-save";
  for (const format of ["svg", "png"]) {
    const button = document.createElement("button");
    button.textContent = `Download ${format.toUpperCase()}`;
    button.onclick = () => {
      const plot = document.querySelector(`.${data.container} .js-plotly-plot`);
      const saved = plot.layout.meta?.saved;
      const layout = inked((saved ?? plot).layout);
      Object.assign(layout, { paper_bgcolor: "#fff", plot_bgcolor: "#fff" });
      layout.font = { ...layout.font, family: FAMILY, color: INK };
      window.Plotly.downloadImage(
        { data: (saved ?? plot).data.map(({ selectedpoints, ...trace }) => trace), layout },
        {
          format,
          filename: data.name.replace(/[^\p{L}\p{N}.-]+/gu, "-"),
          width: saved?.layout.width ?? plot.offsetWidth,
          height: saved?.layout.height ?? plot.offsetHeight,
          scale: format === "png" ? 3 : 1,
        },
      );
    };
    row.append(button);
  }
  parentElement.append(row);
}
