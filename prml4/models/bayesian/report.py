"""The summary of a posterior: its table, and notes on the prior and the method."""

from collections.abc import Iterator

import numpy as np

from ..._exceptions import listing
from ..._input import Label
from ..._solvers.families import Binary
from ...core._arrays import Array
from ...core.closeness import Closeness
from ..intervals import standard_errors
from ..summary import Summary, interval_columns, odds_ratios, terms
from .diagnostics import NO_EVIDENCE, Diagnostics
from .distributions import mapped
from .posterior import FittedPosterior, credible_intervals
from .priors import ModelPrior


def summarize(
    posterior: FittedPosterior,
    model_name: str,
    target_name: str,
    feature_names: list[str],
    classes: list[Label],
    level: float,
) -> Summary:
    """The summary of a posterior, whose table has the weights of each class against the first."""
    if isinstance(posterior.family, Binary):
        subject, rows = f"{target_name} = {classes[1]} against {classes[0]}", terms(feature_names)
    else:
        subject, rows = (
            f"each {target_name} against {classes[0]}",
            terms(feature_names, classes[1:]),
        )
    q = mapped(posterior.over_vector, lambda V: _against_first(posterior, V))
    errors = standard_errors(q.root, q.mean.shape)
    columns = {"weight": q.mean, "std. error": errors}
    ends = credible_intervals(q, level)
    columns |= interval_columns(ends, level)
    if posterior.family.gives_odds:
        columns |= odds_ratios(q.mean, ends, level, len(feature_names))

    notes = [_prior_note(posterior.prior), *_method_notes(posterior.diagnostics)]
    notes += _circumstances(posterior)
    if np.isnan(errors).any():
        notes.append("A weight with no error is that of a constant column, which is left out.")
    decided = [row for row, yes in zip(rows, _prior_decides(posterior), strict=True) if yes]
    if decided:
        remedy = " If that is not meant, leave alpha unset." if posterior.prior.is_stated else ""
        notes.append(f"The prior, more than the data, decides {listing(decided)}.{remedy}")
    return Summary(f"{model_name}: {subject}", rows, columns, notes)


def _against_first(posterior: FittedPosterior, V: Array) -> Array:
    """Each later class's weights less the first's, flat, for each flat vector in V."""
    W = posterior.family.by_class(V)
    return (W[:, 1:] - W[:, :1]).reshape(len(V), -1)


def _prior_note(prior: ModelPrior) -> str:
    if not prior.is_stated:
        return "The default prior, on centred and scaled columns. prior_ gives it in your units."
    if prior.alpha is None:
        return "A stated prior, in your units."
    return f"A stated prior, in your units, with alpha = {prior.alpha:.4g}."


def _method_notes(diagnostics: Diagnostics) -> list[str]:
    evidence = _evidence_note(diagnostics)
    if diagnostics.method == "sampling":
        return [
            f"Sampled posterior: R-hat at most {diagnostics.r_hat:.2f}, and at least "
            f"{diagnostics.effective_sample_size:.0f} effective draws.",
            evidence,
        ]
    verdict = _verdict(diagnostics.closeness)
    if diagnostics.method == "variational":
        return [f"The variational Gaussian{verdict}", evidence]
    return [f"Laplace's Gaussian{verdict}", evidence]


def _evidence_note(diagnostics: Diagnostics) -> str:
    value, error = diagnostics.log_evidence, diagnostics.log_evidence_error
    if value is None:
        return NO_EVIDENCE
    if diagnostics.method == "variational":
        return f"Log evidence at least {value:.3f}."
    if error is None:
        return f"Log evidence {value:.3f}."
    return f"Log evidence {value:.3f}, with standard error {error:.3f}."


def _verdict(closeness: Closeness | None) -> str:
    """The end of a sentence on what the check of closeness found."""
    if closeness is None:
        return ", stored by a release that did not check it."
    misses = (
        f"the check finds weights out by {closeness.weights:.2g} standard errors, and "
        f"probabilities by {closeness.probabilities:.2g}."
    )
    if closeness.is_close:
        return f" is close to the posterior: {misses}"
    return f" is not close to the posterior: {misses} Where it can, inference='auto' samples."


def _circumstances(posterior: FittedPosterior) -> Iterator[str]:
    """A note for each unusual circumstance of the fit."""
    if posterior.stream.n_batches > 1:
        yield (
            f"Learnt in {posterior.stream.n_batches} batches, each from a Gaussian fitted to the "
            "last. These notes cover the last step, and not the error of those Gaussians."
        )
    if not posterior.family.is_log_concave:
        yield "The likelihood is not log-concave, so no proof rules out another peak."
    if posterior.prior.flat_bias:
        yield "The bias has a flat prior: compare the evidence only among such models."
    if posterior.was_changed:
        yield "These notes describe the fit. The posterior was changed after the fit."
    if posterior.diagnostics.warning is not None:
        yield str(posterior.diagnostics.warning)


def _prior_decides(posterior: FittedPosterior) -> Array:
    """For each weight of the table: does the prior set most of its variance, or pull it far?

    Those are the slopes of its log variance and of its mean against ln alpha, were the
    likelihood Gaussian: diag(S S0^-1 S) / diag(S), and S S0^-1 (m - m0) in standard errors.
    """
    q, units = posterior.over_vector, posterior.prior.units
    prior = posterior.prior.for_solver(posterior.family)
    root = _against_first(posterior, q.root.T).T
    directions = root / standard_errors(root, (-1, 1))
    spread = directions @ prior.whiten(units.from_user(q.root.T))
    offset = prior.whiten(units.from_user(q.mean) - prior.mean.ravel())
    return ((spread**2).sum(axis=1) > 1 / 2) | (np.abs(spread @ offset) > 1)
