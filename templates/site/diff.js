// Shows how two texts differ, down to the word. Every text goes in as a text node.

/**
 * A line that both texts have (" "), only the old one ("-") or only the new one ("+"), or a gap ("@").
 * @typedef {{sign: string, text: string}} Row
 */

/**
 * Fills `target` with the changes. Unless `isWhole`, only a little of what is unchanged stands around each.
 * @type {(target: HTMLElement, rows: Row[], isWhole: boolean) => void}
 */
// oxlint-disable-next-line no-unused-vars -- A page from file:// cannot import, so others use this as a global.
const showChanges = (() => {
  /** The most pairs of words that one change is searched through. */
  const PATIENCE = 4_000_000;
  /** Unchanged lines on each side of a change. */
  const AROUND = 3;

  /**
   * @param {string} tag
   * @param {string} className
   * @param {(Node | string)[]} children
   * @returns {HTMLElement}
   */
  function element(tag, className, children) {
    const made = document.createElement(tag);
    made.className = className;
    made.dir = "auto";
    for (const child of children) made.append(child);
    return made;
  }

  /**
   * The words of both texts in order, each signed like a line. Wrapping is no change.
   * @param {string} oldText
   * @param {string} newText
   * @returns {Row[]}
   */
  function byWord(oldText, newText) {
    const [old, now] = [oldText, newText].map((text) => text.match(/\s*(?:[\p{L}\p{M}\p{N}]+|\S)/gu) ?? []);
    if (old.length * now.length > PATIENCE) return [{ sign: "-", text: oldText }, { sign: "+", text: `\n${newText}` }];
    const [oldWords, newWords] = [old, now].map((words) => words.map((word) => word.trim()));
    // How many words the rest of each text have in common.
    const shared = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
    for (let i = old.length - 1; i >= 0; i--) {
      for (let j = now.length - 1; j >= 0; j--) {
        shared[i][j] = oldWords[i] === newWords[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
      }
    }
    // Two texts that share only a stray word are easier to read one after the other.
    if (shared[0][0] * 3 < Math.min(old.length, now.length)) {
      return [{ sign: "-", text: oldText }, { sign: "+", text: `\n${newText}` }];
    }
    /** @type {Row[]} */
    const runs = [];
    for (let i = 0, j = 0; i < old.length || j < now.length; ) {
      const isKept = oldWords[i] === newWords[j];
      const sign = isKept ? " " : j === now.length || (i < old.length && shared[i + 1][j] >= shared[i][j + 1]) ? "-" : "+";
      const text = sign === "-" ? old[i] : now[j];
      if (sign !== "+") i++;
      if (sign !== "-") j++;
      const last = runs.at(-1);
      if (last?.sign === sign) last.text += text;
      else runs.push({ sign, text });
    }
    return joined(runs);
  }

  /**
   * A rewritten clause reads as one change, without the stray words that both versions happen to have.
   * @param {Row[]} runs
   * @returns {Row[]}
   */
  function joined(runs) {
    /** @type {Row[]} */
    const whole = [];
    let [old, now] = ["", ""];
    for (const [place, { sign, text }] of [...runs, { sign: " ", text: "" }].entries()) {
      const isStray = sign === " " && old !== "" && place + 1 < runs.length && !/\S\s+\S/.test(text);
      if (sign === "-" || isStray) old += text;
      if (sign === "+" || isStray) now += text;
      if (sign !== " " || isStray) continue;
      whole.push({ sign: "-", text: old }, { sign: "+", text: now }, { sign, text });
      [old, now] = ["", ""];
    }
    return whole.filter((run) => run.text);
  }

  /**
   * @param {Row[]} rows Lines that have changed, with none between them that has not.
   * @returns {HTMLElement}
   */
  function changed(rows) {
    const [old, now] = ["-", "+"].map((sign) => rows.filter((row) => row.sign === sign).map((row) => row.text).join("\n"));
    const parts = byWord(old, now).map(({ sign, text }) => (sign === " " ? text : element(sign === "-" ? "del" : "ins", "", [text])));
    return element("p", old === now ? "same" : "changed", parts);
  }

  /**
   * @param {Row[]} rows Unchanged lines.
   * @param {number} head How many of the first are shown.
   * @param {number} tail How many of the last.
   * @returns {HTMLElement[]}
   */
  function unchanged(rows, head, tail) {
    /** @type {(part: Row[]) => HTMLElement} */
    const lines = (part) => element("p", "same", [part.map((row) => `${row.text}\n`).join("")]);
    if (rows.length <= head + tail + 1) return [lines(rows)];
    const hidden = rows.slice(head, rows.length - tail);
    const heading = hidden.filter((row) => /^#{1,6} /.test(row.text)).at(-1)?.text.replace(/^#+ /, "");
    const summary = element("summary", "", [`${hidden.length} unchanged lines${heading && tail ? `, down to “${heading}”` : ""}`]);
    return [lines(rows.slice(0, head)), element("details", "", [summary, lines(hidden)]), lines(rows.slice(rows.length - tail))];
  }

  return (target, rows, isWhole) => {
    /** @type {(row: Row) => string} */
    const kind = (row) => (row.sign === "-" ? "+" : row.sign);
    /** @type {Row[][]} */
    const groups = [];
    for (const row of rows) {
      const last = groups.at(-1);
      if (last && kind(last[0]) === kind(row)) last.push(row);
      else groups.push([row]);
    }
    target.replaceChildren();
    for (const [place, group] of groups.entries()) {
      const head = isWhole ? group.length : place > 0 ? AROUND : 0;
      if (kind(group[0]) === "+") target.append(changed(group));
      else if (kind(group[0]) === "@") target.append(element("hr", "", []));
      else target.append(...unchanged(group, head, place + 1 < groups.length ? AROUND : 0));
    }
    if (!isWhole && !target.querySelector("ins, del")) target.prepend(element("p", "notice", ["No word differs."]));
  };
})();
