// Compares two revisions. The choice is kept in the address, so a link shares it.

(() => {
  const [from, to] = ["from", "to"].map((id) => /** @type {HTMLSelectElement} */ (document.getElementById(id)));
  const whole = /** @type {HTMLInputElement} */ (document.getElementById("whole"));
  const changes = /** @type {HTMLElement} */ (document.getElementById("changes"));
  /** @type {[text: string, firstRevision: number, firstWithout: number][]} */
  const lines = JSON.parse(document.getElementById("lines")?.textContent ?? "[]");
  const kept = [...from.options].filter((option) => !option.disabled);

  function show() {
    const rows = lines.flatMap(([text, first, end]) => {
      const [isOld, isNew] = [from, to].map(({ value }) => first <= Number(value) && Number(value) < end);
      return isOld || isNew ? [{ sign: isOld && isNew ? " " : isOld ? "-" : "+", text }] : [];
    });
    showChanges(changes, rows, whole.checked || from.value === to.value);
  }

  /** With no choice, today's text is compared with the one that was decided, or else with the one before it. */
  function readAddress() {
    const choice = new URLSearchParams(location.hash.slice(1));
    /** @type {(name: string) => HTMLOptionElement | undefined} */
    const chosen = (name) => kept.find((option) => option.value === choice.get(name));
    const newer = chosen("to") ?? kept.find((option) => "current" in option.dataset) ?? kept[0];
    const decided = choice.has("to") ? undefined : kept.find((option) => "decided" in option.dataset);
    to.value = newer.value;
    from.value = (chosen("from") ?? decided ?? kept[kept.indexOf(newer) - 1] ?? newer).value;
    show();
  }

  document.getElementById("choice")?.addEventListener("input", () => {
    history.replaceState(null, "", `#from=${from.value}&to=${to.value}`);
    show();
  });
  window.addEventListener("hashchange", readAddress);
  readAddress();
})();
