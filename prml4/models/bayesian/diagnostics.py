"""What a method of inference reports beside the posterior itself."""

from dataclasses import dataclass, replace

from ...core._arrays import Matrix, Vector
from ...core.closeness import Closeness

NO_EVIDENCE = (
    "The evidence could not be estimated within 0.3. inference='laplace' gives Bishop's "
    "approximation (4.137). If the problem is small enough to sample, inference='sampling' with "
    "a larger n_samples may give an estimate."
)
_MOST_NOISE_TO_REPORT = 0.15  # the log evidence is then within 0.3, by two standard errors


@dataclass(frozen=True)
class Diagnostics:
    """The evidence and the diagnostics of a posterior. A field is None if the fit did not find it.

    Most fields are the estimator's attributes of the same names.
    """

    method: str
    log_evidence: float | None
    warning: Warning | None
    closeness: Closeness | None = None
    lower_bounds: Vector | None = None
    log_evidence_error: float | None = None
    r_hat: float | None = None
    effective_sample_size: float | None = None
    # Where the draws are too few for their own covariance to serve as the next batch's prior: a
    # root of a less noisy one, in the prior's units.
    root_for_next_batch: Matrix | None = None

    @property
    def converged(self) -> bool:
        return self.warning is None

    def with_estimate(self, log_evidence: float, standard_error: float) -> "Diagnostics":
        """A copy with this estimate of the evidence, or with none if it is too noisy to trust."""
        if standard_error <= _MOST_NOISE_TO_REPORT:
            return replace(self, log_evidence=log_evidence, log_evidence_error=standard_error)
        return replace(self, log_evidence=None, log_evidence_error=None)
