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

  const keys = { n: () => note.focus() };
  const buttons = ["Correct", "Incorrect", "Non-contextual", "Broken"].map((label, index) => {
    keys[index + 1] = () => form.respond({ label, note: note.value });
    const text = label === "Broken" ? "Broken question" : label;
    return button(text, String(index + 1), keys[index + 1], draft?.label === label ? "earlier" : "");
  });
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
    element("div", "choices", ...buttons),
    note,
  );
  return keys;
}

FORMS.label = { draw: labelForm };
