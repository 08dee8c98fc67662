"""The evidence by importance sampling, for a posterior that is close to Laplace's Gaussian.

Laplace's estimate (4.137) adds up a small error from every weight. So with hundreds of weights it
can be out by 1, though the Gaussian is close for each weight and each prediction.
"""

from ...core._seeds import generator
from ...core.closeness import newton_misses
from ...core.gaussian import Gaussian
from ...core.sampling import importance_sampling
from .target import PosteriorTarget

_PAIRS_OF_DRAWS = 16, 64, 256, 1024  # tried in turn, until the standard error is small enough
_SMALL_ENOUGH = 0.05


def estimate_evidence(target: PosteriorTarget) -> tuple[float, float]:
    """The log evidence and its standard error. The seed is fixed, as that of the check is."""
    q, rng = target.laplace, generator(0)
    for n_pairs in _PAIRS_OF_DRAWS:
        if n_pairs > _PAIRS_OF_DRAWS[0]:
            # Much of the noise comes from the gap between q's mean and the posterior's. Close it.
            misses = newton_misses(target.gradient, q, q.sample(n_pairs // 2, rng))
            q = Gaussian.from_root(q.mean + misses.mean(axis=0), q.root)
        log_Z, standard_error = importance_sampling(target.error, q, n_pairs, rng)
        if standard_error <= _SMALL_ENOUGH:
            break
    return log_Z + target.log_constant, standard_error
