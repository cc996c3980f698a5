// A switch of views that keeps the focus takes the arrow keys, which should step through the pairs.
// So it lets go after a click with the mouse. One made with the keyboard has no `detail`.
if (!window.disqFocus) {
  window.disqFocus = true;
  const letGo = (event) => {
    if (event.detail && event.target.closest("[class*=st-key-switch-]")) {
      setTimeout(() => document.activeElement.blur());
    }
  };
  addEventListener("click", letGo, true);
}
