"""The Bayesian models with nothing stated: the prior from the columns, the check, and any draws."""

from functools import partial

import prml4

from .measuring import best_times, duration, header, make_data, row


def run() -> None:
    header("Default fit", "Method that ran", "Time", "Over `LogisticRegression`'s")
    for N, D in (50, 2), (1000, 30), (20_000, 50), (200_000, 10):
        X, y = make_data(N, D)
        model = prml4.BayesianLogisticRegression()
        ours, peer = partial(model.fit, X, y), partial(prml4.LogisticRegression().fit, X, y)
        time, plain = best_times({"Bayesian": ours, "plain": peer}, rounds=3).values()
        row(f"logistic, {N:,} x {D}", model.inference_, duration(time), f"{time / plain:,.1f}")

    digits = prml4.datasets.load_digits()
    for softmax in (
        prml4.BayesianSoftmaxRegression(),
        prml4.BayesianSoftmaxRegression(n_samples=2000, alpha=1.0, inference="sampling"),
    ):
        job = partial(softmax.fit, digits.X[:1200], digits.y[:1200])
        time = best_times({"digits": job}, rounds=1)["digits"]
        row(f"1,200 digits, `{softmax}`", softmax.inference_, duration(time), "")
