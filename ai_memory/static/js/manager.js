// htmx replaces the list after every action. This keeps the reader's place in it.

const byId = (id) => id && document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

let place = null;
const openers = new WeakMap();

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb !== "get") return;
  for (const [name, value] of [...detail.formData]) {
    if (!value) detail.formData.delete(name); // a tidy address
  }
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const source = detail.requestConfig.elt;
  if (detail.target.matches(".slot, #composer")) openers.set(detail.target, source);
  if (detail.target.id !== "memories" || !detail.shouldSwap) return;
  const entry = source.closest(".entry");
  place = {
    open: all("#memories details[open]").map(({ id }) => id),
    picked: all(".pick :checked").map(({ id }) => id),
    drafts: all(".slot:not(:empty)").filter((slot) => !slot.contains(source)).map(
      (slot) => [slot.parentElement.id, slot],
    ),
    near: [entry?.id, entry?.nextElementSibling?.id, source.closest("#composer") && "add"],
    changed: detail.requestConfig.verb === "post",
  };
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  const box = target.matches(".slot") && target.querySelector("textarea");
  if (box) box.selectionStart = box.value.length;
  if (!place) return;
  const { open, picked, drafts, near, changed } = place;
  place = null;
  for (const id of open) byId(id)?.setAttribute("open", "");
  for (const box of picked.map(byId).filter(Boolean)) box.checked = true;
  for (const [id, slot] of drafts) {
    byId(id)?.querySelector(".slot").replaceWith(slot);
    htmx.process(slot);
  }
  if (document.activeElement === document.body) {
    ["undo", ...near, "memories"].map(byId).find(Boolean).focus({ preventScroll: true });
  }
  if (changed) htmx.trigger(document.body, "memories-changed");
  else byId("announcer").textContent = byId("count")?.textContent ?? "";
});

// On a phone the groups scroll sideways, and the chosen one may be out of sight.
document.addEventListener("htmx:load", ({ target }) => {
  const chosen = target.querySelector(".chips [aria-current]");
  if (chosen) chosen.parentElement.scrollLeft = chosen.offsetLeft - 48;
});

function closePanel(panel) {
  const slot = panel.parentElement;
  slot.replaceChildren();
  openers.get(slot)?.focus();
}

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-close]")) {
    event.preventDefault();
    closePanel(event.target.closest(".panel"));
  } else if (event.target.closest("[data-select-all]")) {
    for (const box of all(".pick input")) box.checked = true;
  }
});

document.addEventListener("keydown", (event) => {
  // While an input method is composing, Escape belongs to it.
  if (event.key !== "Escape" || event.isComposing) return;
  const panel = event.target.closest(".panel:has([data-close])");
  if (panel) closePanel(panel);
});
