// Streamlit adds a history entry for each change of the address, and one click makes several.
// Only the first after a user's action is kept apart, so that Back undoes that action.
if (!window.disqHistory) {
  window.disqHistory = true;
  const push = history.pushState.bind(history);
  const view = () => new URLSearchParams(location.search).get("view");
  let acted = false;
  for (const name of ["pointerdown", "keydown", "input"]) {
    addEventListener(name, () => (acted = true), true);
  }
  addEventListener("popstate", () => (acted = false));
  history.pushState = (...entry) => {
    const before = view();
    acted ? push(...entry) : history.replaceState(...entry);
    // Another view begins at its top.
    if (view() !== before) document.querySelector(".stMain")?.scrollTo(0, 0);
    acted = false;
  };
}
