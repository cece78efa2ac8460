// The one form for every action. What is typed stays in the browser's storage until the server has committed it.

import { canComment, selected } from "./passage.js";
import { act, byId, wordsOf } from "./server.js";

/**
 * @typedef {object} Draft
 * @property {string} action
 * @property {string} [concern]
 * @property {Record<string, string>} fields
 * @property {import("./passage.js").Passage} [selection]
 * @property {string} [revision] The one that the reader saw.
 * @property {string} [key] Set while the server may have it.
 * @property {{diff: string, account: string | null, basis: string}} [preview]
 * @property {boolean} [isOpen]
 */

/** @type {Record<string, {title: string, send: string, text?: string, about?: string, calls?: true}>} */
const FORMS = {
  comment: { title: "Comment", send: "Comment", text: "Your comment" },
  reply: { title: "Reply to a concern", send: "Reply", text: "Your reply" },
  settle: { title: "Settle a concern", send: "Settle", text: "Why" },
  vote: { title: "Vote", send: "Vote", text: "Why (optional)" },
  turn: { title: "Ask the reviewers", send: "Ask", text: "A question for them (optional)", calls: true },
  debate: { title: "Start a debate", send: "Start", text: "The question (optional)", about: "The reviewers speak in turn, and each hears those before it.", calls: true },
  next: { title: "Next round of the debate", send: "Go on", calls: true },
  stop: { title: "End the debate", send: "End it" },
  consensus: { title: "Ask for a summary", send: "Ask", about: "A model sums up where the reviewers agree and where they differ.", calls: true },
  preview: { title: "Draft a revision", send: "Draft it", text: "How you want it done (optional)", about: "A model drafts edits that meet the open concerns. You see them before anything changes.", calls: true },
  apply: { title: "Drafted edits", send: "Apply them" },
  advance: { title: "Move on to the next phase", send: "Move on", text: "Why" },
  reaffirm: { title: "Keep the votes", send: "Keep them", text: "What was edited", about: "For an edit that changes no meaning, such as a typo." },
  overrule: { title: "Overrule a reviewer", send: "Overrule", text: "Why", about: "Their vote leaves the count, and stays on record as dissent." },
  close: { title: "Close without a decision", send: "Close", text: "Why" },
  supersede: { title: "Mark as replaced", send: "Replace it", text: "Why (optional)", about: "This one stays on record, and each links to the other." },
  adopt: { title: "Start a discussion", send: "Start", about: "This adds a thread to the file and commits it. Nobody is asked yet." },
  reopen: { title: "Reopen", send: "Reopen", text: "Why" },
};

const dialog = /** @type {HTMLDialogElement} */ (byId("composer"));
const form = /** @type {HTMLFormElement} */ (byId("form"));
const inputs = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"));
const facts = () => byId("state").dataset;
const PREFIX = `git-discuss:${facts().thread}:`;

/** @type {Draft | null} */
let shown = null;
/** @type {string} Finds the button that opened the form, also after a refresh. */
let opener = "";

/** @type {(draft: {action: string, concern?: string}) => string} */
const nameOf = ({ action, concern }) => `${PREFIX}${action}:${concern ?? ""}`;

/** @type {(name: string) => Draft | null} */
const stored = (name) => JSON.parse(localStorage.getItem(name) ?? "null");

/** @type {(draft: Draft) => void} */
const save = (draft) => localStorage.setItem(nameOf(draft), JSON.stringify(draft));

/** @type {() => Draft[]} */
const drafts = () => Object.keys(localStorage).flatMap((name) => (name.startsWith(PREFIX) && stored(name)) || []);

/** @type {(button: Element | null) => string} */
export function selectorOf(button) {
  const [action, concern] = ["action", "concern"].map((name) => button?.closest(`[data-${name}]`)?.getAttribute(`data-${name}`));
  return action ? `${concern ? `[data-concern="${concern}"]` : "#toolbar"} [data-action="${action}"]` : "";
}

/** @type {(words: string, link?: HTMLAnchorElement) => void} */
export function tell(words, link) {
  const dismiss = Object.assign(document.createElement("button"), { textContent: "✕", ariaLabel: "Dismiss" });
  dismiss.addEventListener("click", () => tell(""));
  byId("message").replaceChildren(...(words ? [dismiss, words, link ?? ""] : []));
}

/** A vote for it accepts the concerns that are still open, and goes without a review that is missing. */
export function showWhatIsAccepted() {
  const weighty = [...document.querySelectorAll("#concerns li:not(:has(.minor)) > .text")];
  const list = document.createElement("ul");
  list.append(...weighty.map(({ textContent }) => Object.assign(document.createElement("li"), { textContent })));
  const missing = document.querySelector("#outcome [data-missing]")?.getAttribute("data-missing");
  const cautions = [...(weighty.length > 0 ? ["These concerns are still open:", list] : []), ...(missing ? [missing] : [])];
  byId("accepting").replaceChildren(...cautions);
  byId("accepting").hidden = shown?.action !== "vote" || shown.fields.vote !== "READY" || cautions.length === 0;
}

/** @type {(isBusy: boolean) => void} */
function setBusy(isBusy) {
  form.ariaBusy = String(isBusy);
  form.querySelector("textarea")?.toggleAttribute("readonly", isBusy);
}

/** @type {(draft: Draft, refusal?: string) => void} */
function show(draft, refusal = "") {
  hide();
  shown = Object.assign(draft, { isOpen: true, revision: facts().revision });
  const { title, send, text, about } = FORMS[draft.action];
  const concern = document.querySelector(`#concern-${draft.concern} .gist`)?.textContent;
  const due = facts().waiting ? `This asks ${facts().waiting}.` : "Each has read this text. Ask a question to hear from them again.";
  const callees = draft.action === "turn" ? due : "";
  byId("composer-title").textContent = title;
  byId("about").textContent = concern ?? about ?? callees;
  byId("send").textContent = send;
  byId("text-label").textContent = text ?? "";
  byId("text-field").hidden = !text;
  byId("refusal").textContent = refusal;
  byId("signature").textContent = facts().user ? `as ${facts().user}` : "";
  for (const part of form.querySelectorAll("[data-for]")) {
    part.toggleAttribute("hidden", part.getAttribute("data-for") !== draft.action);
  }
  form.querySelector("select")?.replaceChildren(...(facts().voters ?? "").split("\n").map((name) => new Option(name)));
  form.reset();
  for (const input of inputs) {
    const value = draft.fields[input.name];
    if (value === undefined) continue;
    if (input.type === "radio" || input.type === "checkbox") input.checked = input.value === value;
    else input.value = value;
  }
  const lines = draft.preview?.diff.split("\n").slice(1, -1) ?? [];
  showChanges(byId("preview"), lines.map((line) => ({ sign: line[0] ?? " ", text: line.slice(1) })), false);
  byId("account").textContent = draft.preview?.account ?? "";
  showWhatIsAccepted();
  setBusy(false);
  dialog.show();
  const first = [...form.querySelectorAll("[type=radio], [name=successor], select, textarea, #preview, #send")].find((part) => !part.closest("[hidden]"));
  // After a refusal, the text is what there is to mend.
  const focused = refusal && text ? form.querySelector("textarea") : (first?.closest("fieldset")?.querySelector(":checked") ?? first);
  if (focused instanceof HTMLElement) focused.focus();
  save(draft);
}

function hide() {
  if (!shown) return;
  // It may be gone already, as it is once it has been committed.
  if (stored(nameOf(shown))) save({ ...shown, isOpen: false });
  // The action may have taken its own button away.
  const places = [opener, shown.concern && `#concern-${shown.concern}`, "#toolbar button"];
  shown = null;
  const hadFocus = dialog.contains(document.activeElement);
  dialog.close();
  const button = hadFocus ? places.map((place) => (place ? document.querySelector(place) : null)).find(Boolean) : null;
  const reachable = button?.closest("details:not([open])")?.querySelector("summary") ?? button;
  if (reachable instanceof HTMLElement) reachable.focus({ preventScroll: true });
}

/** @type {(action: string, concern?: string) => void} */
function open(action, concern) {
  const draft = stored(nameOf({ action, concern })) ?? { action, concern, fields: {} };
  const selection = action === "comment" ? selected() : null;
  if (selection) Object.assign(draft, { selection, key: undefined, fields: { ...draft.fields, quote: selection.words } });
  tell("");
  show(draft);
}

/** @type {(draft: Draft) => void} */
function readFields(draft) {
  draft.fields = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

/** @type {(draft: Draft) => Promise<void>} */
async function send(draft) {
  const { action, concern, revision, fields, preview } = draft;
  const words = fields.quote?.trim();
  const selection = words === draft.selection?.words ? draft.selection : { words, line: 0, before: "" };
  const request = { ...fields, action, concern, revision, basis: preview?.basis, is_concern: "is_concern" in fields };
  draft.key ??= crypto.randomUUID();
  try {
    save(draft);
    await act({ ...request, key: draft.key, selection: words ? selection : undefined });
    if (FORMS[action].calls && shown === draft) hide();
  } catch (error) {
    show(draft, wordsOf(error));
  }
}

/**
 * Deals with a job that has ended, if one of these drafts started it.
 * @param {import("./server.js").Job} job
 * @returns {Promise<void>}
 */
export async function conclude({ key, done, error }) {
  const draft = (shown?.key === key ? shown : null) ?? drafts().find((one) => one.key === key);
  if (!draft) return;
  draft.key = undefined;
  save(draft);
  if (!done) {
    // Another form may be being typed into.
    return shown && shown !== draft ? tell(error ?? "") : show(draft, error);
  }
  if (shown === draft) hide();
  if (done.diff !== null) {
    const edits = { action: "apply", concern: draft.concern, fields: draft.fields, preview: { diff: done.diff, account: done.account, basis: done.basis } };
    return show(edits);
  }
  localStorage.removeItem(nameOf(draft));
  if (draft.action === "apply") localStorage.removeItem(nameOf({ ...draft, action: "preview" }));
  tell([FORMS[draft.action].calls ? "Done." : "Recorded.", done.cost ?? "", ...done.notes, ...done.failures].filter(Boolean).join("\n"));
  if (draft.action === "reply" && "wants_answer" in draft.fields) await send({ action: "turn", concern: draft.concern, fields: {} });
}

/** @param {(sending: Promise<void>) => void} onSend */
export function watchForm(onSend) {
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest("[data-action]") : null;
    if (target instanceof Element && !target.closest(".menu > summary")) document.querySelector(".menu")?.removeAttribute("open");
    if (!button) return;
    opener = selectorOf(button);
    open(button.getAttribute("data-action") ?? "", button.closest("[data-concern]")?.getAttribute("data-concern") ?? undefined);
  });
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select");
    const isChord = event.ctrlKey || event.metaKey;
    if (event.key === "Escape" && !event.isComposing) {
      document.querySelector(".menu")?.removeAttribute("open");
      if (!shown) tell("");
      hide();
    } else if (event.key === "Enter" && isChord && shown) {
      form.requestSubmit();
    } else if (event.key === "c" && !isTyping && !isChord && !event.altKey && canComment() && selected()) {
      event.preventDefault();
      open("comment");
    }
  });
  form.addEventListener("input", () => {
    if (!shown || form.ariaBusy === "true") return;
    readFields(shown);
    shown.key = undefined;
    save(shown);
    showWhatIsAccepted();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!shown) return;
    readFields(shown);
    const isEmpty = ["comment", "reply"].includes(shown.action) && !shown.fields.text.trim();
    const lack = isEmpty ? "Write something first." : shown.action === "vote" && !shown.fields.vote ? "Choose a vote first." : "";
    byId("refusal").textContent = lack;
    if (lack) return;
    setBusy(true);
    onSend(send(shown));
  });
  byId("dismiss").addEventListener("click", hide);
  byId("again").addEventListener("click", () => open("preview", shown?.concern));
  const unsent = drafts().find((draft) => draft.isOpen && (draft.fields.text || draft.preview));
  if (unsent) show(unsent);
}
