// What every page needs. Each of them also works without it.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `time_zone=${zone}; path=/; max-age=31536000; samesite=lax`;

function showTrouble(id) {
  for (const notice of document.querySelectorAll("#connection-lost, #request-failed")) {
    notice.hidden = notice.id !== id;
  }
}

document.addEventListener("htmx:sendError", () => showTrouble("connection-lost"));
document.addEventListener("htmx:timeout", () => showTrouble("connection-lost"));
document.addEventListener("htmx:responseError", () => showTrouble("request-failed"));
document.addEventListener("htmx:afterRequest", (event) => {
  if (event.detail.successful) showTrouble(null);
});
window.addEventListener("online", () => showTrouble(null));

// htmx changes the address without a reload, and a change of language should stay at it.
for (const name of ["htmx:pushedIntoHistory", "htmx:replacedInHistory"]) {
  document.addEventListener(name, (event) => {
    const next = document.querySelector(".language [name=next]");
    if (next) next.value = event.detail.path;
  });
}

document.addEventListener("click", (event) => {
  event.target.closest("[data-dismiss]")?.closest(".toast").remove();
});
