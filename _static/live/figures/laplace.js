// Section 4.5: Laplace's posterior and its prediction, beside the exact ones. There is one input.
"use strict";

{
  const { range, linspace, sum, dot, phi, solve, sigmoid, softplus, linear, newton } = Live.maths;
  const INPUTS = linspace(-5, 5, 51);
  const MASSES = [0.5, 0.95];
  const DEPTH = 12; // the grid reaches to where the log posterior has fallen by this much

  function laplace(points, alpha) {
    const { w, error, hessian } = newton(points, [alpha, alpha]).at(-1);
    const covariance = [[1, 0], [0, 1]].map((unit) => solve(hessian, unit)); // (4.143)
    const predict = (x) => {
      const variance = dot(phi(x), covariance.map((row) => dot(row, phi(x)))); // (4.150)
      return sigmoid(linear(w)(x) / Math.sqrt(1 + (Math.PI * variance) / 8)); // (4.155)
    };
    return { w, error, covariance, predictions: INPUTS.map((x) => predict([x])) };
  }

  /** The smallest box round these cells, widened by a margin on each axis. */
  const boxRound = (cells, margins) =>
    margins.map((margin, i) => {
      const values = cells.map(({ w }) => w[i]);
      return [Math.min(...values) - margin, Math.max(...values) + margin];
    });

  /** The exact posterior, as the masses of a grid's cells, largest first. */
  function exact(points, alpha, mode) {
    const fall = ([w0, w1]) => {
      let error = (alpha * (w0 ** 2 + w1 ** 2)) / 2;
      for (const { x, t } of points) error += softplus((1 - 2 * t) * (w0 + w1 * x[0])); // (4.142)
      return error - mode.error;
    };
    // The posterior is no wider than the prior. Each grid shows where the next should lie.
    const reach = Math.sqrt((2 * DEPTH) / alpha);
    let box = mode.w.map((centre) => [centre - reach, centre + reach]);
    let cells;
    for (const n of [31, 31, 31, 71]) {
      const [us, vs] = box.map((limits) => linspace(...limits, n));
      cells = us.flatMap((u) => vs.map((v) => ({ w: [u, v], fall: fall([u, v]) })));
      cells = cells.filter((cell) => cell.fall < DEPTH);
      box = boxRound(cells, [2 * (us[1] - us[0]), 2 * (vs[1] - vs[0])]);
    }
    cells.sort((a, b) => a.fall - b.fall);
    const total = sum(cells, (cell) => Math.exp(-cell.fall));
    let held = 0;
    for (const cell of cells) cell.held = held += cell.mass = Math.exp(-cell.fall) / total;
    const predict = (x) => sum(cells, ({ w, mass }) => mass * sigmoid(w[0] + w[1] * x)); // (4.145)
    return {
      fall,
      levels: MASSES.map((mass) => cells.find((cell) => cell.held >= mass).fall),
      extent: boxRound(cells.filter((cell) => cell.held < 0.98), [0, 0]),
      predictions: INPUTS.map(predict),
    };
  }

  /** Evenly spaced inputs, labelled so that the share of C₁ follows a sigmoid. */
  function manyPoints() {
    let owed = 0.5;
    return range(56).map((n) => {
      const x = (n - 27.5) / 7;
      owed += sigmoid(0.8 * x);
      const t = Math.floor(owed);
      owed -= t;
      return { x: [x], t };
    });
  }

  Live.figure("laplace", {
    panels: [
      {
        labels: ["x", "p(C₁ | x)"],
        limits: [[-5, 5], [-0.1, 1.1]],
        height: 280,
        description: "The points, at the heights of their labels, and three predictive curves",
      },
      {
        labels: ["Bias w₀", "Slope w₁"],
        limits: [[-1, 1], [-1, 1]],
        height: 260,
        description: "The regions that hold 50% and 95% of each posterior",
      },
    ],
    legend: { solid: "Exact", "green dashed": "Laplace", "pink dotted": "MAP" },
    sliders: { alpha: { label: "Prior α", values: [0.01, 0.03, 0.1, 0.3, 1, 3, 10], start: 0.1 } },
    presets: {
      Separable: (start) => start.map(({ x }) => ({ x, t: Number(x[0] > 0) })),
      "Many points": manyPoints,
      "No points": () => [],
    },

    fit(points, { alpha }) {
      const gaussian = laplace(points, alpha);
      return { inputs: INPUTS, laplace: gaussian, exact: exact(points, alpha, gaussian) };
    },

    draw({ laplace, exact }, [data, weights]) {
      const { w, covariance } = laplace;
      const map = INPUTS.map((x) => sigmoid(linear(w)([x])));
      const curve = (heights, look) => data.curves([INPUTS.map((x, n) => [x, heights[n]])], look);
      curve(exact.predictions, "solid");
      curve(laplace.predictions, "green dashed");
      curve(map, "pink dotted");

      const view = exact.extent.map(([low, high], i) => {
        const reach = 2.8 * Math.sqrt(covariance[i][i]);
        return [Math.min(low, w[i] - reach), Math.max(high, w[i] + reach)];
      });
      weights.clear(...view);
      MASSES.forEach((mass, n) => {
        weights.contour(exact.fall, exact.levels[n], "solid", 51);
        weights.ellipse(w, covariance, Math.sqrt(-2 * Math.log(1 - mass)), "green dashed");
      });
      weights.circle(w, 2, "pink");

      const atEnd = [exact.predictions, laplace.predictions, map].map((p) => p.at(-1));
      return {
        numbers: [
          ["", "Exact", "Laplace", "MAP"],
          ["p(C₁ | x = 5)", ...atEnd.map((p) => Live.format(p, 3))],
        ],
        notes: [
          `The contours hold 50% and 95% of each posterior. Its mode is w = ${Live.format(w)}.`,
        ],
      };
    },
  });
}
