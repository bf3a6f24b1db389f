// Correcting a passage. The <mark> elements are the spans, and a relation refers to two of them.

import { offsetsOf, selectedWords } from "./selection.js";

const [text, picker, list, form, state, undoButton] = [
  "text", "picker", "relations", "gold", "gold-state", "undo-edit",
].map((id) => document.getElementById(id));
const marks = () => [...text.querySelectorAll("mark")];
const colours = new Map([...picker.querySelectorAll(".label")].map((b) => [b.value, b.classList[1]]));

const earlier = []; // The state before each edit that is not yet saved.
let relations = linked(JSON.parse(list?.dataset.relations ?? "[]"));
let chosen = null; // The mark, or the range of plain text, that the picker is open for.
let linking = null; // The head and label of a relation that still needs its tail.

function linked(triples) {
  const spans = marks();
  return triples.map(([head, tail, label]) => ({ head: spans[head], tail: spans[tail], label }));
}

function numbered() {
  const spans = marks();
  return relations.map(({ head, tail, label }) => [spans.indexOf(head), spans.indexOf(tail), label]);
}

function edit(change) {
  earlier.push({ nodes: text.cloneNode(true).childNodes, relations: numbered() });
  change();
  marks().filter((mark) => !mark.textContent).forEach(unwrap);
  // A relation goes with its span, and a span with no label goes with its last relation.
  relations = relations.filter(({ head, tail }) => head.isConnected && tail.isConnected);
  const ends = new Set(relations.flatMap(({ head, tail }) => [head, tail]));
  marks().filter((mark) => !mark.dataset.label && !ends.has(mark)).forEach(unwrap);
  show();
}

function unwrap(mark) {
  mark.replaceWith(...mark.childNodes);
}

// Return the mark for a range, in place of any marks that the range touches.
function marked(target) {
  if (target instanceof Element) return target;
  const mark = Object.assign(document.createElement("mark"), { tabIndex: 0, className: "c-other" });
  mark.dataset.label = "";
  const touched = marks().filter((each) => target.intersectsNode(each));
  const words = target.toString();
  target.deleteContents();
  target.insertNode(mark);
  mark.textContent = words;
  // A span that is only made longer or shorter keeps its relations.
  const moved = (end) => (touched.length === 1 && end === touched[0] ? mark : end);
  relations = relations.map(({ head, tail, label }) => ({ head: moved(head), tail: moved(tail), label }));
  touched.forEach(unwrap);
  return mark;
}

function show() {
  close();
  undoButton.disabled = !earlier.length;
  state.textContent = earlier.length ? "You have changes that are not saved yet." : "";
  list?.replaceChildren(...relations.map(listed));
}

function listed(relation) {
  const make = (tag, textContent, className = "") =>
    Object.assign(document.createElement(tag), { textContent, className });
  const [item, words, remove] = [make("li", ""), make("span", "", "grow"), make("button", "×", "small")];
  const chip = make("span", relation.label, `chip ${colours.get(relation.label)}`);
  words.append(relation.head.textContent, " ", chip, " ", relation.tail.textContent);
  remove.ariaLabel = "Remove this relation";
  remove.onclick = () => edit(() => (relations = relations.filter((each) => each !== relation)));
  item.onpointerenter = item.onpointerleave = ({ type }) => {
    for (const end of [relation.head, relation.tail]) end.classList.toggle("chosen", type === "pointerenter");
  };
  item.append(words, remove);
  return item;
}

function close() {
  for (const mark of text.querySelectorAll(".chosen")) mark.classList.remove("chosen");
  picker.hidden = true;
  chosen = linking = null;
}

function chooseAt(element) {
  const target = selectedWords(text) ?? element.closest("#text mark");
  if (!target) return;
  if (linking) return link(linking, target);
  close();
  chosen = target;
  target.classList?.add("chosen");
  document.getElementById("remove-span").hidden = !(target instanceof Element);
  picker.hidden = false;
  const place = target.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - picker.offsetWidth - 8;
  picker.style.left = `${scrollX + Math.max(8, Math.min(place.left, rightmost))}px`;
  picker.style.top = `${scrollY + place.bottom + 8}px`;
  picker.scrollIntoView({ block: "nearest" });
}

function label(name) {
  edit(() => {
    const mark = marked(chosen);
    mark.dataset.label = name;
    mark.className = colours.get(name) ?? "c-other";
  });
  getSelection().removeAllRanges();
}

function link({ head, name }, target) {
  edit(() => {
    const [first, second] = [marked(head), marked(target)];
    if (first !== second) relations.push({ head: first, tail: second, label: name });
  });
  getSelection().removeAllRanges();
}

document.body.append(picker);
document.addEventListener("pointerdown", ({ target }) => {
  if (chosen && !picker.contains(target)) close();
  if (!text.contains(target)) return;
  // Chromium starts no selection in an element that can take the focus.
  const mark = target.closest("mark");
  mark?.removeAttribute("tabindex");
  addEventListener("pointerup", () => mark?.setAttribute("tabindex", 0), { once: true });
  // A drag may end outside the text, and a click clears the selection only once it is over.
  addEventListener("pointerup", () => setTimeout(chooseAt, 0, target), { once: true });
});
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape") show();
  if (key === "Enter" && !target.matches("button, input, a")) chooseAt(target);
});

document.getElementById("picker-labels").onclick = ({ target }) => {
  if (target.closest("button")) label(target.closest("button").value);
};
document.getElementById("picker-relations")?.addEventListener("click", ({ target }) => {
  const [head, name] = [chosen, target.closest("button")?.value];
  if (!name) return;
  close();
  getSelection().removeAllRanges();
  head.classList?.add("chosen");
  linking = { head, name };
  state.textContent = `Now click or select the other end of “${name}”. Esc cancels.`;
});
document.getElementById("picker-new").onsubmit = (event) => {
  event.preventDefault();
  const name = event.target.elements.label.value.trim();
  if (!name) return;
  if (!colours.has(name)) {
    const button = Object.assign(document.createElement("button"), { value: name, textContent: name });
    button.className = "label c-other";
    colours.set(name, "c-other");
    document.getElementById("picker-labels").append(button);
  }
  event.target.reset();
  label(name);
};
document.getElementById("remove-span").onclick = () => edit(() => unwrap(chosen));
undoButton.onclick = () => {
  const last = earlier.pop();
  text.replaceChildren(...last.nodes);
  relations = linked(last.relations);
  show();
};

form.onsubmit = async (event) => {
  event.preventDefault();
  const body = new FormData(form);
  body.set("spans", JSON.stringify(offsetsOf(text)));
  body.set("relations", JSON.stringify(numbered()));
  const { fault } = await fetch(form.action, { method: "POST", body })
    .then((response) => response.json())
    .catch(() => ({ fault: "It could not be saved. Is bootie still running?" }));
  if (fault) return (state.textContent = fault);
  earlier.length = 0;
  location.reload();
};
addEventListener("beforeunload", (event) => earlier.length && event.preventDefault());
show();
