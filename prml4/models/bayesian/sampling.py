"""The posterior by sampling, and a verdict on the draws."""

from collections.abc import Iterator
from itertools import chain, count, islice

import numpy as np

from ..._exceptions import ConvergenceWarning
from ..._input import Training
from ..._solvers.families import Family
from ..._solvers.progress import Progress
from ...core._arrays import Array, Matrix, Vector
from ...core._seeds import Seed, generator
from ...core.sampling import (
    Draws,
    Target,
    bridge_sampling,
    effective_sample_size,
    hamiltonian_draws,
    r_hat,
)
from .laplace import Findings
from .target import PosteriorTarget

USUAL_DRAWS = 10_000  # for n_samples=None

# Every chain must be warmed up. Many chains share NumPy's overhead, which counts only while the
# weights are few.
_CHAINS, _CHAINS_FOR_MANY_WEIGHTS, _MANY_WEIGHTS = 100, 25, 100
_FEWEST_DRAWS, _DRAWS_PER_WEIGHT = 2000, 10
_MOST_WEIGHTS, _MOST_WORK = 1000, 2e7
_COST_OF_A_LINK = 50  # in products with a weight
_MOST_R_HAT, _FEWEST_EFFECTIVE = 1.1, 400
_NOISY = 0.02  # in the ends of a probability's 95% interval
_ROWS_TRIED = 32
_LOST = 0.3  # so few draws then carry the evidence that its standard error means nothing


def too_large_to_sample(data: Training, family: Family) -> str | None:
    """The reason, if there is one."""
    N, D = data.X.shape
    n_weights = family.n_vectors * (D + 1)
    most_rows = int(_MOST_WORK / (n_weights + _COST_OF_A_LINK * family.n_vectors))
    if n_weights > _MOST_WEIGHTS:
        limit = f"{_MOST_WEIGHTS:,} weights. Use fewer columns"
    elif most_rows < N:
        limit = f"{most_rows:,} rows for so many weights. Merge equal rows with sample_weight"
    else:
        return None
    return (
        f"This problem is too large to sample: it has {N:,} rows and {n_weights:,} weights, and "
        f"the limit is {limit}, or accept an approximation with inference='laplace'."
    )


def sample_posterior(
    target: PosteriorTarget, n_samples: int | None, random_state: Seed, verbose: bool, may_add: bool
) -> tuple[Draws, Findings]:
    """If it `may_add` draws, it does so where they are cheap and the intervals still noisy."""
    guess, rng = target.laplace, generator(random_state)
    if (guess.root.diagonal() < 1e-12 * np.abs(guess.mean)).any():
        raise ValueError(
            "The posterior is too narrow to sample in float64. Use inference='laplace', or widen "
            "the prior."
        )
    n_weights = len(guess.mean)
    n_chains = _CHAINS if n_weights <= _MANY_WEIGHTS else _CHAINS_FOR_MANY_WEIGHTS
    hundreds = -(
        -max(n_samples or USUAL_DRAWS, _FEWEST_DRAWS, _DRAWS_PER_WEIGHT * n_weights) // 100
    )
    length = 100 * hundreds // n_chains
    if verbose:
        print(f"warming up {n_chains} chains", flush=True)
    draws = _warmed_up(target, n_chains, rng)
    for stride in 1, 3:  # chains that mix slowly go on, and keep every third draw
        chains = _take(islice(draws, stride - 1, None, stride), length, verbose)
        if may_add and n_weights <= _MANY_WEIGHTS and _noise_of_ends(target, chains) > _NOISY:
            more = _take(islice(draws, stride - 1, None, stride), 3 * length, verbose)
            chains = np.concatenate([chains, more])
        W = target.to_user(chains)
        worst, fewest = _diagnose(W)
        warning = _not_mixed(worst, fewest)
        if warning is None:
            break
    log_Z, log_Z_error = bridge_sampling(target.error, chains, rng)
    return Draws(W.reshape(-1, n_weights)), Findings(
        "sampling",
        float(log_Z + target.log_constant),
        warning,
        log_evidence_error=log_Z_error if log_Z_error < _LOST else np.inf,
        r_hat=worst,
        effective_sample_size=fewest,
    )


def _warmed_up(
    target: PosteriorTarget, n_chains: int, rng: np.random.Generator
) -> Iterator[Matrix]:
    """The chains' draws. The warm-up runs before the first, and asks for the error once a step."""
    steps = count()

    def error(V: Matrix) -> Vector:
        progress.update(next(steps))
        return target.error(V)

    with Progress("Warming up the chains") as progress:
        draws = hamiltonian_draws(Target(error, target.gradient), target.laplace, n_chains, rng)
        return chain([next(draws)], draws)


def _take(draws: Iterator[Matrix], length: int, verbose: bool) -> Array:
    kept = []
    with Progress("Sampling the posterior", length) as progress:
        for n, W in enumerate(islice(draws, length), start=1):
            kept.append(W)
            progress.update(n)
            if verbose and n % (length // 10) == 0:
                print(f"draw {n * len(W):>7} of {length * len(W)}", flush=True)
    return np.array(kept)


def _diagnose(chains: Array) -> tuple[float, float]:
    """The worst R-hat and effective size, of the weights and of their distances from the mean.

    Chains may agree on the centre and not on the spread.
    """
    offsets = chains - chains.mean(axis=(0, 1))
    with np.errstate(all="ignore"):  # chains that never moved give NaN, which is not good enough
        offsets /= np.abs(offsets).max(axis=(0, 1))
        judged = np.concatenate([offsets, np.abs(offsets)], axis=-1)
        return float(r_hat(judged).max()), float(effective_sample_size(judged).min())


def _noise_of_ends(target: PosteriorTarget, chains: Array) -> float:
    """Half the gap between the ends by two halves of the chains, for the least certain rows."""
    unsure = target.probabilities(chains[-1], target.Phi).std(axis=0).reshape(-1, len(target.Phi))
    Phi = target.Phi[np.argsort(unsure.max(axis=0))[-_ROWS_TRIED:]]
    halves = (half.reshape(-1, chains.shape[2]) for half in np.array_split(chains, 2, axis=1))
    first, second = (np.quantile(target.probabilities(V, Phi), [0.025, 0.975], 0) for V in halves)
    return float(np.abs(first - second).max() / 2)


def _not_mixed(worst_r_hat: float, fewest_effective: float) -> Warning | None:
    if worst_r_hat <= _MOST_R_HAT and fewest_effective >= _FEWEST_EFFECTIVE:
        return None
    return ConvergenceWarning(
        f"The chains have not mixed: R-hat is {worst_r_hat:.2f} (at most {_MOST_R_HAT} is wanted) "
        f"and the effective sample size is {fewest_effective:.0f} (at least {_FEWEST_EFFECTIVE}). "
        "Raise n_samples, leave alpha unset, and look for values far beyond the rest of their "
        "column."
    )
