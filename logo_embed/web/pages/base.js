// What every page shares: showing one screen, remembering, and asking the server until it answers.

const $ = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const forever = new Promise(() => {});

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function show(id) {
  for (const screen of document.querySelectorAll("main > section")) screen.hidden = screen.id !== id;
  $(id).querySelector("h1")?.focus({preventScroll: true});
  scrollTo(0, 0);
}

function warn(text) {
  $("trouble").textContent = text;
  $("trouble").hidden = !text;
}

// Gives the id of the first of these buttons that is pressed.
function pressed(...ids) {
  return new Promise((resolve) => ids.forEach((id) => ($(id).onclick = () => resolve(id))));
}

function submitted(form) {
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(new FormData(form));
    };
  });
}

// A browser's store, by this page's link. Where that is blocked or full, the page still works.
function openStorage(store) {
  const attempt = (act) => {
    try { return act(window[store]); } catch { return null; }
  };
  const key = (name) => `${location.pathname} ${name}`;
  return {
    get: (name) => attempt((s) => JSON.parse(s.getItem(key(name)))),
    set: (name, value) => superseded || attempt((s) => s.setItem(key(name), JSON.stringify(value))),
    drop: (name) => attempt((s) => s.removeItem(key(name))),
  };
}
const browser = openStorage("localStorage"), tab = openStorage("sessionStorage");

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let token = null, superseded = false;

// A request may be sent again and again, since the server stores each thing once.
async function ask(path, body, reassurance = "") {
  for (let tries = 0; ; tries++) {
    if (superseded) await forever;
    let cause = "There is no connection to the study.";
    try {
      const response = await fetch(path, {
        method: body ? "POST" : "GET",
        headers: {"Content-Type": "application/json", "X-Token": token ?? ""},
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout?.(20000 * (1 + Math.min(tries, 5))),
      });
      // The researcher has changed what is asked. Unfinished work outlasts the reload.
      if (![null, EDITION].includes(response.headers.get("X-Edition")) && path !== "begin") {
        location.reload();
        await forever;
      }
      if (response.ok) {
        const answer = await response.json();
        if (tries) warn("");
        return answer;
      }
      const {error} = await response.json().catch(() => ({}));
      if (response.status < 500 && ![404, 408, 429].includes(response.status)) {
        throw new Refusal(response.status, error ?? "The study could not take that.");
      }
      cause = error ?? cause;
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    warn(`${cause} ${reassurance} This page keeps trying, so please leave it open.`);
    await sleep(Math.min(500 * 2 ** tries, 4000) * (0.75 + Math.random() / 2));
  }
}

// Tokens are kept by identifier, so that two people's links in one browser stay apart.
const tokenKey = (identifier) => `token ${identifier}`;

function keepToken(identifier, value) {
  token = value;
  for (const each of [browser, tab]) each.set(tokenKey(identifier), value);
  // Only someone's newest tab goes on. The clock of an older one would answer for them.
  const channel = new BroadcastChannel(location.pathname);
  channel.postMessage(token);
  channel.onmessage = ({data}) => {
    if (data !== token) return;
    superseded = document.querySelector("main").hidden = true;
    warn("You have opened this study in another tab. Go on there, or load this page again.");
  };
}

async function begin(identifier) {
  const nonce = crypto.getRandomValues(new Uint32Array(4)).join("-").padEnd(16, "-");
  return (await ask("begin", {identifier, nonce})).token;
}

function startAfresh(identifier) {
  for (const each of [browser, tab]) each.drop(tokenKey(identifier));
  location.reload();
}

// A reload carries on at once. Whoever opens the link anew may be someone else, unless it names them.
async function resume(identifier) {
  const own = tab.get(tokenKey(identifier)), earlier = own ?? browser.get(tokenKey(identifier));
  const anew = !own || performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (earlier && anew && !identifier) {
    show("back");
    if ((await pressed("carry-on", "someone-else")) === "someone-else") return false;
  }
  if (earlier) keepToken(identifier, earlier);
  return Boolean(earlier);
}

function showCompletion({code, link}) {
  $("code").textContent = code ?? "";
  $("link").href = link ?? "";
  [$("code-line").hidden, $("link-line").hidden] = [!code, !link];
}

function run(main, identifier) {
  main().catch((error) => {
    if (error.status === 401) return startAfresh(identifier);
    warn(error instanceof Refusal ? error.message : "Something went wrong. Please load the page again.");
    throw error;
  });
}
