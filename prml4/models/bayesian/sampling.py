"""The posterior by Hamiltonian Monte Carlo: how many draws to take, and whether to trust them."""

import math
from collections.abc import Iterator
from dataclasses import replace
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
    reshaped,
)
from .diagnostics import Diagnostics
from .target import PosteriorTarget

# With n_samples=None, a cheap fit takes the usual number of draws. A costly one takes each of
# these totals in turn, and stops at the first that passes the diagnostics.
USUAL_DRAWS = 10_000
_TOTALS_IF_COSTLY = 2000, 2500, 3500, 5000, 7000, USUAL_DRAWS
_FEWEST_DRAWS = 2000
_DRAWS_PER_WEIGHT = 10  # with fewer, the draws' covariance is far out in some directions

# Many chains share NumPy's overhead, which matters while the work is light. But each chain needs
# a warm-up of its own.
_MANY_CHAINS, _FEW_CHAINS = 100, 25
_MANY_WEIGHTS, _MOST_WEIGHTS = 100, 1000

# Work is that of one gradient, counted in multiplications of an input by a weight.
_COSTLY_WORK, _MOST_WORK = 2.5e5, 2e7
_WORK_OF_A_LINK = 50  # to turn one activation into a probability

_MOST_R_HAT, _FEWEST_EFFECTIVE = 1.1, 400
_NOISY_INTERVAL = 0.02  # the noise in either end of a probability's 95% interval
_NOISY_EVIDENCE = 0.1  # the standard error of its log
_ROWS_TRIED = 32  # for the noise in the intervals


def too_large_to_sample(data: Training, family: Family) -> str | None:
    """A message if the problem has too many weights or rows to sample, and otherwise None."""
    N, D = data.X.shape
    n_weights = family.n_vectors * (D + 1)
    most_rows = int(_MOST_WORK / _work_per_row(n_weights, family))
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
    target: PosteriorTarget, n_samples: int | None, random_state: Seed, verbose: bool, is_auto: bool
) -> tuple[Draws, Diagnostics]:
    """Draws from the posterior, with their diagnostics and an estimate of the evidence.

    Under inference="auto", a model with few weights also draws more if its intervals are noisy.
    """
    guess, rng = target.laplace, generator(random_state)
    if (guess.root.diagonal() < 1e-12 * np.abs(guess.mean)).any():
        raise ValueError(
            "The posterior is too narrow to sample in float64. Use inference='laplace', or widen "
            "the prior."
        )
    n_weights = len(guess.mean)
    checks_intervals = is_auto and n_weights <= _MANY_WEIGHTS
    n_chains, totals = _plan(target, n_samples, checks_intervals)
    if verbose:
        print(f"warming up {n_chains} chains", flush=True)
    draws = _warmed_up(target, n_chains, rng)
    for stride in 1, 3:  # chains that mix slowly start a new sample, and keep every third draw
        thinned = islice(draws, stride - 1, None, stride)
        chains = np.empty((0, n_chains, n_weights))
        for total in totals:
            more = _take(thinned, total // n_chains - len(chains), verbose)
            chains = np.concatenate([chains, more])
            if checks_intervals and total < totals[-1] and _intervals_are_noisy(target, chains):
                continue
            worst, fewest = _diagnose(target.to_table(chains))
            warning = _warning_if_not_mixed(worst, fewest)
            if warning is None:
                break
        if warning is None:
            break
    diagnostics = Diagnostics("sampling", None, warning, r_hat=worst, effective_sample_size=fewest)
    diagnostics = diagnostics.with_estimate(*_evidence(target, chains, rng))
    if total < _DRAWS_PER_WEIGHT * n_weights:
        root = target.to_table(reshaped(guess, chains).root.T).T
        diagnostics = replace(diagnostics, root_for_next_batch=root)
    return Draws(target.to_table(chains).reshape(-1, n_weights)), diagnostics


def _work_per_row(n_weights: int, family: Family) -> int:
    return n_weights + _WORK_OF_A_LINK * family.n_vectors


def _plan(
    target: PosteriorTarget, n_samples: int | None, checks_intervals: bool
) -> tuple[int, list[int]]:
    """The number of chains, and the rising totals of draws at which the sampler may stop."""
    n_weights = len(target.laplace.mean)
    work = len(target.t) * _work_per_row(n_weights, target.family) + n_weights**2
    is_costly = work > _COSTLY_WORK
    n_chains = _FEW_CHAINS if is_costly or n_weights > _MANY_WEIGHTS else _MANY_CHAINS
    if is_costly and n_samples is None:
        # Draws must outnumber the weights, and softmax reports up to twice as many as it fits.
        return n_chains, [total for total in _TOTALS_IF_COSTLY if total > 2 * n_weights]
    wanted = max(n_samples or USUAL_DRAWS, _FEWEST_DRAWS, _DRAWS_PER_WEIGHT * n_weights)
    total = 100 * math.ceil(wanted / 100)
    return n_chains, [total, 4 * total] if checks_intervals else [total]


def _warmed_up(
    target: PosteriorTarget, n_chains: int, rng: np.random.Generator
) -> Iterator[Matrix]:
    """An endless supply of draws (C, M), one from each chain, with the warm-up already done."""
    steps = count()

    def error(V: Matrix) -> Vector:
        progress.update(next(steps))  # the sampler asks for the error once in each step
        return target.error(V)

    with Progress("Warming up the chains") as progress:
        draws = hamiltonian_draws(Target(error, target.gradient), target.laplace, n_chains, rng)
        return chain([next(draws)], draws)  # asking for the first draw runs the warm-up


def _take(draws: Iterator[Matrix], length: int, verbose: bool) -> Array:
    """The next `length` draws of every chain, as (length, C, M)."""
    kept = []
    with Progress("Sampling the posterior", length) as progress:
        for n, W in enumerate(islice(draws, length), start=1):
            kept.append(W)
            progress.update(n)
            if verbose and n % (length // 10) == 0:
                print(f"draw {n * len(W):>7} of {length * len(W)}", flush=True)
    return np.array(kept)


def _evidence(
    target: PosteriorTarget, chains: Array, rng: np.random.Generator
) -> tuple[float, float]:
    """The log evidence and its standard error, from the chains (n, C, M)."""
    log_Z, noise = bridge_sampling(target.error, chains, rng, target.laplace)
    if noise > _NOISY_EVIDENCE:
        # Half of the chains only shaped the bridge. Swap the halves, for a second estimate.
        second, its_noise = bridge_sampling(target.error, chains[:, ::-1], rng, target.laplace)
        log_Z, noise = (log_Z + second) / 2, math.hypot(noise, its_noise) / 2
    return log_Z + target.log_constant, noise


def _diagnose(chains: Array) -> tuple[float, float]:
    """The worst R-hat and effective size, of the weights and of their distances from the mean.

    The distances show up chains that agree on the centre and not on the spread.
    """
    offsets = chains - chains.mean(axis=(0, 1))
    with np.errstate(all="ignore"):  # chains that never moved give NaN, which fails both limits
        offsets /= np.abs(offsets).max(axis=(0, 1))
        judged = np.concatenate([offsets, np.abs(offsets)], axis=-1)
        return float(r_hat(judged).max()), float(effective_sample_size(judged).min())


def _intervals_are_noisy(target: PosteriorTarget, chains: Array) -> bool:
    """Whether two halves of the chains disagree on the 95% interval of some row's probability.

    Only the least certain rows are tried. Half the gap is about the noise of all the chains.
    """
    unsure = target.probabilities(chains[-1], target.Phi).std(axis=0).reshape(-1, len(target.Phi))
    Phi = target.Phi[np.argsort(unsure.max(axis=0))[-_ROWS_TRIED:]]
    halves = (half.reshape(-1, chains.shape[2]) for half in np.array_split(chains, 2, axis=1))
    first, second = (np.quantile(target.probabilities(V, Phi), [0.025, 0.975], 0) for V in halves)
    return bool(np.abs(first - second).max() / 2 > _NOISY_INTERVAL)


def _warning_if_not_mixed(worst_r_hat: float, fewest_effective: float) -> Warning | None:
    if worst_r_hat <= _MOST_R_HAT and fewest_effective >= _FEWEST_EFFECTIVE:
        return None
    return ConvergenceWarning(
        f"The chains have not mixed: R-hat is {worst_r_hat:.2f} (at most {_MOST_R_HAT} is wanted) "
        f"and the effective sample size is {fewest_effective:.0f} (at least {_FEWEST_EFFECTIVE}). "
        "Raise n_samples, leave alpha unset, and look for values far beyond the rest of their "
        "column."
    )
