"""Draws from a density exp(-E(w)) by Hamiltonian Monte Carlo, and what can be learnt from them.

Many chains move at once, as the rows of one array W (C, M). So `error` maps W to E (C,), and
`gradient` maps it to (C, M). This goes beyond chapter 4: see Bishop's section 11.5.
A name in square brackets is that of the line's check on the book's page about sampling.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from ._arrays import Array, Matrix, Vector
from ._seeds import Seed, generator
from .activations import sigmoid
from .gaussian import Gaussian
from .likelihoods import logistic
from .objectives import Objective
from .optimize import newton

__all__ = [
    "Chains",
    "Draws",
    "Target",
    "bridge_sampling",
    "effective_sample_size",
    "hamiltonian_draws",
    "hamiltonian_step",
    "importance_sampling",
    "leapfrog",
    "r_hat",
    "reshaped",
    "warm_up",
]

# The warm-up. Steps are measured in the posterior's standard deviations.
FIRST_STEP, SHORTEST_STEP, LONGEST_STEP = 0.5, 0.05, 0.65
STEP_OF_A_HARD_SHAPE = 0.2  # a posterior that needs shorter steps is far from a Gaussian
AIM_TO_MOVE = 0.8  # the share of paths that we want accepted
MOST_BATCHES, DRAWS_PER_BATCH = 30, 10
IMAGINED_DRAWS_PER_WEIGHT = 5  # how strongly a measured covariance is pulled towards I
DRAWS_TO_SEE_A_SHAPE = 4  # for each weight; with fewer, the pull is stronger still
ROUND_WITHIN = 2  # draws look round if no variance differs from 1 by this factor


@dataclass(frozen=True)
class Target:
    """The density exp(-error(w)), which need not be normalised."""

    error: Callable[[Matrix], Vector]
    gradient: Callable[[Matrix], Matrix]


class Chains(NamedTuple):
    """Where the chains are (C, M), with the error (C,) and its gradient (C, M) there."""

    W: Matrix
    error: Vector
    gradient: Matrix


def leapfrog(
    target: Target, here: Chains, P: Matrix, root: Matrix, step: Array | float, n_steps: int
) -> tuple[Chains, Matrix]:
    """Slide over the error surface with momenta P (C, M), in the coordinates z of w = root @ z."""
    W, G = here.W, here.gradient
    slope = G @ root  # the gradient with respect to z
    for _ in range(n_steps):
        P = P - step / 2 * slope  # [Leapfrog]
        W = W + step * (P @ root.T)  # [Leapfrog]
        G = target.gradient(W)
        slope = G @ root
        P = P - step / 2 * slope  # [Leapfrog]
    return Chains(W, target.error(W), G), P


def hamiltonian_step(
    target: Target, here: Chains, root: Matrix, step: float, rng: np.random.Generator
) -> tuple[Chains, float]:
    """Move each chain once, or leave it where it is. Also gives the share that moved."""
    P = rng.standard_normal(here.W.shape)
    n_steps = int(np.pi / 2 / step + 0.8)  # a quarter of an orbit forgets the start
    steps = step * rng.uniform(0.5, 1.3, (len(P), 1))  # one length might resonate
    with np.errstate(all="ignore"):  # a path that overflows is rejected
        there, P_end = leapfrog(target, here, P, root, steps, max(n_steps, 1))
        rise = there.error - here.error + (P_end**2 - P**2).sum(axis=1) / 2  # [Acceptance]
    moves = rise < rng.exponential(size=len(P))  # [Acceptance], with chance min(1, exp(-rise))
    W = np.where(moves[:, None], there.W, here.W)
    G = np.where(moves[:, None], there.gradient, here.gradient)
    return Chains(W, np.where(moves, there.error, here.error), G), float(moves.mean())


def tuned_step(step: float, share_moved: float) -> float:
    """A longer step if more chains moved than we aim for, and a shorter one if fewer did."""
    return float(np.clip(step * np.exp(share_moved - AIM_TO_MOVE), SHORTEST_STEP, LONGEST_STEP))


def shrunk_covariance(Z: Matrix) -> Matrix:
    """The covariance of centred draws Z (S, M), pulled towards I so that few change little."""
    S, M = Z.shape
    imagined = IMAGINED_DRAWS_PER_WEIGHT * M  # as if we had also seen this many round ones
    imagined *= max(1, DRAWS_TO_SEE_A_SHAPE * M / S)  # with fewer, most of the shape is noise
    return (Z.T @ Z + imagined * np.eye(M)) / (S + imagined)


def warm_up(
    target: Target, here: Chains, root: Matrix, rng: np.random.Generator
) -> tuple[Chains, Matrix, float]:
    """Tune the step, and reshape `root` until the draws look round in its coordinates."""
    step, round_batches = FIRST_STEP, 0
    for _ in range(MOST_BATCHES):
        batch = []
        for _ in range(DRAWS_PER_BATCH):
            here, share_moved = hamiltonian_step(target, here, root, step, rng)
            step = tuned_step(step, share_moved)
            batch.append(here.W)
        offsets = np.vstack(batch) - here.W.mean(axis=0)
        Z = np.linalg.solve(root, offsets.T).T  # w = root @ z
        variances, axes = np.linalg.eigh(shrunk_covariance(Z))
        is_round = variances.min() > 1 / ROUND_WITHIN and variances.max() < ROUND_WITHIN
        round_batches = round_batches + 1 if is_round else 0
        needed_in_a_row = 3 if step < STEP_OF_A_HARD_SHAPE else 2
        if round_batches >= needed_in_a_row:
            break
        root = root @ (axes * np.sqrt(variances)) @ axes.T  # stretch each axis by its sd
    return here, root, step


def hamiltonian_draws(
    target: Target, q: Gaussian, n_chains: int = 100, random_state: Seed = None
) -> Iterator[Matrix]:
    """One draw from each chain (C, M), for as long as the caller wants. q is a first guess."""
    rng, W = generator(random_state), np.tile(q.mean, (n_chains, 1))
    here = Chains(W, target.error(W), target.gradient(W))
    here, root, step = warm_up(target, here, q.root, rng)
    while True:
        here, _ = hamiltonian_step(target, here, root, step, rng)
        yield here.W


def r_hat(chains: Array) -> Vector:
    """The spread of all the draws (n, C, M), divided by that in half a chain. Near 1 is good."""
    n = len(chains) // 2
    halves = np.concatenate([chains[:n], chains[-n:]], axis=1)
    within = halves.var(axis=0, ddof=1).mean(axis=0)  # [R-hat]
    between = halves.mean(axis=0).var(axis=0, ddof=1)  # [R-hat]
    return np.sqrt((n - 1) / n + between / within)  # [R-hat]


def effective_sample_size(chains: Array) -> Vector:
    """How many independent draws would fix each mean as well as these (n, C, M) do.

    The chains are independent, so the scatter of their means shows the error. That needs many
    chains: with 100, this estimate is itself uncertain by 14%.
    """
    variance_of_mean = chains.mean(axis=0).var(axis=0, ddof=1) / chains.shape[1]  # [Effective size]
    return chains.var(axis=(0, 1)) / variance_of_mean  # [Effective size]


def importance_sampling(
    error: Callable[[Matrix], Vector], q: Gaussian, n_pairs: int, random_state: Seed = None
) -> tuple[float, float]:
    """ln Z for Z = the integral of exp(-error), and its standard error, from a q close to it."""
    W = q.sample(n_pairs, random_state)
    W = np.vstack([W, 2 * q.mean - W])  # a draw and its mirror image cancel most of a skew
    log_ratio = -error(W) - q.log_density(W)  # [Importance]
    log_Z = logsumexp(log_ratio) - np.log(len(W))  # [Importance]
    pairs = np.exp(log_ratio - log_Z).reshape(2, n_pairs).mean(axis=0)  # independent, unlike draws
    standard_error = pairs.std(ddof=1) / np.sqrt(n_pairs)  # [Importance's error]
    return float(log_Z), float(standard_error)


def reshaped(guess: Gaussian, chains: Array) -> Gaussian:
    """A Gaussian fitted to draws (n, C, M), which keeps the guess's shape where they add nothing.

    Half of the chains choose its axes, and the other half measure the variance along each.
    """
    mean, M = chains.mean(axis=(0, 1)), chains.shape[2]
    Z = (chains - mean) @ np.linalg.inv(guess.root).T  # the guess is round in these coordinates
    first, second = (half.reshape(-1, M) for half in np.array_split(Z, 2, axis=1))
    covariance = np.zeros((M, M))
    for choosing, measuring in (first, second), (second, first):
        axes = np.linalg.eigh(choosing.T @ choosing)[1]
        variances = ((measuring @ axes) ** 2).mean(axis=0)
        covariance += (axes * variances) @ axes.T / 2
    return Gaussian.from_root(mean, guess.root @ Gaussian(np.zeros(M), covariance).root)


def bridge_sampling(
    error: Callable[[Matrix], Vector],
    chains: Array,
    random_state: Seed = None,
    guess: Gaussian | None = None,
) -> tuple[float, float]:
    """ln Z for Z = the integral of exp(-error), and its standard error, from draws (n, C, M).

    With a `guess` at the density's shape, such as Laplace's, far fewer draws are needed.
    """
    spent, kept = np.array_split(chains, 2, axis=1)  # q must not have seen the draws it meets
    n, C, M = kept.shape
    q = Draws(spent.reshape(-1, M)).gaussian() if guess is None else reshaped(guess, spent)
    W = np.vstack([kept.reshape(-1, M), q.sample(n * C, random_state)])
    t = np.repeat([1.0, 0.0], n * C)  # 1 for a draw of the chains, 0 for one of q
    log_ratio = -error(W) - q.log_density(W)  # [Bridge]
    log_Z = -best_bias(log_ratio, t)  # [Bridge]: the log odds of t = 1 are log_ratio - ln Z
    left = sigmoid(log_Z - log_ratio[t == 1])  # [Bridge's error]
    right = sigmoid(log_ratio[t == 0] - log_Z)  # [Bridge's error]
    return log_Z, bridge_error(left.reshape(n, C), right)


def best_bias(known: Vector, t: Vector) -> float:
    """The most likely b, where the log odds of each label in t (N,) are known (N,) + b."""
    ones = np.ones((len(t), 1))
    E = Objective(ones, t, lambda bias, t: logistic(known + bias, t))
    guess = -np.median(known[t == 1])  # puts half of class 1 on each side of the boundary
    return float(newton(E, [guess]).weights[0])


def bridge_error(left: Matrix, right: Vector) -> float:
    """The standard error of ln Z, from the terms on the two sides of the bridge's equation.

    Those on the left (n, C) come from C chains. Those on the right (n * C,) are independent.
    """
    chain_means = left.mean(axis=0)
    left_variance = chain_means.var(ddof=1) / len(chain_means)  # [Bridge's error]
    right_variance = right.var() / len(right)  # [Bridge's error]
    m = (left.mean() + right.mean()) / 2  # [Bridge's error]
    return float(np.sqrt(left_variance + right_variance) / m)  # [Bridge's error]


class Draws:
    """A distribution known by its draws (S, M). It answers the questions that a `Gaussian` does.

    >>> from prml4.core.sampling import Draws
    >>> p = Draws([[0.0], [1.0], [5.0]])
    >>> p.mean.tolist(), p.covariance.round(6).tolist()
    ([2.0], [[7.0]])
    """

    def __init__(self, draws: ArrayLike) -> None:
        W = np.asarray(draws, dtype=float)
        if W.ndim != 2 or len(W) <= W.shape[1] or not np.isfinite(W).all():
            raise ValueError(f"The draws must be finite rows (S, M) with S > M; got {W.shape}.")
        self.mean: Vector = W.mean(axis=0)
        self._offsets = W - self.mean
        R = np.asarray(np.linalg.qr(self._offsets[:, ::-1], mode="r"))  # R^T R is the scatter
        self._root = np.flip(R.T * np.copysign(1, R.diagonal())) / np.sqrt(len(W) - 1)

    @property
    def draws(self) -> Matrix:
        """All the draws (S, M)."""
        return self.mean + self._offsets

    @property
    def root(self) -> Matrix:
        """The upper triangular matrix with ``root @ root.T`` equal to the covariance."""
        return self._root

    @property
    def covariance(self) -> Matrix:
        """The covariance matrix (M, M) of the draws."""
        return self.gaussian().covariance

    def gaussian(self) -> Gaussian:
        """The Gaussian with the same mean and covariance."""
        return Gaussian.from_root(self.mean, self._root)

    def sample(self, n: int, random_state: Seed = None) -> Matrix:
        """n of the draws (n, M), picked at random. None repeats unless n is more than S."""
        S = len(self._offsets)
        return self.mean + self._offsets[generator(random_state).choice(S, n, replace=n > S)]

    def project(self, Phi: ArrayLike) -> tuple[Array, Array]:
        """The mean and variance of a = phi^T w, for each row phi of Phi (N, M)."""
        return self.gaussian().project(Phi)

    def __repr__(self) -> str:
        return f"<{len(self._offsets)} draws with mean {self.mean!r}>"
