// An article, an anchor and a question; the sentences after the anchor can be picked.
function answerForm(form, { shown, draft, opinions }) {
  const picks = new Set(draft?.sentences ?? []);
  const value = () => ({ sentences: [...picks].sort((a, b) => a - b) });
  const submit = () => picks.size && form.respond(value());
  const send = button("Submit", "Enter", submit, "primary");
  const picked = element("span", "disq-muted");
  let cursor = shown.anchor + 1;

  const rows = shown.article.map((text, index) => {
    const number = index + 1;
    const place = number < shown.anchor ? "before" : number === shown.anchor ? "anchor" : "after";
    const row = element("div", `sentence ${place}`, element("small", "", String(number)), element("span", "", text));
    if (place === "anchor") row.append(element("b", "", "Anchor"));
    if (place === "after") {
      row.role = "checkbox";
      row.onclick = (event) => event.detail < 2 && toggle(number);
    }
    return row;
  });

  function refresh() {
    rows.slice(shown.anchor).forEach((row, index) => {
      const number = shown.anchor + index + 1;
      row.ariaChecked = String(picks.has(number));
      row.tabIndex = number === cursor ? 0 : -1;
    });
    send.disabled = !picks.size;
    picked.textContent = picks.size
      ? `Picked: ${value().sentences.join(", ")}`
      : "Click a sentence, or use ↑ ↓ and Space";
  }

  function toggle(number) {
    if (!picks.delete(number)) picks.add(number);
    cursor = number;
    refresh();
    form.draft(value(), 0);
  }

  function move(step) {
    cursor = Math.min(rows.length, Math.max(shown.anchor + 1, cursor + step));
    refresh();
    rows[cursor - 1].focus();
  }

  const article = element("div", "article", ...rows);
  const none = () => form.respond({ sentences: [] });
  form.body.append(
    element("p", "question", element("small", "", "Question"), element("span", "", shown.question)),
    article,
    element("div", "opinions", ...(opinions ?? []).map((text) => element("div", "disq-card", text))),
    element("div", "actions", picked, button("No answer", "0", none), send),
  );
  refresh();
  requestAnimationFrame(() => (article.scrollTop = rows[shown.anchor - 1].offsetTop - 48));
  return {
    arrowdown: () => move(1),
    arrowup: () => move(-1),
    " ": () => toggle(cursor),
    enter: submit,
    0: none,
  };
}
