// An article up to a new sentence, for which a question is written and an anchor picked.

const YES_OR_NO = /^\W*(is|are|was|were|am|do|does|did|has|have|had|can|could|will|would|shall|should|may|might|must|won)(n?['’]t)?\b/i;
const FUNCTION_WORDS = new Set(
  `what which whom whose where when this that these those they them their there then than with from
   into about after before because while were been being have does will would could should such some
   other more most also only over under against between during happen happened`.split(/\s+/),
);

function contentWords(text) {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];
  return words.filter((word) => !FUNCTION_WORDS.has(word));
}

// Hints only: a rater may have good reason to ignore them.
function questionHints(question, article) {
  const stem = (word) => word.replace(/(ing|ed|es|e|s)$/, "");
  const earlier = new Set(contentWords(article.slice(0, -1).join(" ")).map(stem));
  const fresh = new Set(contentWords(article.at(-1)).map(stem));
  const copied = contentWords(question).filter((w) => fresh.has(stem(w)) && !earlier.has(stem(w)));
  return [
    YES_OR_NO.test(question) && "This looks like a yes/no question. Can you make it open-ended?",
    copied.length && `Only the new sentence has: ${[...new Set(copied)].join(", ")}.`,
  ].filter(Boolean);
}

function askForm(form, { shown, draft }) {
  const { target } = shown;
  let anchor = draft?.anchor ?? (target === 2 ? 1 : null);
  let skipping = typeof draft?.reason === "string";
  const texts = { question: draft?.question ?? "", reason: draft?.reason ?? "" };
  const earlier = { article: shown.article.slice(0, -1) };
  const { view, rows } = articleView(earlier, () => ["after"], target - 1);
  view.classList.add("short");
  view.role = "radiogroup";
  view.ariaLabel = "Anchor";
  const box = element("input", "note");
  box.maxLength = 2000;
  const hints = element("div", "hints");
  hints.role = "status";
  const state = element("span", "disq-muted");
  const skip = button("", "", toggleSkip);

  const value = () => (skipping ? { reason: texts.reason } : { question: texts.question, anchor });

  function refresh() {
    for (const [number, row] of rows) {
      row.role = "radio";
      row.ariaChecked = String(number === anchor && !skipping);
      row.onclick = () => pick(number);
    }
    box.ariaLabel = skipping ? "Reason" : "Question";
    box.placeholder = skipping ? "Why is there no natural question?" : "The question that it answers";
    skip.replaceChildren(skipping ? "Write a question" : "No natural question", element("kbd", "", "Alt+0"));
    const where = anchor ? `Anchor: sentence ${anchor} (↑ ↓)` : "Click the anchor, or use ↑ ↓";
    state.textContent = skipping ? "" : where;
    hints.textContent = skipping ? "" : questionHints(texts.question, shown.article).join(" ");
  }

  function changed() {
    form.warn("");
    refresh();
    form.draft(value());
  }

  function pick(number) {
    if (skipping || !rows.has(number)) return;
    anchor = number;
    rows.get(number).scrollIntoView({ block: "nearest" });
    box.focus({ preventScroll: true });
    changed();
  }

  function toggleSkip() {
    skipping = !skipping;
    box.value = skipping ? texts.reason : texts.question;
    box.focus();
    changed();
  }

  function submit() {
    if (!box.value.trim()) return form.warn(skipping ? "Say why, in a few words." : "Write a question first.");
    if (!skipping && !anchor) return form.warn("Pick the anchor first: click a sentence, or use ↑ ↓.");
    form.respond(value());
  }

  const keys = {
    arrowup: () => pick((anchor ?? target) - 1),
    arrowdown: () => pick(anchor ? anchor + 1 : 1),
    enter: submit,
    0: toggleSkip,
  };
  box.value = skipping ? texts.reason : texts.question;
  box.oninput = () => {
    texts[skipping ? "reason" : "question"] = box.value;
    changed();
  };
  box.onkeydown = (event) => {
    const withAlt = { Digit0: toggleSkip, KeyU: () => form.undo() }[event.code];
    const plain = event.key.length > 1 && keys[event.key.toLowerCase()];
    // AltGr arrives as Ctrl+Alt on Windows, and types characters.
    const action = event.altKey && !event.ctrlKey ? withAlt : plain;
    if (event.key === "Escape") box.blur();
    if (!action || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat || event.key.startsWith("Arrow")) action();
  };
  const fresh = element("div", "sentence new", element("small", "", String(target)));
  fresh.append(element("span", "", shown.article.at(-1)), element("b", "", "New"));
  form.body.append(
    view,
    fresh,
    box,
    hints,
    element("div", "actions", state, skip, button("Submit", "Enter", submit, "primary")),
  );
  refresh();
  box.focus({ preventScroll: true });
  return keys;
}

FORMS.ask = { draw: askForm, typing: true };
