// The canvas. A drawing is a list of marks, so that it can be undone, stored and painted again.

const SIDE = 768, SENT_SIDE = 448;
const LIKE = 48;  // Of 255. A fill spreads over pixels that are this like the one it starts on.

class Pad {
  marks = [];
  onchange = () => {};
  #pointer = null;  // The one that is drawing. A palm beside it does nothing.
  #stylus = false;  // Once one has been seen, touches are a resting hand.
  #filled = null;  // The pixels as they were after the last fill, which is slow to repeat.

  // `choose` gives the tool, the colour and the width that are chosen.
  constructor(canvas, choose) {
    canvas.width = canvas.height = SIDE;
    this.canvas = canvas;
    this.context = canvas.getContext("2d", {willReadFrequently: true});
    this.context.lineCap = this.context.lineJoin = "round";
    // Or a quick stroke counts as a swipe, and the browser takes the next tap for stopping it.
    canvas.addEventListener("touchstart", (event) => event.preventDefault(), {passive: false});
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => this.#press(event, choose());
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (event.pointerId === this.#pointer?.pointerId) this.lift();
    };
  }

  // Some browsers guard against tracking by handing over noise in place of a canvas.
  get readable() {
    this.#paint({tool: "clear"});
    return this.context.getImageData(0, 0, 16, 1).data.every((value) => value > 250);
  }

  get empty() {
    const last = this.marks.findLast((mark) => mark.tool === "clear" || mark.colour !== "#ffffff");
    return !last || last.tool === "clear";
  }

  load(marks) {
    [this.marks, this.#filled, this.#pointer] = [marks, null, null];
    if (!marks.length) this.#stylus = false;
    this.#repaint();
    this.onchange();
  }

  undo() {
    this.lift();
    if (this.marks.pop()?.tool === "fill") this.#filled = null;
    this.#repaint();
    this.onchange();
  }

  clear() {
    if (!this.empty) this.#add({tool: "clear"});
  }

  lift() {
    if (!this.#pointer) return;
    this.#pointer = null;
    this.#repaint();
    this.onchange();
  }

  // As base64.
  toPng() {
    const small = make("canvas", {width: SENT_SIDE, height: SENT_SIDE}), context = small.getContext("2d");
    context.imageSmoothingQuality = "high";
    context.drawImage(this.canvas, 0, 0, SENT_SIDE, SENT_SIDE);
    return small.toDataURL("image/png").split(",")[1];
  }

  #add(mark) {
    this.marks.push(mark);
    this.#paint(mark, this.marks.length);
    this.onchange();
  }

  #press(event, {tool, colour, width}) {
    if (event.pointerType === "pen") {
      this.#stylus = true;
      if (this.#pointer?.pointerType === "touch") this.undo();
    }
    const erasing = tool === "eraser" || event.button === 5;  // The back end of a stylus.
    if (this.#pointer || (event.button && event.button !== 5)) return;
    if (this.#stylus && event.pointerType === "touch") return;
    event.preventDefault();
    const points = [this.#locate(event)];
    if (tool === "fill" && !erasing) return this.#add({tool, colour, points});
    this.#pointer = event;
    this.canvas.setPointerCapture(event.pointerId);
    this.#add({tool: "pen", points, ...(erasing ? {colour: "#ffffff", width: 2.5 * width} : {colour, width})});
  }

  #move(event) {
    if (event.pointerId !== this.#pointer?.pointerId) return;
    const mark = this.marks.at(-1), start = mark.points.length - 1, between = event.getCoalescedEvents?.();
    for (const each of between?.length ? between : [event]) {
      const [x, y] = this.#locate(each), [lastX, lastY] = mark.points.at(-1);
      if (Math.hypot(x - lastX, y - lastY) >= 2) mark.points.push([x, y]);
    }
    this.#paint({...mark, points: mark.points.slice(start)});
  }

  #locate({clientX, clientY}) {
    const {left, top, width, height} = this.canvas.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((v) => Math.round(v * SIDE * 2) / 2);
  }

  #repaint() {
    const start = this.#filled?.count ?? 0;
    if (start) this.context.putImageData(this.#filled.pixels, 0, 0);
    else this.#paint({tool: "clear"});
    this.marks.slice(start).forEach((mark, place) => this.#paint(mark, start + place + 1));
  }

  // `count` is how many marks there are with this one.
  #paint({tool, colour = "#ffffff", width, points}, count) {
    const context = this.context;
    context.fillStyle = context.strokeStyle = colour;
    if (tool === "clear") return context.fillRect(0, 0, SIDE, SIDE);
    if (tool === "fill") {
      const pixels = context.getImageData(0, 0, SIDE, SIDE);
      flood(pixels.data, points[0], [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)));
      context.putImageData(pixels, 0, 0);
      this.#filled = {pixels, count};
      return;
    }
    context.beginPath();
    context.arc(...points[0], width / 2, 0, 2 * Math.PI);
    context.fill();
    context.lineWidth = width;
    context.beginPath();
    for (const point of points) context.lineTo(...point);
    context.stroke();
  }
}

// Paints the area around a point, and one pixel beyond, where a line's soft edge would leave a halo.
function flood(data, point, colour) {
  const [x, y] = point.map((value) => Math.min(Math.max(Math.floor(value), 0), SIDE - 1));
  const start = y * SIDE + x, old = data.slice(4 * start, 4 * start + 3);
  const seen = new Uint8Array(SIDE * SIDE), waiting = [start];
  const reach = (pixel) => {
    if (!seen[pixel]) waiting.push(pixel);
    seen[pixel] = 1;
  };
  for (seen[start] = 1; waiting.length; ) {
    const pixel = waiting.pop();
    let inside = true;
    for (let channel = 0; channel < 3; channel++) {
      inside &&= Math.abs(data[4 * pixel + channel] - old[channel]) <= LIKE;
      data[4 * pixel + channel] = colour[channel];
    }
    if (!inside) continue;
    if (pixel % SIDE) reach(pixel - 1);
    if ((pixel + 1) % SIDE) reach(pixel + 1);
    if (pixel >= SIDE) reach(pixel - SIDE);
    if (pixel < SIDE * (SIDE - 1)) reach(pixel + SIDE);
  }
}
