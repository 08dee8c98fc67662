// Section 4.3.3: Newton's method for logistic regression, one step at a time.
"use strict";

{
  const { sigmoid, linear, separation, newton, requireBothClasses } = Live.maths;
  const { isFlat, FLAT, SEPARATED } = Live.maths;
  const STEPS_WITHOUT_END = 15; // how many to show where there is no minimum
  const size = ({ w }) => Math.hypot(w[1], w[2]);

  Live.figure("newton", {
    panels: [
      { ...Live.PLANE, description: "The points, and the probability of class 1 after this step" },
      {
        labels: ["Step", "‖(w₁, w₂)‖"],
        limits: [[0, 10], [0, 1]],
        height: 170,
        description: "The size of the weights after each step",
      },
    ],
    legend: { solid: "p = 0.5", "thin dashed": "0.1 and 0.9", dotted: "A step before" },
    step: "Step",
    sliders: { alpha: { label: "Prior α", values: [0, 0.001, 0.01, 0.1, 1, 10, 100], start: 0 } },
    presets: {
      Separable: (start) => start.filter(({ x, t }) => (x[0] + x[1]) * (2 * t - 1) > 0.5),
      "A wrong label": (start) => [...start, { x: [4, 4], t: 0 }],
    },

    fit(points, { alpha }) {
      requireBothClasses(points);
      const separated = SEPARATED[separation(points)];
      const endless = Boolean(separated) && !alpha;
      const ifCollinear =
        `${separated}, so maximum likelihood has no finite weights. As the points lie on one ` +
        "line, the Hessian is singular and Newton's method cannot start. Set α above 0.";
      const path = endless
        ? newton(points, [0, 0, 0], STEPS_WITHOUT_END, ifCollinear)
        : newton(points, [0, alpha, alpha]);
      return { path, separated, endless };
    },

    draw({ path, separated, endless }, [plane, trace], step) {
      const { w, error, gradient } = path[step];
      plane.shade((x) => sigmoid(linear(w)(x)));
      for (const odds of [1 / 9, 9]) plane.line(w, "thin dashed", Math.log(odds));
      if (step) plane.line(path[step - 1].w, "dotted");
      plane.line(w, "solid");

      const sizes = path.map((iterate, n) => [n, size(iterate)]);
      const top = Math.max(1, ...path.map(size));
      trace.clear([-0.5, Math.max(5, path.length - 0.5)], [-0.1 * top, 1.1 * top]);
      trace.curves([sizes], "green");
      trace.circle(sizes[step], 4, "solid");

      const note = endless
        ? `${separated}, so maximum likelihood has no finite weights. The error ` +
          `falls for ever as they grow; the run was cut off after ${path.length - 1} steps. ` +
          "Set α above 0."
        : separated && `${separated}, but the prior gives the error a minimum.`;
      return {
        numbers: [
          ["w", Live.format(w)],
          ["Error", Live.format(error, 6)],
          ["‖Gradient‖", Math.hypot(...gradient).toExponential(1).replace("-", "−")],
        ],
        notes: [note, isFlat(path.at(-1).w) && FLAT],
      };
    },
  });
}
