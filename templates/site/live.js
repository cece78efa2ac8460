// A served page: it follows the file, and shows replies as they arrive.

import { conclude, selectorOf, showWhatIsAccepted, tell, watchForm } from "./composer.js";
import { watchPassages } from "./passage.js";
import * as server from "./server.js";

const { byId } = server;
/** Milliseconds between two looks at the server, with and without a command under way. */
const [QUICK, SLOW] = [150, 700];

/** @type {(page: Document) => Map<string, string>} */
const regionsOf = (page) => new Map([...page.querySelectorAll("[data-region]")].map((region) => [region.id, region.outerHTML]));

/** Each region as the server last sent it. */
let regions = regionsOf(document);
/** @type {Promise<void>} An action on its way to the server. */
let sending = Promise.resolve();
let wake = () => {};

/** @type {(details: Element) => string} */
const keyOf = (details) => `${details.closest("[id]")?.id} ${details.querySelector("summary")?.textContent}`;

/**
 * Replaces the regions that have changed, and keeps the reader's place, focus and open folds.
 * @param {Document} fresh
 */
function refresh(fresh) {
  const now = regionsOf(fresh);
  if (String([...now.keys()]) !== String([...regions.keys()])) return location.reload();
  const before = byId("state").dataset;
  const unfolded = new Set([...document.querySelectorAll("details[open]")].map(keyOf));
  const focused = document.activeElement;
  const refocus = selectorOf(focused) || (focused?.closest(".note") ? `#${focused.closest(".note")?.id}` : "");
  // What is above the reader may grow, so the first region in sight keeps its distance from the top.
  const anchor = [...document.querySelectorAll("main > section")].find((region) => region.getBoundingClientRect().bottom > 0);
  const top = anchor?.getBoundingClientRect().top ?? 0;
  const left = scrollY;
  for (const [id, html] of now) {
    const region = fresh.getElementById(id);
    if (!region || html === regions.get(id)) continue;
    for (const details of region.querySelectorAll("details")) details.open ||= unfolded.has(keyOf(details));
    byId(id).replaceWith(region);
  }
  regions = now;
  document.title = fresh.title;
  showWhatIsAccepted();
  if (anchor && left > 0) scrollBy(0, byId(anchor.id).getBoundingClientRect().top - top);
  const again = refocus && !focused?.isConnected ? (document.querySelector(refocus) ?? document.querySelector("#toolbar button")) : null;
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });

  const { revision, number, changes } = byId("state").dataset;
  if (revision === before.revision) return;
  // A code review's revision also names its code, after a `+`.
  const code = document.querySelector("#diff")?.cloneNode(true);
  if (code instanceof HTMLAnchorElement && revision?.split("+")[1] !== before.revision?.split("+")[1]) {
    return tell("The code has changed. ", Object.assign(code, { id: "" }));
  }
  const href = `${changes}#${number === before.number ? "" : `from=${before.number}&`}to=${number}`;
  const link = Object.assign(document.createElement("a"), { href, textContent: "See what changed" });
  tell("The text has changed. ", changes ? link : undefined);
}

/** @type {(tag: string, className: string, textContent: string) => HTMLElement} */
const made = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent, dir: "auto" });

/** @param {server.Job["voices"]} voices */
function showVoices(voices) {
  byId("activity").hidden = !voices;
  const rows = (voices?.all ?? []).map(({ name, kind, destination, doing, text }) => {
    const who = made("span", `who ${kind}`, name);
    who.dataset.initial = name[0];
    const row = made("div", "voice", "");
    row.append(who, made("span", "quiet", ` ${doing} · ${destination}`), made("p", "", text.slice(-400)));
    return row;
  });
  byId("voices").replaceChildren(...(rows.length > 0 ? rows : [made("p", "quiet", voices?.waiting ?? "Starting…")]));
}

/** @returns {Promise<boolean>} Whether a command is under way. */
async function look() {
  const sent = sending;
  await sent;
  const { version, jobs } = await server.state();
  showVoices(jobs.find((job) => job.runs_alone && job.voices)?.voices);
  try {
    if (version !== byId("state").dataset.version) refresh(await server.page());
  } finally {
    // An answer from before the latest action may tell of an earlier try of it.
    const ended = sent === sending ? jobs.filter((job) => !job.voices) : [];
    await Promise.all(ended.map(conclude));
  }
  return sent !== sending || jobs.some((job) => job.voices);
}

async function follow() {
  let [isBusy, trouble] = [false, ""];
  try {
    isBusy = await look();
  } catch (error) {
    trouble = server.wordsOf(error);
  }
  if (byId("trouble").textContent !== trouble) byId("trouble").textContent = trouble;
  await new Promise((resolve) => {
    wake = () => resolve(null);
    setTimeout(wake, isBusy ? QUICK : SLOW);
  });
  void follow();
}

watchPassages();
watchForm((action) => {
  sending = action;
  wake();
});
byId("cancel").addEventListener("click", () => server.cancel().catch((error) => tell(server.wordsOf(error))));
void follow();
