FORMS.fluency = {
  draw(form, { shown, draft, opinions }) {
    const choices = [["Fluent", "yes"], ["Not fluent", "no"]];
    const { buttons, keys } = choiceButtons(form, choices, "fluent", draft?.fluent);
    form.body.append(questionLine(shown.text, "Line"), opinionRow(opinions), element("div", "choices even", ...buttons));
    return keys;
  },
};
