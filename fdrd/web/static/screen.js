// Talking to the server, and showing what it answers.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

let fading;

export function say(text, isError = false) {
  const toast = $("#toast");
  toast.textContent = text;
  toast.className = isError ? "shown error" : text && "shown";
  clearTimeout(fading);
  fading = setTimeout(() => (toast.className = ""), isError ? 15000 : 4000);
}

export async function request(url, options = {}) {
  const answer = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer. Start it again with fdrd serve.");
  });
  if (answer.ok || answer.headers.get("content-type")?.startsWith("text/html")) return answer;
  const { detail } = await answer.json().catch(() => ({ detail: `the server failed (${answer.status}).` }));
  throw Object.assign(new Error(sentence(detail)), { isRefusal: true });
}

export async function call(method, url, body) {
  const options = { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return (await request(url, options)).json();
}

async function fetchScreen(url, options) {
  return new DOMParser().parseFromString(await (await request(url, options)).text(), "text/html");
}

function replaceScreen(page) {
  $("main").replaceWith(page.querySelector("main"));
  $("header nav").replaceWith(page.querySelector("header nav"));
  document.title = page.title;
}

const announce = (stop) => document.dispatchEvent(new CustomEvent("shown", { detail: { stop } }));

// Put another screen, or this one as it is now, in place.
export async function show(url = location.href, options = {}) {
  replaceScreen(await fetchScreen(url, options));
  const isSame = new URL(url, location).pathname === location.pathname;
  history[isSame ? "replaceState" : "pushState"](null, "", url);
  if (!isSame) scrollTo(0, 0);
  announce(-1);
}

// Renew this screen unasked, keeping the focus. It gives way to whatever the user does meanwhile, and then
// returns false. It leaves the history alone, since writing to that would cancel a link that is being followed.
export async function renew() {
  const main = $("main");
  const page = await fetchScreen(location.href);
  if (!main.isConnected || isInUse()) return false;
  const stop = $$("a[href], button, input", main).indexOf(document.activeElement);
  replaceScreen(page);
  announce(stop);
  return true;
}

export const isInUse = () => isBusy() || Boolean($("dialog[open], [name=faces]:checked, main :active"));

// One thing at a time: a key that comes early must not judge a face that has not been seen.
export async function exclusively(work, complain = (text) => say(text, true)) {
  if (isBusy()) return;
  document.body.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    complain(error.message);
  } finally {
    document.body.ariaBusy = null;
  }
}

export const isBusy = () => document.body.ariaBusy === "true";
