// Two questions that one sentence answers, to be rated from 1 to 5.
function similarityForm(form, { shown, draft, opinions }) {
  const describe = (n) => (n === shown.target ? ["given", "Answer"] : ["before"]);
  const { view } = articleView(shown, describe, shown.target);
  view.classList.add("short");
  const steps = shown.scale.map((text, index) => [text, index + 1]);
  const { buttons, keys } = choiceButtons(form, steps, "rating", draft?.rating);
  form.body.append(
    view,
    ...shown.questions.map((text, index) => questionLine(text, `Question ${"AB"[index]}`)),
    opinionRow(opinions),
    element("div", "scale", ...buttons),
  );
  return { ...keys, ...scrollKeys(view) };
}

FORMS.similarity = { draw: similarityForm };
