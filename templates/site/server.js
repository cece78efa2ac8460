// Speaking to `git discuss web` about this page's discussion. src/web/routes.rs is the other side.

/**
 * @typedef {{name: string, kind: string, destination: string, doing: string, text: string}} Voice
 * @typedef {{notes: string[], failures: string[], cost: string | null, diff: string | null, account: string | null, basis: string}} Done
 * @typedef {{key: string, runs_alone: boolean, voices?: {waiting: string | null, all: Voice[]}, done?: Done, error?: string}} Job
 */

const PAGE = location.pathname.split("/").slice(-2).join("/");

/**
 * @param {string} url
 * @param {object} [body]
 * @returns {Promise<string>} Rejects with words for the reader.
 */
async function ask(url, body) {
  // Without a referrer, some browsers would name no origin.
  /** @type {RequestInit} */
  const request = body ? { method: "POST", body: JSON.stringify(body), referrerPolicy: "same-origin" } : {};
  const response = await fetch(url, request).catch(() => {
    throw new Error("`git discuss web` does not answer. What you have typed is kept in this browser.");
  });
  const text = await response.text();
  if (response.ok) return text;
  const isPage = response.headers.get("content-type")?.startsWith("text/html");
  throw new Error((isPage && parse(text).getElementById("cause")?.textContent) || text);
}

/** @type {(html: string) => Document} */
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

/** @type {() => Promise<Document>} */
export const page = async () => parse(await ask(location.pathname));

/** @type {() => Promise<{version: string, jobs: Job[]}>} */
export const state = async () => JSON.parse(await ask(`../state?${PAGE}`));

/** @type {(form: object) => Promise<unknown>} */
export const act = (form) => ask(`../act?${PAGE}`, form);

/** @type {() => Promise<unknown>} */
export const cancel = () => ask(`../cancel?${PAGE}`, {});

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(error: unknown) => string} */
export const wordsOf = (error) => (error instanceof Error ? error.message : String(error));
