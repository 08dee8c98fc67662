// The mathematics that the live figures share. A point is {x: [...], t: 0 or 1}, with t = 1 in C₁.
// These are classic scripts under one global name, because browsers refuse modules on file://.
"use strict";

const Live = {};

{
  const range = (n) => [...Array(n).keys()];
  const linspace = (low, high, n) => range(n).map((i) => low + ((high - low) * i) / (n - 1));
  const sum = (items, term) => items.reduce((total, item, n) => total + term(item, n), 0);
  const dot = (u, v) => sum(u, (value, i) => value * v[i]);
  const add = (u, v, times = 1) => u.map((value, i) => value + times * v[i]);
  const vector = (M, entry) => range(M).map(entry);
  const matrix = (M, entry) => vector(M, (i) => vector(M, (j) => entry(i, j)));
  const determinant = ([[a, b], [c, d]]) => a * d - b * c;
  const phi = (x) => [1, ...x];
  const sigmoid = (a) => 1 / (1 + Math.exp(-a));
  const softplus = (a) => Math.max(a, 0) + Math.log1p(Math.exp(-Math.abs(a)));

  /** A fit that does not exist. Its message is for the reader. */
  class NoFit extends Error {}

  /** The result of a fit, or {why} if there is none. */
  function attempt(fit) {
    try {
      return fit();
    } catch (error) {
      if (error instanceof NoFit) return { why: error.message };
      throw error;
    }
  }

  /** A⁻¹b by elimination, which needs no pivoting for a positive definite A. */
  function solve(A, b, ifSingular) {
    let rows = A.map((row, i) => [...row, b[i]]);
    for (const i of range(b.length)) {
      if (!(rows[i][i] > 1e-11 * A[i][i])) throw new NoFit(ifSingular);
      const pivot = rows[i].map((value) => value / rows[i][i]);
      rows = rows.map((row, j) => (j === i ? pivot : add(row, pivot, -row[i])));
    }
    return rows.map((row) => row.at(-1));
  }

  const CIRCLE = linspace(0, 2 * Math.PI, 121).map((angle) => [Math.cos(angle), Math.sin(angle)]);

  /** The map that takes the standard Gaussian in two dimensions to this one, by Cholesky. */
  function fromStandard(mean, [[a, b], [, c]]) {
    const L = [[Math.sqrt(a), 0], [b / Math.sqrt(a), Math.sqrt(c - (b * b) / a)]];
    return (z) => add(mean, L.map((row) => dot(row, z)));
  }

  function requireBothClasses(points) {
    if (new Set(points.map((p) => p.t)).size < 2) {
      throw new NoFit("A classifier needs points of both classes. Add some.");
    }
  }

  /** Zero for what differs from it only by rounding, so that no sign is read from noise. */
  const settled = (value) => (Math.abs(value) < 1e-9 ? 0 : value);
  const linear = (w) => (x) => dot(w, phi(x));
  const isFlat = (w) => !settled(Math.hypot(...w.slice(1)));
  const FLAT = "The class means coincide, so no direction helps and there is no straight boundary.";

  /** As in the package, a score of zero goes to C₂. */
  const mistakes = (points, score) =>
    points.filter(({ x, t }) => Number(settled(score(x)) > 0) !== t).length;

  /** "complete" if a line parts the classes, "ties" if it must touch both, or else null. */
  function separation(points) {
    // A line that does can be slid and turned until it passes through two of the points.
    let found = null;
    for (const { x: a } of points) {
      for (const { x: b } of points) {
        const along = add(b, a, -1);
        const margin = ({ x, t }) => (2 * t - 1) * determinant([along, add(x, a, -1)]);
        if (points.some((p) => margin(p) < -1e-9) || !dot(along, along)) continue;
        const touching = points.filter((p) => margin(p) < 1e-9);
        const places = (t) => touching.filter((p) => p.t === t).map((p) => dot(along, p.x));
        const gapAfter = (t) => Math.min(...places(1 - t)) - Math.max(...places(t));
        const gap = settled(Math.max(gapAfter(0), gapAfter(1))); // between those on the line
        if (gap > 0) return "complete";
        if (gap === 0 || touching.length < points.length) found = "ties";
      }
    }
    return found;
  }

  const SEPARATED = {
    complete: "The classes are separable",
    ties: "A line parts the classes except for points that lie on it",
  };

  /** The count, mean and covariance of each class, by maximum likelihood. */
  function classMoments(points) {
    return [0, 1].map((t) => {
      const X = points.filter((p) => p.t === t).map((p) => p.x);
      const N = X.length;
      const mean = vector(2, (i) => X[0][i] + sum(X, (x) => x[i] - X[0][i]) / N); // (4.75)
      const offsets = X.map((x) => add(x, mean, -1));
      return { N, mean, S: matrix(2, (i, j) => sum(offsets, (d) => d[i] * d[j]) / N) }; // (4.79)
    });
  }

  /** The weights of two Gaussians with one covariance. Their direction is Fisher's (4.30). */
  function sharedGaussianWeights(points, ridge, ifSingular) {
    const [c2, c1] = classMoments(points);
    const pooled = (i, j) => (c1.N * c1.S[i][j] + c2.N * c2.S[i][j]) / points.length; // (4.78)
    const Sigma = matrix(2, (i, j) => pooled(i, j) + ridge * (i === j));
    const w = solve(Sigma, add(c1.mean, c2.mean, -1), ifSingular); // (4.66)
    return [-dot(w, add(c1.mean, c2.mean)) / 2 + Math.log(c1.N / c2.N), ...w]; // (4.67)
  }

  /** The cross-entropy plus a penalty, where `alphas` has the prior precision of each weight. */
  function logisticError(points, alphas, w) {
    const M = w.length;
    const rows = points.map(({ x, t }) => ({ f: phi(x), a: linear(w)(x), sign: 2 * t - 1 }));
    const slope = ({ a, sign }) => -sign * sigmoid(-sign * a); // y - t, without cancellation
    const R = ({ a }) => sigmoid(a) * sigmoid(-a); // (4.98)
    const penalty = sum(w, (value, i) => alphas[i] * value ** 2) / 2;
    const curvature = (i, j) => sum(rows, (r) => R(r) * r.f[i] * r.f[j]); // (4.97)
    return {
      w,
      error: sum(rows, ({ a, sign }) => softplus(-sign * a)) + penalty, // (4.90)
      gradient: vector(M, (i) => sum(rows, (r) => slope(r) * r.f[i]) + alphas[i] * w[i]), // (4.96)
      hessian: matrix(M, (i, j) => curvature(i, j) + alphas[i] * (i === j)),
    };
  }

  const COLLINEAR =
    "The points lie on one line, so many weights fit equally well. Add a point off that line.";

  /** Every iterate of Newton's method from zero. A step is halved until the error falls. */
  function newton(points, alphas, maxSteps = 100, ifCollinear = COLLINEAR) {
    const at = (w) => logisticError(points, alphas, w);
    const path = [at(alphas.map(() => 0))];
    while (path.length <= maxSteps) {
      const { w, error, gradient, hessian } = path.at(-1);
      const step = attempt(() => solve(hessian, gradient, ifCollinear));
      if (step.why && path.length === 1) throw new NoFit(step.why);
      if (step.why) break; // separable classes have left no curvature
      const fall = dot(gradient, step);
      if (fall < 1e-20) break;
      const enough = (length) => error * (1 + 1e-11) - 1e-4 * length * fall; // Armijo's rule
      let length = 1;
      while (at(add(w, step, -length)).error > enough(length)) length /= 2;
      path.push(at(add(w, step, -length))); // (4.92)
    }
    return path;
  }

  Live.maths = {
    range, linspace, sum, dot, add, vector, matrix, determinant, phi, sigmoid, softplus, solve,
    NoFit, attempt, COLLINEAR, FLAT, SEPARATED, requireBothClasses,
    settled, isFlat, mistakes, linear, separation,
    CIRCLE, fromStandard, classMoments, sharedGaussianWeights, newton,
  };
}
