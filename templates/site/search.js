// Search and status filters for the index. The view is kept in the address, so a link shares it, and
// for the tab, so that a page's link to the index leads back to it.

(() => {
  /** How many rows are shown at a time. */
  const BATCH = 100;
  /** The characters of an excerpt before and after the match. */
  const [BEFORE, AFTER] = [60, 140];
  /** Letters that lose no accent when they are taken apart. */
  const PLAIN = new Map(Object.entries({ ł: "l", ø: "o", đ: "d", ı: "i", ς: "σ", "’": "'" }));
  /** A letter or digit of a script that puts spaces between its words. */
  const IN_WORD = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]/u;
  const MEMORY = `git-discuss:${location.pathname}`;

  const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
  const query = /** @type {HTMLInputElement} */ (document.getElementById("query"));
  const list = /** @type {HTMLElement} */ (document.getElementById("discussions"));
  const count = /** @type {HTMLElement} */ (document.getElementById("count"));
  const more = /** @type {HTMLElement} */ (document.getElementById("more"));
  const statuses = [...form.querySelectorAll("input")].filter((input) => input.type === "radio");
  const rows = [...list.querySelectorAll("li")].map((element) => {
    const link = /** @type {HTMLAnchorElement} */ (element.querySelector("a"));
    return { element, link, title: folded(link.text.normalize()), text: "", plain: "" };
  });

  /** @typedef {(typeof rows)[number]} Listed */
  /** @typedef {{plain: string, startsWord: boolean, endsWord: boolean}} Term */

  /** @type {"unasked" | "loading" | "loaded" | "missing"} */
  let wordsState = "unasked";
  let limit = BATCH;
  /** Where the reader was, until the rows are there to go back to. */
  let returnTo = 0;

  /**
   * In lower case and without accents. Each character keeps its place.
   * @param {string} text
   * @returns {string}
   */
  function folded(text) {
    return text.replaceAll("İ", "i").toLowerCase().replace(/[^ -~]/g, (letter) => {
      const plain = PLAIN.get(letter) ?? letter.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize();
      PLAIN.set(letter, plain.length === 1 ? plain : letter);
      return PLAIN.get(letter) ?? letter;
    });
  }

  /** The texts are the bulk of the index, so they are loaded only for a search. */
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
   * A term is found at the start of a word. One in quotes or in capitals must also end one.
   * @param {string} typed
   * @returns {Term[]}
   */
  function termsOf(typed) {
    const terms = [...typed.normalize().matchAll(/["“”]([^"“”]*)["“”]?|\S+/g)].map(([word, phrase]) => ({
      plain: folded((phrase ?? word).trim().replace(/\s+/g, " ")),
      startsWord: true,
      endsWord: phrase !== undefined || /^\p{Lu}+$/u.test(word),
    }));
    return terms.filter((term) => term.plain);
  }

  /**
   * @param {string} text
   * @param {Term} term
   * @returns {number} Where the text has it first, or -1.
   */
  function placeOf(text, { plain, startsWord, endsWord }) {
    /** @type {(at: number) => boolean} */
    const isInsideWord = (at) => IN_WORD.test(text[at - 1] ?? "") && IN_WORD.test(text[at] ?? "");
    let at = text.indexOf(plain);
    while (at >= 0 && ((startsWord && isInsideWord(at)) || (endsWord && isInsideWord(at + plain.length)))) {
      at = text.indexOf(plain, at + 1);
    }
    return at;
  }

  /**
   * The rows that hold every term, first those that have them all in their title.
   * @param {Term[]} terms
   * @returns {Listed[]}
   */
  function search(terms) {
    /** @type {(text: string) => boolean} */
    const holdsAll = (text) => terms.every((term) => placeOf(text, term) >= 0);
    const inTitle = new Set(rows.filter((row) => holdsAll(row.title)));
    return [...inTitle, ...rows.filter((row) => !inTitle.has(row) && holdsAll(row.plain))];
  }

  /**
   * Shows the words around the first term under a row.
   * @param {Listed} row
   * @param {Term | undefined} term
   */
  function quote({ element, text, plain }, term) {
    element.querySelector(".excerpt")?.remove();
    const at = term ? placeOf(plain, term) : -1;
    if (!term || at < 0) return;
    const end = at + term.plain.length;
    const mark = Object.assign(document.createElement("mark"), { textContent: text.slice(at, end) });
    const excerpt = Object.assign(document.createElement("p"), { className: "excerpt", dir: "auto" });
    const before = at > BEFORE ? text.slice(at - BEFORE, at).replace(/^\S* /, "… ") : text.slice(0, at);
    excerpt.append(before, mark, text.slice(end, end + AFTER).replace(/ \S*$/, " …"));
    element.append(excerpt);
  }

  /** @type {(row: Listed, status: string) => boolean} */
  const has = ({ element: { dataset } }, status) => !status || (status === "open" ? "open" in dataset : dataset.status === status);

  /** @returns {string} The chosen status; empty for all. */
  function chosenStatus() {
    return statuses.find((input) => input.checked)?.value ?? "";
  }

  function show() {
    let terms = termsOf(query.value);
    if (terms.length > 0 && wordsState === "unasked") loadWords();
    let matches = search(terms);
    if (matches.length === 0) {
      terms = terms.map((term) => ({ ...term, startsWord: term.endsWord }));
      matches = search(terms);
    }
    for (const input of statuses) {
      input.nextElementSibling?.replaceChildren(String(matches.filter((row) => has(row, input.value)).length));
    }
    const status = chosenStatus();
    const found = matches.filter((row) => has(row, status));
    const shown = found.slice(0, limit);
    for (const row of shown) quote(row, terms[0]);
    list.replaceChildren(...shown.map((row) => row.element));
    more.hidden = found.length <= limit;
    const share = terms.length > 0 || status ? `${found.length} of ` : "";
    const caveat = terms.length > 0 && wordsState === "missing" ? ", by title only: words.js is missing" : "";
    const total = `${share}${rows.length} discussion${rows.length === 1 ? "" : "s"}${caveat}`;
    count.textContent = wordsState === "loading" ? "Searching…" : total;
    if (returnTo > 0 && wordsState !== "loading") {
      scrollTo(0, returnTo);
      returnTo = 0;
    }
  }

  function writeAddress() {
    const view = { q: query.value, status: chosenStatus(), rows: limit > BATCH ? String(limit) : "" };
    history.replaceState(null, "", `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`);
  }

  function readAddress() {
    const view = new URLSearchParams(location.hash.slice(1));
    query.value = view.get("q") ?? "";
    limit = Number(view.get("rows")) || BATCH;
    (statuses.find((input) => input.value === view.get("status")) ?? statuses[0]).checked = true;
    show();
  }

  function recall() {
    /** @type {{hash: string, top: number} | null} */
    const left = JSON.parse(sessionStorage.getItem(MEMORY) ?? "null");
    if (!left || (location.hash && location.hash !== left.hash)) return;
    history.replaceState(null, "", left.hash || "#");
    returnTo = left.top;
    readAddress();
  }

  document.addEventListener("words", (event) => {
    const texts = new Map(/** @type {CustomEvent<[page: string, text: string][]>} */ (event).detail);
    for (const row of rows) {
      row.text = (texts.get(row.link.getAttribute("href") ?? "") ?? "").normalize().replace(/\s+/g, " ");
      row.plain = folded(row.text);
    }
    wordsState = "loaded";
    show();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    limit = BATCH;
    show();
    writeAddress();
  });
  more.addEventListener("click", () => {
    const first = limit;
    limit += BATCH;
    show();
    writeAddress();
    list.children[first]?.querySelector("a")?.focus();
  });
  window.addEventListener("hashchange", readAddress);
  window.addEventListener("pagehide", () => sessionStorage.setItem(MEMORY, JSON.stringify({ hash: location.hash, top: scrollY })));
  form.hidden = false;
  readAddress();
  // Last, since a browser may deny its storage.
  recall();
})();
