// A pair of axes to draw on, in the units of the data. A mark's look is a class of live.css.
"use strict";

{
  const { range, linspace, dot, add } = Live.maths;
  const WIDTH = 340;
  const MARGIN = { left: 50, right: 14, top: 14, bottom: 42 };
  const SHADES = 120; // pixels along each side of the shading

  function svg(parent, tag, attributes, text = "") {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    return parent.appendChild(node);
  }

  /** A few round numbers from low to high. */
  function ticks([low, high]) {
    const decade = 10 ** Math.floor(Math.log10((high - low) / 5));
    const step = [1, 2, 5, 10].map((k) => k * decade).find((s) => (high - low) / s <= 5);
    const first = Math.ceil(low / step);
    return range(Math.floor(high / step) - first + 1).map((i) => +((first + i) * step).toFixed(9));
  }

  Live.Panel = class {
    constructor(parent, { labels, description, height = 332 }) {
      Object.assign(this, { labels, height });
      this.element = parent.appendChild(document.createElement("div"));
      this.element.className = "live-panel";
      const viewBox = `0 0 ${WIDTH} ${height}`;
      this.root = svg(this.element, "svg", { viewBox, role: "img", "aria-label": description });
      this.box = {
        x: MARGIN.left,
        y: MARGIN.top,
        width: WIDTH - MARGIN.left - MARGIN.right,
        height: height - MARGIN.top - MARGIN.bottom,
      };
    }

    /** Wipe the panel, and draw axes with these limits. */
    clear(xlim, ylim) {
      Object.assign(this, { xlim, ylim });
      const { x, y, width, height } = this.box;
      const text = (label, attributes) =>
        svg(this.root, "text", attributes, String(label).replace("-", "−"));
      this.root.replaceChildren();
      // An inner svg clips what is drawn in it.
      this.marks = svg(this.root, "svg", { ...this.box, viewBox: `${x} ${y} ${width} ${height}` });
      svg(this.root, "rect", { ...this.box, class: "frame" });
      for (const u of ticks(xlim)) text(u, { x: this.place([u, 0])[0], y: y + height + 12 });
      for (const v of ticks(ylim)) text(v, { x: x - 5, y: this.place([0, v])[1], class: "end" });
      text(this.labels[0], { x: x + width / 2, y: this.height - 11 });
      text(this.labels[1], { transform: `translate(10 ${y + height / 2}) rotate(-90)` });
    }

    place([u, v]) {
      const share = (value, [low, high]) => (value - low) / (high - low);
      const { x, y, width, height } = this.box;
      return [x + width * share(u, this.xlim), y + height * (1 - share(v, this.ylim))];
    }

    /** The place of a datum as CSS, for an element laid over the panel. */
    offsets(at) {
      const [x, y] = this.place(at);
      return { left: `${(100 * x) / WIDTH}%`, top: `${(100 * y) / this.height}%` };
    }

    /** The datum under the pointer. */
    locate({ clientX, clientY }) {
      const frame = this.root.querySelector(".frame").getBoundingClientRect();
      const between = ([low, high], share) => low + (high - low) * share;
      return [
        between(this.xlim, (clientX - frame.left) / frame.width),
        between(this.ylim, (frame.bottom - clientY) / frame.height),
      ];
    }

    curves(curves, look) {
      const d = curves.map((curve) => `M${curve.map((at) => this.place(at)).join("L")}`).join("");
      svg(this.marks, "path", { d, class: `mark ${look}` });
    }

    circle(at, r, look) {
      const [cx, cy] = this.place(at);
      svg(this.marks, "circle", { cx, cy, r, class: `mark ${look}` });
    }

    /** The line on which w₀ + w₁x₁ + w₂x₂ equals `level`. */
    line([w0, ...w], look, level = 0) {
      const length = Math.hypot(...w);
      if (length < 1e-9) return;
      const foot = add([0, 0], w, (level - w0) / dot(w, w));
      this.curves([[-10, 10].map((end) => add(foot, [-w[1], w[0]], end / length))], look);
    }

    /** A Gaussian's contour at `radius` standard deviations: a circle times its Cholesky factor. */
    ellipse(mean, [[a, b], [, c]], radius, look) {
      const L = [[Math.sqrt(a), 0], [b / Math.sqrt(a), Math.sqrt(c - (b * b) / a)]];
      const circle = linspace(0, 2 * Math.PI, 73).map((s) => [Math.cos(s), Math.sin(s)]);
      this.curves([circle.map((z) => add(mean, L.map((row) => dot(row, z)), radius))], look);
    }

    /** The curve on which f equals `level`, from where it crosses the edges of a grid's cells. */
    contour(f, level, look, n = 81) {
      const [us, vs] = [linspace(...this.xlim, n), linspace(...this.ylim, n)];
      const grid = us.map((u) => vs.map((v) => ({ at: [u, v], z: f([u, v]) - level })));
      const pieces = [];
      for (const i of range(n - 1)) {
        for (const j of range(n - 1)) {
          const corners = [grid[i][j], grid[i + 1][j], grid[i + 1][j + 1], grid[i][j + 1]];
          const cuts = [];
          corners.forEach((p, k) => {
            const q = corners[(k + 1) % 4];
            if (p.z > 0 !== q.z > 0) cuts.push(add(p.at, add(q.at, p.at, -1), p.z / (p.z - q.z)));
          });
          while (cuts.length) pieces.push(cuts.splice(0, 2));
        }
      }
      this.curves(pieces, look);
    }

    /** Tint the panel by the probability of C₁. Where that is one half, the page shows through. */
    shade(probability) {
      const style = getComputedStyle(this.element);
      const colours = ["--c2", "--c1"].map((name) => style.getPropertyValue(name).split(","));
      const image = new ImageData(SHADES, SHADES);
      const us = linspace(...this.xlim, SHADES);
      linspace(...this.ylim, SHADES).reverse().forEach((v, row) => {
        us.forEach((u, column) => {
          const p = probability([u, v]);
          const pixel = [...colours[p > 0.5 ? 1 : 0], 140 * Math.abs(p - 0.5)];
          image.data.set(pixel, 4 * (row * SHADES + column));
        });
      });
      const canvas = document.createElement("canvas");
      canvas.width = canvas.height = SHADES;
      canvas.getContext("2d").putImageData(image, 0, 0);
      svg(this.marks, "foreignObject", this.box).append(canvas);
    }
  };
}
