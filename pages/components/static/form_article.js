// An article in which sentences can be picked, by pointer or by keys.

function questionLine(text, name = "Question") {
  return element("p", "question", element("small", "", name), element("span", "", text));
}

function opinionRow(opinions) {
  return element("div", "opinions", ...(opinions ?? []).map((text) => element("div", "", text)));
}

// `describe(number)` gives a row's classes and its tag. The view opens at sentence `openAt`.
function articleView({ article, start = 1 }, describe, openAt) {
  const rows = new Map();
  article.forEach((text, index) => {
    const number = start + index;
    const [classes, tag] = describe(number);
    const parts = [element("small", "", String(number)), element("span", "", text)];
    rows.set(number, element("div", `sentence ${classes}`, ...parts, tag && element("b", "", tag)));
  });
  const view = element("div", "article", ...rows.values());
  view.tabIndex = 0;
  requestAnimationFrame(() => (view.scrollTop = (rows.get(openAt)?.offsetTop ?? 0) - 48));
  return { view, rows };
}

// Numbered buttons with their digits as keys. `options` is a list of [text, value].
function choiceButtons(form, options, field, chosen) {
  const keys = {};
  const buttons = options.map(([text, value], index) => {
    keys[index + 1] = () => form.respond({ [field]: value });
    return button(text, String(index + 1), keys[index + 1], value === chosen ? "earlier" : "");
  });
  return { buttons, keys };
}

function scrollKeys(view) {
  return { arrowdown: () => view.scrollBy(0, 60), arrowup: () => view.scrollBy(0, -60) };
}
