"""The steps from a prior and some rows to a stored posterior, for the first rows and for more."""

import math
from dataclasses import replace

import numpy as np

from ..._exceptions import ConvergenceWarning, warn
from ..._input import Training
from ..._solvers.families import Family, Softmax
from ...core._arrays import Array, Vector
from ...core._seeds import Seed, generator
from ...core.path import Path
from .diagnostics import Diagnostics
from .distributions import mapped, with_shared_vector
from .inference import Inference
from .order import Arrivals
from .posterior import FittedPosterior, moments
from .priors import ModelPrior, PriorWithDensity
from .sampling import USUAL_DRAWS
from .stream import Stream, next_prior, with_new_columns

_FEWEST_IN_ALL = 100  # effective draws, whose noise is a tenth of a standard deviation


def first_posterior(
    data: Training,
    family: Family,
    prior: ModelPrior,
    inference: Inference,
    start: Array | None,
    warning: Warning | None,
) -> FittedPosterior:
    """The posterior after the first rows. `warning` is any that the choice of the prior gave."""
    seed = _seed_of_batch(inference.random_state, 1)
    solver_prior = prior.for_solver(family)
    stream = Stream(Arrivals.none(len(data.classes))).after(data)
    posterior = _update(data, family, prior, solver_prior, inference, start, stream, seed)
    diagnostics = replace(posterior.diagnostics, warning=posterior.diagnostics.warning or warning)
    _give_warning(diagnostics)
    return replace(posterior, diagnostics=diagnostics)


def next_posterior(
    before: FittedPosterior, data: Training, inference: Inference
) -> FittedPosterior:
    """The posterior after one more batch, whose prior is a Gaussian fitted to the one before."""
    family, stream = before.family, before.stream.after(data)
    prior = with_new_columns(before.prior, data)
    so_far = next_prior(before.for_next_batch, before.prior, prior, family)
    # With one seed, every batch would err the same way, and the errors would compound.
    seed = _seed_of_batch(inference.random_state, stream.n_batches)
    n_samples = inference.n_samples or USUAL_DRAWS  # never the fewest, as their noise adds up
    inference = replace(inference, random_state=seed, n_samples=n_samples)
    after = _update(data, family, prior, so_far, inference, before.weights, stream, seed)

    step, variances = _whitened_step(after, so_far)
    sampling_noise = 1 / (after.diagnostics.effective_sample_size or np.inf)
    drift = stream.drift.anchored(before.stream.n_rows, before.over_vector.mean)
    drift = drift.stepped(step, np.maximum(1 - variances, 0) + sampling_noise, data)
    drift.require_harmless(data, family, after.over_vector)

    old = before.diagnostics
    new = _with_earlier_evidence(after.diagnostics, old)
    new = _with_earlier_noise(new, old, share_kept=variances.mean())
    _give_warning(new)
    new = replace(new, warning=new.warning or old.warning)  # an earlier warning still applies
    # A small batch could be solved from the steps that it caused, so only their end is kept.
    end = Path(after.path.iterations[-1:], after.path.weights[-1:].copy(), after.path.errors[-1:])
    return replace(after, diagnostics=new, path=end, stream=replace(stream, drift=drift))


def _update(
    data: Training,
    family: Family,
    prior: ModelPrior,
    solver_prior: PriorWithDensity,
    inference: Inference,
    start: Array | None,
    stream: Stream,
    seed: int,
) -> FittedPosterior:
    """The posterior in the user's units, found by inference on the scaled columns."""
    units = prior.units
    start = None if start is None else units.from_user(start)
    fit, q, diagnostics = inference.run(units.convert(data), family, solver_prior, start)
    over_weights = over_vector = mapped(q, units.to_user)
    if isinstance(family, Softmax):
        over_weights = with_shared_vector(
            over_vector, prior.shared_vector(), family, inference.random_state
        )
    return FittedPosterior(
        family=family,
        prior=prior,
        over_weights=over_weights,
        vector_spread=over_vector,
        to_mode=units.to_user(
            family.weights_from_vector(family.vector_from_weights(fit.weights) - q.mean)
        ),
        diagnostics=diagnostics,
        log_likelihood=fit.log_likelihood,
        path=replace(fit.path, weights=units.to_user(fit.path.weights)),
        stream=stream,
        seed=seed,
        fitted_moments=moments(over_weights),
    )


def _seed_of_batch(random_state: Seed, n_batches: int) -> int:
    return int(generator(random_state).integers(2**63, size=n_batches)[-1])


def _whitened_step(after: FittedPosterior, so_far: PriorWithDensity) -> tuple[Vector, Vector]:
    """A batch's step in the mean, and the variances after it, where its prior is N(0, I)."""
    units = after.prior.units
    step = so_far.whiten(units.from_user(after.over_vector.mean) - so_far.mean.ravel())
    root = so_far.whiten(units.from_user(after.over_vector.root.T))
    return step, (root**2).sum(axis=0)


def _with_earlier_evidence(new: Diagnostics, old: Diagnostics) -> Diagnostics:
    """The diagnostics with the evidence of all the batches: p(old, new) = p(old) p(new | old)."""
    if old.log_evidence is None or new.log_evidence is None:
        return replace(new, log_evidence=None, log_evidence_error=None)
    errors = [part.log_evidence_error for part in (old, new) if part.log_evidence_error is not None]
    error = math.hypot(*errors) if errors else None
    return replace(new, log_evidence=old.log_evidence + new.log_evidence, log_evidence_error=error)


def _with_earlier_noise(new: Diagnostics, old: Diagnostics, share_kept: float) -> Diagnostics:
    """The diagnostics, with an effective sample size that allows for the earlier batches' draws.

    Independent errors add up. The earlier ones count only by `share_kept`, the share of the prior's
    variance that is left in the posterior.
    """
    if old.effective_sample_size is None:
        return new
    own_noise = 1 / (new.effective_sample_size or np.inf)
    in_all = 1 / (own_noise + share_kept / old.effective_sample_size)
    new = replace(new, effective_sample_size=in_all)
    if in_all >= _FEWEST_IN_ALL or new.warning is not None:
        return new
    warning = ConvergenceWarning(
        "The sampling errors of the batches add up, and leave fewer than "
        f"{_FEWEST_IN_ALL} effective draws. Start again with fewer, larger batches."
    )
    return replace(new, warning=warning)


def _give_warning(diagnostics: Diagnostics) -> None:
    if diagnostics.warning is not None:
        warn(str(diagnostics.warning), type(diagnostics.warning))
