"""Draws from a density exp(-E(w)) by Hamiltonian Monte Carlo, and what can be learnt from them.

Many chains move at once, as the rows of one array W (C, M). So `error` maps W to E (C,), and
`gradient` maps it to (C, M). This goes beyond chapter 4: see Bishop's section 11.5.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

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
    "leapfrog",
    "r_hat",
    "warm_up",
]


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
    for _ in range(n_steps):
        P = P - step / 2 * (G @ root)
        W = W + step * (P @ root.T)
        G = target.gradient(W)
        P = P - step / 2 * (G @ root)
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
        rise = there.error - here.error + (P_end**2 - P**2).sum(axis=1) / 2
    moves = rise < rng.exponential(size=len(P))  # with probability min(1, exp(-rise))
    W = np.where(moves[:, None], there.W, here.W)
    G = np.where(moves[:, None], there.gradient, here.gradient)
    return Chains(W, np.where(moves, there.error, here.error), G), float(moves.mean())


def warm_up(
    target: Target, here: Chains, root: Matrix, rng: np.random.Generator
) -> tuple[Chains, Matrix, float]:
    """Tune the step, and reshape `root` until the draws look round in its coordinates."""
    step, M, settled = 0.5, len(root), 0
    for _ in range(30):
        seen = []
        for _ in range(10):
            here, moved = hamiltonian_step(target, here, root, step, rng)
            step = np.clip(step * np.exp(moved - 0.8), 0.05, 0.65)  # aim to accept four in five
            seen.append(here.W)
        Z = np.linalg.solve(root, (np.vstack(seen) - here.W.mean(axis=0)).T)
        S = (Z @ Z.T + 5 * M * np.eye(M)) / (Z.shape[1] + 5 * M)  # few draws change little
        variances, axes = np.linalg.eigh(S)
        settled = settled + 1 if variances.min() > 0.5 and variances.max() < 2 else 0
        if settled > 1 + (step < 0.2):  # short steps are a sign of a hard shape
            break
        root = root @ (axes * np.sqrt(variances)) @ axes.T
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
    """For draws (n, C, M), the spread of all over that within half a chain. Near 1 is good."""
    n = len(chains) // 2
    halves = np.concatenate([chains[:n], chains[-n:]], axis=1)
    within = halves.var(axis=0, ddof=1).mean(axis=0)
    between = halves.mean(axis=0).var(axis=0, ddof=1)
    return np.sqrt((n - 1) / n + between / within)


def effective_sample_size(chains: Array) -> Vector:
    """How many independent draws would fix each mean as well as these (n, C, M) do.

    The chains are independent, so the scatter of their means shows the error. That needs many
    chains: with 100, this estimate is itself uncertain by 14%.
    """
    variance_of_mean = chains.mean(axis=0).var(axis=0, ddof=1) / chains.shape[1]
    return chains.var(axis=(0, 1)) / variance_of_mean


def bridge_sampling(
    error: Callable[[Matrix], Vector], chains: Array, random_state: Seed = None
) -> tuple[float, float]:
    """ln Z for Z = the integral of exp(-error), and its standard error, from draws (n, C, M).

    The log odds that w came from the chains, and not from a Gaussian q, are
    -error(w) - ln q(w) - ln Z. So -ln Z is the bias of a logistic regression.
    """
    first, ours = np.array_split(chains, 2, axis=1)  # q must not have seen the draws it meets
    n, C, M = ours.shape
    q = Draws(first.reshape(-1, M)).gaussian()
    W, t = np.vstack([*ours, q.sample(n * C, random_state)]), np.repeat([1.0, 0.0], n * C)
    known = -error(W) - q.log_density(W)
    E = Objective(np.ones((len(t), 1)), t, lambda a, t: logistic(a + known, t))
    (bias,) = newton(E, [-np.median(known[t == 1])]).weights
    misses = np.abs(sigmoid(known + bias) - t).reshape(2, n, C)
    shares = misses / misses.mean()  # these two sets of mistakes balance, and their noise is ours
    variance = shares[0].mean(axis=0).var(ddof=1) / C + shares[1].var() / (n * C)
    return -float(bias), float(np.sqrt(variance))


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
        R = np.asarray(np.linalg.qr(self._offsets[:, ::-1], mode="r"))  # squares no rounding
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
