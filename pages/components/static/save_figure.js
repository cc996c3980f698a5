// Saves a figure dark on white, whatever the page's theme: the one in `data.figure`, or else the
// chart in `data.container` as it stands.
const [INK, FAMILY, GRID] = ["#1d2430", "Arial, Helvetica, sans-serif", "#e3e6ea"];

function inked(layout) {
  const change = (key, value) => {
    if (/^(tick)?font$/.test(key)) return { ...value, family: FAMILY, color: INK };
    return /^(grid|zeroline)color$/.test(key) ? GRID : value;
  };
  return JSON.parse(JSON.stringify(layout, change));
}

// Plotly takes most of a second to load, so a page with no chart fetches it only to save one.
async function plotly() {
  if (!window.Plotly) {
    const script = Object.assign(document.createElement("script"), { src: "plotly.min.js" });
    await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
  }
  return window.Plotly;
}

function saveButtons({ data, parentElement }) {
  parentElement.querySelector(".disq-save")?.remove();
  const row = document.createElement("div");
  row.className = "disq-save";
  for (const format of ["svg", "png"]) {
    const button = document.createElement("button");
    button.textContent = `Download ${format.toUpperCase()}`;
    button.onclick = async () => {
      const plot = data.figure ?? document.querySelector(`.${data.container} .js-plotly-plot`);
      const layout = inked(plot.layout);
      Object.assign(layout, { paper_bgcolor: "#fff", plot_bgcolor: "#fff" });
      layout.font = { ...layout.font, family: FAMILY, color: INK };
      (await plotly()).downloadImage(
        { data: plot.data.map(({ selectedpoints, ...trace }) => trace), layout },
        {
          format,
          filename: data.name.replace(/[^\p{L}\p{N}.-]+/gu, "-"),
          width: plot.offsetWidth ?? layout.width,
          height: plot.offsetHeight ?? layout.height,
          scale: format === "png" ? 3 : 1,
        },
      );
    };
    row.append(button);
  }
  parentElement.append(row);
}
