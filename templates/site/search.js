// Search and status filters for the index. The choice is kept in the address, so a link shares it.

/**
 * A word, and the places of the discussions that hold it, as src/site/index.rs writes them.
 * @typedef {[word: string, gaps: string]} Word
 */

(() => {
  /** How many rows are shown at a time. */
  const BATCH = 100;

  const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
  const query = /** @type {HTMLInputElement} */ (document.getElementById("query"));
  const list = /** @type {HTMLElement} */ (document.getElementById("discussions"));
  const count = /** @type {HTMLElement} */ (document.getElementById("count"));
  const more = /** @type {HTMLElement} */ (document.getElementById("more"));
  const statuses = [...form.querySelectorAll("input")].filter((input) => input.type === "radio");
  const rows = [...list.querySelectorAll("li")].map((element, place) => ({
    element,
    place,
    title: element.querySelector("a")?.textContent?.toLowerCase() ?? "",
  }));

  /** @type {Word[]} */
  let words = [];
  /** @type {"unasked" | "loading" | "loaded" | "missing"} */
  let wordsState = "unasked";
  let limit = BATCH;

  /** The words are the bulk of the index, so they are loaded only for a search. */
  function loadWords() {
    wordsState = "loading";
    const script = document.createElement("script");
    script.src = "words.js";
    script.addEventListener("error", () => {
      wordsState = "missing";
      show();
    });
    document.head.append(script);
  }

  /**
   * Marks the places of the discussions with a word that contains the term.
   * @param {string} term
   * @returns {Uint8Array}
   */
  function placesOf(term) {
    const marks = new Uint8Array(rows.length);
    for (const [word, gaps] of words) {
      if (!word.includes(term)) continue;
      let place = 0;
      for (const gap of gaps.split(" ")) {
        place += Number(gap);
        marks[place] = 1;
      }
    }
    return marks;
  }

  /**
   * The rows that hold every word of the text, first those that have them all in their title.
   * @param {string} text
   * @returns {typeof rows}
   */
  function search(text) {
    const terms = text.match(/[\p{Alphabetic}\p{N}]+/gu) ?? [text];
    const places = terms.map(placesOf);
    const inTitle = new Set(rows.filter((row) => terms.every((term) => row.title.includes(term))));
    return [...inTitle, ...rows.filter((row) => !inTitle.has(row) && places.every((marks) => marks[row.place]))];
  }

  /** @returns {string} The chosen status; empty for all. */
  function chosenStatus() {
    return statuses.find((input) => input.checked)?.value ?? "";
  }

  function show() {
    const text = query.value.trim().toLowerCase();
    const status = chosenStatus();
    if (text && wordsState === "unasked") loadWords();
    const found = (text ? search(text) : rows).filter((row) => !status || row.element.dataset.status === status);
    list.replaceChildren(...found.slice(0, limit).map((row) => row.element));
    more.hidden = found.length <= limit;
    const share = text || status ? `${found.length} of ` : "";
    const caveat = text && wordsState === "missing" ? ", by title only: words.js is missing" : "";
    const total = `${share}${rows.length} discussion${rows.length === 1 ? "" : "s"}${caveat}`;
    count.textContent = text && wordsState === "loading" ? "Searching…" : total;
  }

  function readAddress() {
    const choice = new URLSearchParams(location.hash.slice(1));
    query.value = choice.get("q") ?? "";
    (statuses.find((input) => input.value === choice.get("status")) ?? statuses[0]).checked = true;
    show();
  }

  document.addEventListener("words", (event) => {
    words = /** @type {CustomEvent<Word[]>} */ (event).detail;
    wordsState = "loaded";
    show();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    limit = BATCH;
    show();
    const choice = Object.entries({ q: query.value, status: chosenStatus() }).filter(([, value]) => value);
    history.replaceState(null, "", `#${new URLSearchParams(choice)}`);
  });
  more.addEventListener("click", () => {
    limit += BATCH;
    show();
  });
  window.addEventListener("hashchange", readAddress);
  form.hidden = false;
  readAddress();
})();
