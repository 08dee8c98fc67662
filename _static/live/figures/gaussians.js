// Section 4.2: Gaussian classes with one covariance (LDA), and with one each (QDA).
"use strict";

{
  const { dot, add, matrix, determinant, solve, sigmoid, linear, mistakes } = Live.maths;
  const { attempt, requireBothClasses, classMoments, sharedGaussianWeights } = Live.maths;
  const { settled, isFlat } = Live.maths;
  const FLAT = "The class means coincide, so LDA finds no direction and no straight boundary.";
  const REMEDY = "Raise the ridge, which is added to every variance, or add points.";

  function lda(points, ridge) {
    const ifSingular = `LDA has no fit: the pooled covariance is singular. ${REMEDY}`;
    const w = sharedGaussianWeights(points, ridge, ifSingular);
    return { w, logOdds: linear(w), note: isFlat(w) && FLAT };
  }

  function qda(points, ridge) {
    const classes = classMoments(points).map(({ N, mean, S }, t) => {
      const ifSingular =
        `QDA has no fit: the points of C${"₂₁"[t]} lie on one line, ` +
        `so its covariance is singular. ${REMEDY}`;
      const Sigma = matrix(2, (i, j) => S[i][j] + ridge * (i === j));
      const precision = [[1, 0], [0, 1]].map((unit) => solve(Sigma, unit, ifSingular));
      return { mean, Sigma, precision, constant: Math.log(N) - Math.log(determinant(Sigma)) / 2 };
    });
    const score = ({ mean, precision }, x) => {
      const d = add(x, mean, -1);
      return -dot(d, precision.map((row) => dot(row, d))) / 2;
    };
    const [c2, c1] = classes;
    const logOdds = (x) => score(c1, x) + c1.constant - score(c2, x) - c2.constant; // (4.58)
    const parameters = ({ mean, Sigma }) => [...mean, ...Sigma.flat()];
    const differ = add(parameters(c1), parameters(c2), -1).some(settled);
    const note = !differ && "Both classes have the same Gaussian, so QDA has no boundary.";
    return { classes, logOdds, note };
  }

  const ofClass = (points, label) => points.filter(({ t }) => t === label);

  function centred(points) {
    const means = classMoments(points).map(({ mean }) => mean);
    return points.map(({ x, t }) => ({ x: add([t / 2, 0], add(x, means[t], -1), t ? 0.9 : 1.7), t }));
  }

  Live.figure("gaussians", {
    panels: [{ ...Live.PLANE, description: "The points, their Gaussians, and both boundaries" }],
    legend: { dashed: "LDA", solid: "QDA" },
    sliders: { ridge: { label: "Ridge", values: [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10], start: 0 } },
    presets: {
      "Same shape": (start) =>
        ofClass(start, 0).flatMap((p) => [p, { x: add(p.x, [3.5, 0]), t: 1 }]),
      "One inside the other": centred,
      "Two points": (start) => [...ofClass(start, 0), ...ofClass(start, 1).slice(0, 2)],
    },

    fit(points, { ridge }) {
      requireBothClasses(points);
      const [LDA, QDA] = [lda, qda].map((fit) => attempt(() => fit(points, ridge)));
      return { points, LDA, QDA };
    },

    draw({ points, LDA, QDA }, [panel]) {
      if (QDA.classes) {
        panel.shade((x) => sigmoid(QDA.logOdds(x)));
        QDA.classes.forEach(({ mean, Sigma }, t) => panel.ellipse(mean, Sigma, 2, `c${2 - t}`));
        panel.conic(QDA.logOdds, "solid");
      }
      if (LDA.w) panel.line(LDA.w, "dashed");
      const wrong = ({ logOdds }) => (logOdds ? mistakes(points, logOdds) : "–");
      return {
        numbers: [["", "Parameters", "Wrong"], ["LDA", 8, wrong(LDA)], ["QDA", 11, wrong(QDA)]],
        notes: [LDA.why ?? LDA.note, QDA.why ?? QDA.note],
      };
    },
  });
}
