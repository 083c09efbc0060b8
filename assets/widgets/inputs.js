// After each key, a debounced dcc.Input puts the caret back in a timer. On a busy page that comes
// after the next key, and "120" is typed as "102". The browser keeps the caret in place by itself.

document.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLInputElement && target.matches(".dash-input-element")) target.setSelectionRange = () => {};
});
