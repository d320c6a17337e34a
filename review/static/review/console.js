// Keys and small conveniences. A control names its own key, in aria-keyshortcuts.

const all = (selector) => [...document.querySelectorAll(selector)];
const boxes = () => all(".items [name=items]");
const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox])");

function moveBy(step) {
  const rows = boxes().map((box) => box.closest("li"));
  const place = rows.indexOf(document.activeElement.closest("li"));
  rows[Math.max(0, place + step)]?.querySelector("a").focus();
}

function showSelection() {
  const chosen = boxes().filter((box) => box.checked).length;
  for (const button of all("[data-needs-selection]")) button.disabled = !chosen;
  for (const box of all("[data-select-all]")) {
    box.checked = chosen === boxes().length;
    box.indeterminate = chosen > 0 && !box.checked;
  }
}

function reveal(form, shown) {
  form.hidden = !shown;
  const text = form.querySelector("textarea");
  if (!shown) return document.querySelector(`[data-reveal=${form.id}]`)?.focus();
  text.focus();
  text.setSelectionRange(text.value.length, text.value.length);
}

function keyInEditor(event, form) {
  if (event.key === "Escape") reveal(form, false);
  if (event.key === "Enter" && !event.shiftKey && event.target.matches("textarea")) {
    event.preventDefault();
    form.querySelector(".primary").click();
  }
}

document.addEventListener("keydown", (event) => {
  // While Chinese is being composed, Enter and Esc belong to the input method. Safari says so
  // only by the key code.
  if (event.isComposing || event.keyCode === 229) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const editor = event.target.closest(".wording:not([hidden])");
  if (editor) return keyInEditor(event, editor);
  if (isTyping(event.target) || document.querySelector(":popover-open, .htmx-request")) return;

  const key = event.key.toLowerCase();
  if (key === "j" || key === "k") return moveBy(key === "j" ? 1 : -1);
  if (event.repeat) return; // a key held down must not decide on items unseen
  const control =
    key === "x"
      ? event.target.closest("li")?.querySelector("[name=items]")
      : all("[aria-keyshortcuts]").find((each) => each.getAttribute("aria-keyshortcuts") === key);
  if (control) {
    event.preventDefault();
    control.click();
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-select-all]")) for (const box of boxes()) box.checked = target.checked;
  showSelection();
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("button");
  const { reveal: shown, conceal: hidden, copy, done } = button?.dataset ?? {};
  if (shown || hidden) reveal(document.getElementById(shown ?? hidden), Boolean(shown));
  if (copy) {
    const secret = document.getElementById(copy);
    getSelection().selectAllChildren(secret);
    if (!navigator.clipboard) return; // plain HTTP; the selection is ready for Ctrl-C
    await navigator.clipboard.writeText(secret.textContent);
    button.textContent = done;
  }
});

// These answers are pages that explain a refusal. They hold nothing to replace a part of a page with.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target === document.body && [403, 404, 409].includes(detail.xhr.status)) {
    detail.shouldSwap = true;
    detail.isError = false;
  }
});

document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (detail.successful && target.matches("[data-clears]")) target.reset();
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target !== document.body) return;
  window.scrollTo(0, 0);
  document.getElementById("content").focus({ preventScroll: true });
});

htmx.onLoad(() => {
  showSelection();
  const current = document.querySelector(".sections [aria-current=page]");
  if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 3;
});
