"""Draws the picture on the landing page and in the README. Run ``python docs/cover.py``."""

from pathlib import Path

import matplotlib.pyplot as plt

import prml4
from prml4 import datasets, plot

plt.rcParams.update(plot.STYLE)
figure, (left, middle, right) = plt.subplots(1, 3, figsize=(9, 3.3))

means = [[-1.9, -0.9], [0.1, 1.5], [1.6, -1.1]]
covariances = [[[0.35, 0.1], [0.1, 0.9]], [[1.2, 0.3], [0.3, 0.3]], [[0.3, 0.0], [0.0, 0.3]]]
X, t = datasets.make_gaussian_classes(means, covariances, 35)
fisher = prml4.FisherDiscriminant().fit(X, t)
gaussians = prml4.GaussianClassifier(shared=False).fit(X, t)
for ax, model, title in (left, fisher, "Draw boundaries"), (middle, gaussians, "Model each class"):
    plot.points(ax, X, t, s=16)
    ax.set(xlim=(-3.6, 3.6), ylim=(-3.8, 3.4), title=title)
    plot.regions(ax, model.predict, model.classes_, resolution=900)
for mean, covariance, color in zip(
    gaussians.means_, gaussians.covariances_, plot.COLORS[:3], strict=True
):
    plot.ellipse(middle, mean, covariance, color=color)

X, t = datasets.make_arcs(100, noise=0.17)
basis = prml4.GaussianBasis(width=0.6).fit(X)
bayesian = prml4.BayesianLogisticRegression(alpha=0.3).fit(basis.transform(X), t)
plot.points(right, X, t, s=16)
right.set(xlim=(-2.4, 2.4), ylim=(-2.4, 2.4), title="Say how sure")
plot.probability(
    right, lambda X: bayesian.predict_proba(basis.transform(X)), levels=[0.2, 0.5, 0.8]
)

for ax in left, middle, right:
    ax.set(xticks=[], yticks=[], xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
figure.savefig(Path(__file__).parents[1] / "_static" / "cover.png", dpi=170)
