// What every view shares: keyboard shortcuts, and keeping up with the slow work.

const POLL_MILLISECONDS = 300;
const all = (selector) => document.querySelectorAll(selector);
let isLeaving = false;

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || isLeaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = [...all("[data-key]")].find(
    (each) => each.dataset.key.toLowerCase() === event.key.toLowerCase() && each.offsetParent,
  );
  if (!control) return;
  event.preventDefault();
  if (control.matches("input, select")) control.focus();
  else control.click();
});

// A second press before the next page has come must not answer, or undo, twice.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirms;
  if (isLeaving || (question && !confirm(question))) event.preventDefault();
  else if (!event.defaultPrevented && event.target.method === "post") isLeaving = true;
});
// The editor can call the leaving off, and the Back button can bring this page back.
addEventListener("beforeunload", (event) => setTimeout(() => (isLeaving &&= !event.defaultPrevented)));
addEventListener("pageshow", () => (isLeaving = false));

// An answer far down a list comes back to the same place.
addEventListener("pagehide", () => (sessionStorage.place = isLeaving ? `${scrollY} ${location}` : ""));
const [place, address] = (sessionStorage.place ?? "").split(" ");
if (address === location.href) scrollTo(0, place);

for (const list of all("[data-submits]")) list.onchange = () => list.form.requestSubmit();
for (const button of all("[data-dismiss]")) button.onclick = () => button.parentElement.remove();
for (const box of all("[data-centred]")) box.scrollLeft = (box.scrollWidth - box.clientWidth) / 2;
document.querySelector("[data-sought]")?.scrollIntoView({ block: "center" });

async function follow() {
  const [waiting, run, sign] = ["reloads", "follows", "while-working"].map((name) =>
    document.querySelector(`[data-${name}]`),
  );
  if (!waiting && !run && !sign) return;
  const { activity, iterations } = await (await fetch("/activity")).json();
  if (run && String(iterations) !== run.dataset.follows) return location.reload();
  if (waiting && activity !== waiting.dataset.reloads) return location.reload();
  if (sign && !activity) return sign.remove();
  if (sign) sign.lastChild.textContent = activity;
  setTimeout(keepFollowing, POLL_MILLISECONDS);
}

function keepFollowing() {
  follow().catch(() => {
    for (const spinner of all(".spinner")) {
      spinner.parentElement.textContent = "bootie has stopped. Start it again, and reload this page.";
    }
  });
}

setTimeout(keepFollowing, POLL_MILLISECONDS);
