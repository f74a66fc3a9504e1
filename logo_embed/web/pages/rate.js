// One drawing after another. The next few are fetched ahead, and an answer is saved before moving on.

const UNDO = Symbol("undo");
const KEYS = "1234567890abcdefghijklmnopqrstuvwxyz";
const drawings = new Map();

// A point's key is its own digit. Where some point has none, all have letters.
const pointButtons = [...document.querySelectorAll(".points button")];
const digits = POINTS.map((point) => (point === "10" ? (POINTS.includes("0") ? "x" : "0") : point));
pointButtons.forEach((button, place) => {
  const key = digits.every((digit) => digit.length === 1) ? digits[place] : KEYS[10 + place];
  button.ariaKeyShortcuts = key;
  if (key !== button.value) button.append(make("kbd", {ariaHidden: "true"}, key));
});
let typed = false;  // Once a number has been, Backspace only corrects it.
if ($("slider")) {
  $("slider").oninput = $("slider").onpointerup = () => ($("number").value = POINTS[$("slider").value]);
  $("number").oninput = () => {
    typed = true;
    $("slider").value = POINTS.indexOf(String(Number($("number").value)));
  };
}

addEventListener("keydown", (event) => {
  const typing = typed && event.target === $("number");
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || !$("welcome").hidden) return;
  if (event.key === "Enter" && !$("ticks").hidden && !event.target.matches("button")) {
    event.preventDefault();
    return $("ticks").requestSubmit();
  }
  // On some keyboards the digits need Shift, so their place counts too.
  const keys = [event.key.toLowerCase(), /^Digit(\d)$/.exec(event.code)?.[1]];
  const target = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (each) => each.offsetParent && keys.includes(each.getAttribute("aria-keyshortcuts").toLowerCase()),
  );
  if (target && !typing) {
    event.preventDefault();
    target.click();
  }
});

// The second half of a double click would answer for a drawing that has not been seen yet.
$("answer").addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) {
    event.stopPropagation();
    event.preventDefault();
  }
}, true);

$("not-me")?.addEventListener("click", () => startAfresh(IDENTIFIER));

async function main() {
  if (!(await resume(IDENTIFIER))) {
    show("welcome");
    const form = $("welcome").firstElementChild;
    form.querySelector("input, button").focus();
    const name = (await submitted(form)).get("name");
    keepToken(IDENTIFIER, await begin(IDENTIFIER || name));
  }
  for (let step = await ask("step"); ; ) {
    step.hand.forEach(fetchDrawing);
    step = await (step.hand.length ? judge(step) : finish(step));
  }
}

// Gives null for one that cannot be shown.
function fetchDrawing(code) {
  const load = async (src, alt) => {
    const image = make("img", {src, alt});
    await image.decode().catch(() => {});
    return image;
  };
  const fetchIt = async () => {
    const {picture, logos, options} = await ask(`drawing/${code}`);
    const [image, ...others] = await Promise.all([
      load(picture, "The drawing"), ...logos.map((logo) => load(logo, "The true logo")),
    ]);
    return {image, logos: others, options};
  };
  if (!drawings.has(code)) {
    drawings.set(code, fetchIt().catch(() => drawings.delete(code) && null));
    if (drawings.size > 12) drawings.delete(drawings.keys().next().value);
  }
  return drawings.get(code);
}

async function judge({hand: [code], last, name, own, quota, covered, total}) {
  if ($("rater")) $("rater").textContent = name;
  const drawing = await fetchDrawing(code), count = (number) => number.toLocaleString("en");
  if (!drawing) return sleep(100).then(() => ask("step"));
  $("drawing").replaceChildren(drawing.image);
  $("logos").replaceChildren(...drawing.logos);
  $("logo-caption").textContent = drawing.logos[1] ? "The true logo: any of these" : "The true logo";
  $("progress").value = quota ? own / quota : covered / total;
  $("count").textContent = quota ? `${count(own + 1)} of ${count(quota)}`
    : `You have rated ${count(own)}. ` + (covered < total
      ? `In all, ${count(covered)} of ${count(total)} are done.`
      : "Every drawing has a rating, so these are second opinions.");
  if ($("bench").hidden) show("bench");

  // Each question may be taken back, to the one before it.
  const answers = [], questions = [askRating, () => askOption(drawing.options), () => askTicks(answers[1].ticks)];
  const wanted = () => (!drawing.options.length ? 1 : answers[1]?.ticks.length ? 3 : 2);
  while (answers.length < wanted()) {
    $("undo").disabled = !last && !answers.length;
    const answer = await Promise.race([questions[answers.length](), pressed("undo").then(() => UNDO)]);
    if (answer !== UNDO) answers.push(answer);
    else if (answers.pop() === undefined) return ask("undo", {drawing: last});
  }
  const [rating, option, ticked] = answers;
  return ask("verdict", {drawing: code, scale: SCALE, rating, choice: option?.id, ticked}, "Your answer is kept here.");
}

function pose(id, question) {
  for (const each of ["scale", "options", "ticks"]) $(each).hidden = each !== id;
  $("question").textContent = question;
  $("question").focus({preventScroll: true});
}

async function askRating() {
  if ($("scale").hidden) scrollTo(0, 0);
  pose("scale", PROMPT);
  if (pointButtons.length) {
    return new Promise((resolve) => pointButtons.forEach((each) => (each.onclick = () => resolve(each.value))));
  }
  $("scale").reset();
  typed = false;
  if (matchMedia("(hover: hover)").matches) $("number").focus({preventScroll: true});
  await submitted($("scale"));
  return POINTS.find((point) => Math.abs(point - $("number").value) < 1e-6);
}

const label = ({label, picture}, key) => [
  key && make("kbd", {ariaHidden: "true"}, key), picture && make("img", {src: picture, alt: ""}),
  make("span", {className: /^part \d+$/.test(label) ? "unseen" : ""}, label),
];

function askOption(options) {
  pose("options", "What is it a drawing of?");
  return new Promise((resolve) => {
    $("options").replaceChildren(...options.map((option, place) =>
      make("button", {ariaKeyShortcuts: KEYS[place], onclick: () => resolve(option)}, ...label(option, KEYS[place]))));
  });
}

async function askTicks(ticks) {
  const boxes = ticks.map(({id}, place) =>
    make("input", {type: "checkbox", name: "ticked", value: id, ariaKeyShortcuts: KEYS[place]}));
  const clash = (...ids) => ids.includes("near_perfect") || ids.every((id) => /^(wrong|no)_colour/.test(id));
  $("ticks").onchange = ({target}) => {
    for (const box of boxes) if (box !== target && clash(box.value, target.value)) box.checked = false;
  };
  const labels = ticks.map((tick, place) => make("label", {}, boxes[place], ...label(tick, KEYS[place])));
  $("faults").replaceChildren(...labels.filter((_, place) => !ticks[place].picture));
  $("parts").replaceChildren(...labels.filter((_, place) => ticks[place].picture));
  $("parts-heading").hidden = !$("parts").children.length;
  pose("ticks", "Tick all that are true, if any");
  return (await submitted($("ticks"))).getAll("ticked");
}

async function finish(step) {
  $("ending").textContent = step.own ? "Thank you" : "Nothing to rate yet";
  $("summary").textContent = step.own
    ? `You have rated ${step.own.toLocaleString("en")}, and all your answers are saved. There are no more for you.`
    : "Please come back when people have drawn.";
  showCompletion(step);
  $("undo-last").hidden = !step.last;
  $("undo-last").ariaKeyShortcuts = "Backspace";
  $("look-again").hidden = step.quota && step.own >= step.quota;
  show("thanks");
  return (await pressed("undo-last", "look-again")) === "undo-last" ? ask("undo", {drawing: step.last}) : ask("step");
}

run(main, IDENTIFIER);
