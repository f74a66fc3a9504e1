// From consent to thanks. The server says what is next, and the browser keeps what is unfinished.

const pad = new Pad($("canvas"), () => {
  const {tool, colour, width} = Object.fromEntries(new FormData($("tools")));
  return {tool, colour, width: Number(width)};
});
$("undo").onclick = () => pad.undo();
$("clear").onclick = () => pad.clear();
$("tools").onchange = ({target}) => {
  const {tool} = $("tools").elements;
  if (target.name === "colour" && tool.value === "eraser") tool.value = "pen";
  $("colour-name").textContent = $("tools").querySelector("[name=colour]:checked").ariaLabel;
};
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && !$("easel").hidden) pad.undo();
});

async function main() {
  if (!pad.readable) return show("unreadable");
  if (!(await resume(IDENTIFIER))) {
    await agree();
    keepToken(IDENTIFIER, await begin(IDENTIFIER));
  }
  let step = await ask("step");
  while (step.task !== "done") {
    try {
      step = await (step.task === "questions" ? answerQuestions() : makeAttempt(step));
      warn("");
    } catch (error) {
      if (![400, 409, 413, 422].includes(error.status)) throw error;
      step = await ask("step");
      warn(error.message);
    }
  }
  browser.drop(own("practised"));
  browser.drop(own("told of copying"));
  showCompletion(step);
  $("pseudonym").textContent = step.pseudonym;
  $("next-person").onclick = () => startAfresh(IDENTIFIER);
  show("thanks");
}

const own = (name) => `${token.split(".")[0]} ${name}`;

async function agree() {
  for (show("consent"); (await pressed("agree", "decline")) === "decline"; show("consent")) {
    show("declined");
    await pressed("reconsider");
  }
}

async function answerQuestions() {
  show("about-you");
  return ask("replies", {replies: Object.fromEntries(await submitted($("about-you").firstElementChild))});
}

async function once(name, act) {
  if (!browser.get(own(name))) await act();
  browser.set(own(name), true);
}

async function makeAttempt(step) {
  const key = own(`${step.task} ${step.brand}`);
  const draft = browser.get(key) ?? unsent[key] ?? {marks: [], seconds: 0};
  const keep = () => browser.set(key, (unsent[key] = draft));
  if (step.number === 1 && !draft.seconds) {
    if (step.task === "drawing") await once("practised", practise);
    else await once("told of copying", () => pause("copying"));
  }
  if (TIME_LIMIT && !draft.seconds) await pause("ready");
  if (draft.picture === undefined) draft.picture = await draw(step, draft, keep);
  keep();
  if (step.task === "drawing" && $("about-brand") && !draft.replies) draft.replies = await askAbout(step.name);
  keep();

  const {picture, seconds, replies} = draft, attempt = {task: step.task, brand: step.brand};
  const slow = setTimeout(() => show("saving"), 300);
  document.querySelector("main").inert = true;
  try {
    const next = await ask("attempt", {...attempt, picture, seconds, replies}, "Your drawing is kept here.");
    browser.drop(key);
    return next;
  } catch (error) {
    // What was refused is asked for again: the answers, or else the drawing.
    draft.replies = undefined;
    if (error.status !== 422) {
      draft.picture = undefined;
      draft.seconds = Math.min(draft.seconds, TIME_LIMIT ? Math.max(TIME_LIMIT - 5, 0) : Infinity);
    }
    error.status === 401 ? browser.drop(key) : keep();
    throw error;
  } finally {
    clearTimeout(slow);
    document.querySelector("main").inert = false;
  }
}
const unsent = {};  // For a browser that stores nothing.

function pause(screen) {
  show(screen);
  return pressed(`${screen}-go`);
}

async function askAbout(name) {
  const form = $("about-brand").firstElementChild;
  form.reset();
  for (const text of form.querySelectorAll("[data-text]")) {
    text.textContent = text.dataset.text.split("{brand}").join(name);
  }
  show("about-brand");
  return Object.fromEntries(await submitted(form));
}

function setUp({heading, count, logo, practice, progress}, marks, onchange) {
  $("prompt").textContent = heading;
  $("count").textContent = count;
  $("progress").value = progress;
  $("logo").hidden = !logo;
  if (logo) $("logo").src = logo;
  $("instructions").hidden = !practice;
  $("clock").textContent = "";
  $("done").textContent = practice ? "Start" : "Done";
  $("forgotten").hidden = practice;
  $("forgotten").textContent = logo ? "Skip this one" : "I don't remember";
  // The second half of a double tap must not answer for the next brand.
  $("forgotten").disabled = true;
  setTimeout(() => ($("forgotten").disabled = false), 400);
  $("tools").reset();
  $("colour-name").textContent = "Black";
  pad.onchange = () => {
    $("done").disabled = pad.empty && !practice;
    $("undo").disabled = !pad.marks.length;
    $("clear").disabled = pad.empty;
    onchange();
  };
  pad.load(marks);
  show("easel");
}

function practise() {
  setUp({heading: "Try the pen", count: "Practice: not saved", practice: true, progress: 0}, [], () => {});
  return pressed("done");
}

// Gives the picture, or null for none. `draft` follows the canvas and the clock.
async function draw({task, name, prompt, logo, number, total}, draft, keep) {
  const heading = task === "copy" ? `Copy this: ${name}` : prompt;
  setUp({heading, logo, count: `${number} of ${total}`, progress: (number - 1) / total}, draft.marks, keep);
  const start = Date.now() - 1000 * draft.seconds;
  let timer;
  const remembered = await new Promise((finish) => {
    const tick = () => {
      draft.seconds = Math.min(Math.max((Date.now() - start) / 1000, 0.001), TIME_LIMIT || Infinity);
      if (!TIME_LIMIT) return;
      const left = Math.ceil(TIME_LIMIT - draft.seconds);
      $("clock").textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`;
      $("clock").classList.toggle("late", left <= 10);
      if (!left) finish(true);
    };
    tick();
    timer = setInterval(tick, 200);
    window.onpagehide = document.onvisibilitychange = keep;
    $("done").onclick = () => finish(true);
    $("forgotten").onclick = () => {
      if (pad.empty || confirm("Throw this drawing away, and go on?")) finish(false);
    };
  });
  clearInterval(timer);
  window.onpagehide = document.onvisibilitychange = null;
  pad.lift();
  pad.onchange = () => {};
  return remembered && !pad.empty ? pad.toPng() : null;
}

run(main, IDENTIFIER);
