// Between what is selected in an element of text and marks, and offsets as Python counts them.

// Scripts without spaces are left out, or a selection would grow to the whole sentence.
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
const isLetter = (character = "") => /[\p{L}\p{N}\p{M}]/u.test(character) && !UNSPACED.test(character);
const isSpace = (character) => /[\s\p{Cc}\u200b]/u.test(character);

// JavaScript counts an emoji as two, so text is spread into characters before it is counted.
const lengthOf = (words) => [...words].length;

// Return the start, end and label of each mark.
export function offsetsOf(element) {
  let end = 0;
  return [...element.childNodes].flatMap((node) => {
    const start = end;
    end += lengthOf(node.textContent);
    return node.nodeName === "MARK" ? [[start, end, node.dataset.label]] : [];
  });
}

// Return the selection as a range of whole words, or the mark that it covers exactly, or null.
export function selectedWords(element) {
  const selection = getSelection();
  if (selection.isCollapsed || !element.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const characters = [...element.textContent];
  let start = offsetAt(element, range.startContainer, range.startOffset);
  let end = Math.min(offsetAt(element, range.endContainer, range.endOffset), characters.length);
  while (start < end && isSpace(characters[start])) start++;
  while (start < end && isSpace(characters[end - 1])) end--;
  if (start >= end) return null;
  while (isLetter(characters[start]) && isLetter(characters[start - 1])) start--;
  while (isLetter(characters[end - 1]) && isLetter(characters[end])) end++;

  const same = offsetsOf(element).findIndex(([first, last]) => first === start && last === end);
  if (same >= 0) return element.querySelectorAll("mark")[same];
  const words = new Range();
  words.setStart(...placeOf(element, start, true));
  words.setEnd(...placeOf(element, end, false));
  selection.removeAllRanges();
  selection.addRange(words.cloneRange());
  return words;
}

function offsetAt(element, node, offset) {
  const before = new Range();
  before.setStart(element, 0);
  before.setEnd(node, offset);
  return lengthOf(before.toString());
}

// Where two nodes meet, a start belongs to the later and an end to the earlier.
function placeOf(element, offset, isStart) {
  const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode()) {
    const characters = [...nodes.currentNode.data];
    if (offset + isStart <= characters.length) {
      return [nodes.currentNode, characters.slice(0, offset).join("").length];
    }
    offset -= characters.length;
  }
}
