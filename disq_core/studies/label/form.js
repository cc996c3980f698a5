// A sentence pair, a question and a marked answer, to be given one label.
function labelForm(form, { shown, draft, opinions }) {
  const sentences = [1, 2].map((side) => {
    // Offsets count code points, which JavaScript's own indices do not.
    const letters = Array.from(shown[`sentence${side}`]);
    const part = (start, end) => letters.slice(start, end).join("");
    const parts =
      side === shown.side && shown.start !== null
        ? [part(0, shown.start), element("mark", "", part(shown.start, shown.end)), part(shown.end)]
        : [part(0)];
    return element("p", "", element("span", "disq-side", String(side)), element("span", "", ...parts));
  });
  const note = element("input", "note");
  Object.assign(note, { placeholder: "Note, optional (N)", maxLength: 2000, value: draft?.note ?? "" });
  note.ariaLabel = "Note";
  note.oninput = () => form.draft({ note: note.value });
  note.onkeydown = (event) => {
    if (["Enter", "Escape"].includes(event.key)) note.blur();
  };

  const keys = {};
  const choices = element("div", "choices");
  const asked = element("p", "asked");

  // `options` is a list of [text, key, action, whether it was chosen before].
  function offer(question, options) {
    for (const key of Object.keys(keys)) delete keys[key];
    keys.n = () => note.focus();
    asked.textContent = question;
    asked.hidden = !question;
    choices.replaceChildren(
      ...options.map(([text, key, action, earlier]) => {
        keys[key] = () => form.bounces(key) || action();
        const shortcut = key === "escape" ? "Esc" : key.toUpperCase();
        return button(text, shortcut, action, earlier ? "earlier" : "");
      }),
    );
  }

  function choose(label) {
    const more = shown.follow_up;
    if (label !== more?.label) return form.respond({ label, note: note.value });
    form.asksMore();
    const send = (follow_up) => form.respond({ label, follow_up, note: note.value });
    offer(`${label}. ${more.question}`, [
      ...more.options.map((text, n) => [text, String(n + 1), () => send(text), draft?.follow_up === text]),
      ["Back", "escape", offerLabels],
    ]);
  }

  function offerLabels() {
    const labels = [...shown.labels, { name: "Broken", text: "Broken question", key: shown.broken_key }];
    offer("", labels.map(({ name, text, key }) => [text ?? name, key, () => choose(name), draft?.label === name]));
  }

  offerLabels();
  const meanings = shown.labels
    .filter(({ definition }) => definition)
    .map(({ name, definition }) => element("div", "", element("b", "", name), `: ${definition}`));
  const line = (name, ...parts) => element("p", name.toLowerCase(), element("small", "", name), ...parts);
  form.body.append(
    element(
      "div",
      "item",
      element("div", "disq-pair", ...sentences),
      line("Question", element("span", "", shown.question)),
      line("Answer", element("span", "", element("mark", "", shown.answer))),
    ),
    opinionRow(opinions),
    asked,
    choices,
    note,
    element("div", "meanings disq-muted", ...meanings),
  );
  return keys;
}

FORMS.label = { draw: labelForm };
