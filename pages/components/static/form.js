// What every judging form shares: sending, waiting for the commit, undo, drafts and keys.
// Each kind of study has a script that follows this one, and sets FORMS[its name]. There,
// `draw(form, { shown, draft, opinions })` fills `form.body` and returns the item's key bindings,
// `review` does so for a review, and `typing` says that letters go into a text box.
// All text is set as text, never as HTML.

const FORMS = {};
const NO_REPLY_MS = 5000;
const NO_REPLY = "The server has not answered. Try again in a moment.";
const DRAFT_MS = 400;
const ASK_AGAIN_MS = 15000;
// The same input twice within this time is a bounce, not a judgement of the next item.
const BOUNCE_MS = 250;
const HEADER_PX = 64;
const UNSENT = "disq-unsent-draft";
const forms = new WeakMap();

function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function button(text, key, action, className = "") {
  const hint = key && element("kbd", "", key);
  if (hint) hint.ariaHidden = "true";
  const node = element("button", className, text, hint);
  node.onclick = (event) => event.detail < 2 && action();
  return node;
}

class Form {
  constructor(parent) {
    this.head = element("div", "head");
    this.alert = element("div", "disq-notice error");
    this.alert.role = "alert";
    this.body = element("div", "body");
    this.root = element("div", "disq-form", this.head, this.alert, this.body);
    this.root.style.scrollMarginTop = `${HEADER_PX}px`;
    parent.append(this.root);
    this.clear();
    this.warn("");
    this.onKey = (event) => this.key(event);
    this.onRelease = () => (this.keyIsDown = false);
    document.addEventListener("keydown", this.onKey, true);
    document.addEventListener("keyup", this.onRelease);
  }

  // A rater's form gets its screens from the task route; the owner's, from the page.
  follow({ study, person }) {
    if (this.task?.study === study) return;
    this.task = { study, person };
    this.deliver = (event) => this.post(event);
    this.post({ id: "first" });
    clearInterval(this.askTimer);
    this.askTimer = setInterval(() => {
      if (this.data.asksAgain && !this.pending) this.post({ id: "again" });
    }, ASK_AGAIN_MS);
  }

  async post(event) {
    const isDraft = event.action === "draft";
    if (!isDraft) this.awaited = event.id;
    const request = { method: "POST", headers: { "Content-Type": "application/json" } };
    let status, reply;
    try {
      const response = await fetch("task", { ...request, body: JSON.stringify({ ...event, ...this.task }) });
      [status, reply] = [response.status, await response.json()];
    } catch {
      reply = { error: NO_REPLY };
    }
    // A late reply to an earlier request would bring an old item back.
    if (isDraft ? status === 200 : event.id !== this.awaited) return;
    if (status === 200) return this.update({ ...reply, ack: event.id });
    if (!isDraft) this.settle();
    if (status === 403) this.clear();
    this.warn(event.action && status !== 403 ? `Not saved${status ? "" : " yet"}. ${reply.error}` : reply.error);
  }

  clear() {
    this.head.replaceChildren();
    this.body.replaceChildren();
    [this.data, this.keys, this.view] = [{}, {}, null];
  }

  update(data) {
    this.data = data;
    const view = JSON.stringify([data.ticket, data.panel]);
    if (data.ack === this.pending || view !== this.view) this.settle();
    if (data.ack || view !== this.view) this.warn(data.error);
    this.drawHead();
    const draft = this.latestDraft();
    // An unchanged item is left alone, with whatever the rater is typing.
    if (view === this.view) return;
    this.view = view;
    clearTimeout(this.draftTimer);
    this.body.replaceChildren();
    this.root.dataset.ticket = data.ticket ?? "";
    const draw = FORMS[data.kind][data.review ? "review" : "draw"];
    this.keys = data.ticket ? draw(this, { ...data, draft }) : this.drawPanel(data.panel);
    // On a phone the buttons are below the fold, and the next item would begin above it.
    if (this.root.getBoundingClientRect().top < HEADER_PX) this.root.scrollIntoView();
  }

  drawHead() {
    const { status, fraction, undo, notices } = this.data;
    const bar = element("progress");
    bar.value = fraction;
    bar.ariaLabel = "Progress";
    const back = button("Undo", FORMS[this.data.kind]?.typing ? "Alt+U" : "U", () => this.undo(), "quiet");
    back.disabled = !undo;
    const row = element("div", "status", element("span", "", status), this.data.ticket && bar, back);
    const said = notices.filter(Boolean).map((text) => element("div", "disq-notice", text));
    this.head.replaceChildren(...(status || undo ? [row] : []), ...said);
  }

  drawPanel({ title, text, step, code, link }) {
    const panel = element("div", "panel", element("h2", "", title), element("p", "disq-text", text));
    // Not Enter, which the rater has just been pressing: neither step can be taken back.
    const go = () => this.send({ action: step[0] });
    if (step) panel.append(button(step[1], "Y", go, "primary"));
    if (code) panel.append(element("p", "", "Your completion code: ", element("code", "", code)));
    if (link) panel.append(Object.assign(element("a", "", link[0]), { href: link[1] }));
    this.body.append(panel);
    return step ? { y: go } : {};
  }

  warn(text) {
    this.alert.textContent = text ?? "";
    this.alert.hidden = !text;
  }

  settle() {
    clearTimeout(this.replyTimer);
    this.pending = null;
    this.root.ariaBusy = "false";
  }

  send(event) {
    const input = JSON.stringify([event.action, event.value]);
    const bounce = input === this.lastInput && performance.now() - this.sentAt < BOUNCE_MS;
    if (this.pending || bounce) return;
    clearTimeout(this.draftTimer);
    this.lastInput = input;
    this.sentAt = performance.now();
    this.pending = String(Math.random());
    this.root.ariaBusy = "true";
    this.replyTimer = setTimeout(() => {
      this.settle();
      this.warn(`Not saved yet. ${NO_REPLY}`);
    }, NO_REPLY_MS);
    this.deliver({ id: this.pending, ...event });
  }

  // A key that bounces would answer the next question unseen.
  bounces(key) {
    if (key === this.lastKey && performance.now() - this.pressedAt < BOUNCE_MS) return true;
    [this.lastKey, this.pressedAt] = [key, performance.now()];
    return false;
  }

  // A second question on the same item is guarded as the next item is.
  asksMore() {
    [this.lastInput, this.sentAt] = [null, performance.now()];
  }

  respond(value) {
    this.send({ action: "respond", ticket: this.data.ticket, value });
  }

  undo() {
    if (this.data.undo) this.send({ action: "undo", ticket: this.data.undo });
  }

  draft(value, wait = DRAFT_MS) {
    const event = { id: "draft", action: "draft", ticket: this.data.ticket, value };
    sessionStorage.setItem(UNSENT, JSON.stringify({ item: this.itemName(), value }));
    clearTimeout(this.draftTimer);
    this.draftTimer = setTimeout(() => this.pending || this.deliver(event), wait);
  }

  itemName() {
    return JSON.stringify([this.data.ticket, this.data.shown]);
  }

  // What was typed in the moment before a reload has not reached the server.
  latestDraft() {
    const unsent = JSON.parse(sessionStorage.getItem(UNSENT));
    const stored = JSON.stringify(unsent?.value) === JSON.stringify(this.data.draft);
    if (unsent?.item === this.itemName() && !stored) return unsent.value;
    sessionStorage.removeItem(UNSENT);
    return this.data.draft;
  }

  key(event) {
    // A closed list keeps the focus after a choice, but nobody means to type into it then.
    const list = event.target.closest?.("[role=combobox][aria-expanded=false]");
    const typing = !list && event.target.closest?.("input, textarea, select");
    const covered = document.querySelector("[role=listbox], [role=dialog], [role=menu]");
    if (typing || covered || event.ctrlKey || event.metaKey) return;
    if (event.altKey && !(FORMS[this.data.kind]?.typing && ["KeyU", "Digit0"].includes(event.code))) return;
    // The digit row by its place, as some layouts need Shift to type a digit.
    const key = event.code.match(/^Digit(\d)$/)?.[1] ?? (event.altKey ? "u" : event.key.toLowerCase());
    const presses = (key === "enter" || key === " ") && event.target.closest?.("button, a, summary");
    const action = key === "u" ? () => this.undo() : this.keys[key];
    if (presses ? event.repeat : action) event.preventDefault();
    if (!action || presses) return;
    if (list) {
      event.stopPropagation();
      list.blur();
    }
    // A finger that lands on two keys would judge the next item unseen.
    const rolled = this.keyIsDown && performance.now() - this.sentAt < BOUNCE_MS;
    this.keyIsDown = true;
    if (key.startsWith("arrow") || !(event.repeat || rolled)) action();
  }

  remove() {
    document.removeEventListener("keydown", this.onKey, true);
    document.removeEventListener("keyup", this.onRelease);
    clearTimeout(this.replyTimer);
    clearInterval(this.askTimer);
    this.root.remove();
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!forms.has(parentElement)) forms.set(parentElement, new Form(parentElement));
  const form = forms.get(parentElement);
  if (data.study) form.follow(data);
  else {
    form.deliver = (event) => setTriggerValue("event", event);
    form.update(data);
  }
  return () => {
    forms.get(parentElement)?.remove();
    forms.delete(parentElement);
  };
}
