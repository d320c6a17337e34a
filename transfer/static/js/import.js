// A file past the limit is refused here, before it is uploaded.

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-limit]")) return;
  const isTooLarge = target.files[0]?.size > Number(target.dataset.limit);
  target.setCustomValidity(isTooLarge ? target.dataset.tooLarge : "");
  target.reportValidity();
});

// A file stays chosen after its import, and browsers have no button that takes it back.

document.addEventListener("input", ({ target }) => {
  if (target.id !== "id_text") return;
  target.form.elements.file.value = "";
  target.form.elements.file.setCustomValidity("");
});
