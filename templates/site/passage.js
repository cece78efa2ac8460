// Passages of the proposal: the one that the reader selects, and those that have a note.

import { byId } from "./server.js";

/** @typedef {{words: string, line: number, before: string}} Passage */

const IN_WORD = /[\p{L}\p{M}\p{N}]/u;
/** From here on, each character is a word. */
const IDEOGRAPHS = "\u2e80";

/**
 * A range's text, without the margin's notes and what else the proposal's source lacks.
 * @param {Range} range
 * @returns {string}
 */
function textOf(range) {
  const copy = range.cloneContents();
  for (const extra of copy.querySelectorAll(".margin, .footnote-ref, .markdown-alert-title")) extra.remove();
  return copy.textContent ?? "";
}

/** @type {(letter: string | undefined) => boolean} */
const isInWord = (letter) => letter !== undefined && letter < IDEOGRAPHS && IN_WORD.test(letter);

/** @returns {Range | null} What is selected, if that starts in the proposal. */
function selectedRange() {
  const selection = getSelection();
  const proposal = document.querySelector(".proposal");
  if (!selection || selection.isCollapsed || !proposal) return null;
  const range = selection.getRangeAt(0).cloneRange();
  if (!proposal.contains(range.startContainer) || range.startContainer.parentElement?.closest(".margin")) return null;
  if (!proposal.contains(range.endContainer)) range.setEndAfter(proposal.lastChild ?? proposal);
  return range;
}

/** @returns {Passage | null} The selection, widened to whole words. */
export function selected() {
  const range = selectedRange();
  if (!range) return null;
  const { startContainer: start, endContainer: end } = range;
  /** @type {(node: Node, at: number) => boolean} */
  const isInside = (node, at) => node instanceof Text && isInWord(node.data[at - 1]) && isInWord(node.data[at]);
  while (isInside(start, range.startOffset)) range.setStart(start, range.startOffset - 1);
  while (isInside(end, range.endOffset)) range.setEnd(end, range.endOffset + 1);
  const block = (start instanceof Element ? start : start.parentElement)?.closest("[data-sourcepos]");
  const before = range.cloneRange();
  before.collapse(true);
  if (block) before.setStart(block, 0);
  const words = textOf(range).replace(/\s+/g, " ").trim();
  const line = Number.parseInt(block?.getAttribute("data-sourcepos") ?? "0");
  return IN_WORD.test(words) ? { words, line, before: textOf(before) } : null;
}

/** A record has no thread to comment in. */
export const canComment = () => document.querySelector("#toolbar [data-action=comment]") !== null;

/** Puts the button for a comment under the selection. */
function offerComment() {
  const button = byId("on-selection");
  const box = selected() && canComment() ? selectedRange()?.getBoundingClientRect() : undefined;
  button.hidden = !box;
  if (!box) return;
  button.style.top = `${box.bottom + scrollY + 8}px`;
  button.style.left = `${Math.max(8, Math.min(box.left, innerWidth - button.offsetWidth - 24))}px`;
}

/**
 * Lights up a note and its passage together.
 * @param {Event} event
 */
function pair({ target }) {
  const found = target instanceof Element ? target.closest("mark[data-notes], .note") : null;
  const ids = found?.getAttribute("data-notes")?.split(" ") ?? (found ? [found.id] : []);
  for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
  for (const id of ids) {
    for (const part of document.querySelectorAll(`#${id}, mark[data-notes~="${id}"]`)) part.classList.add("lit");
  }
}

export function watchPassages() {
  document.addEventListener("selectionchange", offerComment);
  document.addEventListener("pointerover", pair);
  document.addEventListener("focusin", pair);
  // Pressing a button would otherwise end the selection that it is for.
  document.addEventListener("mousedown", (event) => {
    if (event.target instanceof Element && event.target.closest("[data-action=comment]")) event.preventDefault();
  });
  document.addEventListener("click", ({ target }) => {
    const mark = target instanceof Element && !target.closest("a") ? target.closest("mark[data-notes]") : null;
    if (mark && !selected()) byId(mark.getAttribute("data-notes")?.split(" ")[0] ?? "").focus();
  });
}
