// A question on an article, whose answering sentences are to be picked.
function answerForm(form, { shown, draft, opinions }) {
  const picks = new Set(draft?.sentences ?? []);
  const value = () => ({ sentences: [...picks].sort((a, b) => a - b) });
  const submit = () => picks.size && form.respond(value());
  const send = button("Submit", "Enter", submit, "primary");
  const picked = element("span", "disq-muted");
  const { view, rows } = articleView(
    shown,
    (n) => (n === shown.anchor ? ["anchor", "Anchor"] : [n < shown.first ? "before" : "after"]),
    shown.anchor,
  );
  const open = [...rows].filter(([number]) => number >= shown.first);
  let cursor = shown.first;

  function refresh() {
    for (const [number, row] of open) {
      row.role = "checkbox";
      row.ariaChecked = String(picks.has(number));
      row.tabIndex = number === cursor ? 0 : -1;
      row.onclick = (event) => event.detail < 2 && toggle(number);
    }
    send.disabled = !picks.size;
    picked.textContent = picks.size
      ? `Picked: ${value().sentences.join(", ")}`
      : "Click a sentence, or use ↑ ↓ and Space";
  }

  function toggle(number) {
    if (!picks.delete(number)) picks.add(number);
    cursor = number;
    refresh();
    form.draft(value());
  }

  function move(step) {
    if (!rows.has(cursor + step) || cursor + step < shown.first) return view.scrollBy(0, 60 * step);
    cursor += step;
    refresh();
    rows.get(cursor).focus();
  }

  const none = () => form.respond({ sentences: [] });
  form.body.append(
    questionLine(shown.question),
    opinionRow(opinions),
    view,
    element("div", "actions", picked, button("No answer", "0", none), send),
  );
  refresh();
  return {
    arrowdown: () => move(1),
    arrowup: () => move(-1),
    " ": () => toggle(cursor),
    enter: submit,
    0: none,
  };
}

// The rater's own answer beside the gold, once their answers are locked.
function reviewForm(form, { shown, draft }) {
  const [gold, given] = [shown.gold.sentences, shown.given.sentences];
  const describe = (n) => {
    const tags = [n === shown.anchor && "Anchor", given.includes(n) && "Yours", gold.includes(n) && "Gold"];
    const look = gold.includes(n) ? "gold" : given.includes(n) ? "given" : n === shown.anchor ? "anchor" : "";
    return [look, tags.filter(Boolean).join(", ")];
  };
  const { view } = articleView(shown, describe, Math.min(...gold, ...given));
  const said = (sentences) => (sentences.length ? `sentence ${sentences.join(", ")}` : "no answer");
  const verdicts = [["Gold is fine", "gold"], ["Both are fine", "both"], ["Gold is noise", "noise"]];
  const { buttons, keys } = choiceButtons(form, verdicts, "review", draft?.review);
  const meaning =
    "“Gold is fine” says that the gold answers it, and yours does not. “Gold is noise” says that it takes a stretch to see the gold as an answer.";
  form.body.append(
    questionLine(shown.question),
    view,
    opinionRow([`Yours: ${said(given)}`, `Gold: ${said(gold)}`]),
    element("div", "choices even", ...buttons),
    element("span", "disq-muted", meaning),
  );
  return { ...keys, ...scrollKeys(view) };
}

FORMS.answer = { draw: answerForm, review: reviewForm };
