"""The two bases."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import overlapping
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import PolynomialFeatures

from prml4 import GaussianBasis, PolynomialBasis

X, _ = overlapping(30)


def test_gaussian_basis_is_the_rbf_kernel_at_any_offset():
    expected = rbf_kernel(X, X[:4], gamma=1 / 8)
    assert_allclose(GaussianBasis(centers=X[:4], width=2).fit_transform(X), expected)
    assert_allclose(GaussianBasis(width=2).fit_transform(X + 1e8)[:, :4], expected, rtol=1e-6)


def test_gaussian_basis_keeps_its_own_copy_of_the_centres():
    inputs = X.copy()
    basis = GaussianBasis().fit(inputs)
    inputs[:] = 0
    assert_array_equal(basis.centers_, X)


def test_narrow_bumps_are_zero_and_never_subnormal():
    Phi = GaussianBasis(width=0.05).fit_transform(X)
    assert Phi[Phi > 0].min() > 1e-101 and (Phi == 0).any()


def test_polynomial_basis_has_scikit_learns_columns_and_names():
    ours, peer = PolynomialBasis(degree=3), PolynomialFeatures(3, include_bias=False)
    assert_allclose(ours.fit_transform(X), peer.fit_transform(X))
    assert_array_equal(ours.get_feature_names_out(), peer.get_feature_names_out())


@pytest.mark.parametrize(
    ("basis", "message"),
    [
        (GaussianBasis(width=0), "width"),
        (GaussianBasis(centers=[[0, 0]]), "centers has 2 columns"),
        (PolynomialBasis(degree=1.5), "whole number"),
        (PolynomialBasis(degree=5), "overflow"),
    ],
    ids=repr,
)
def test_a_basis_that_cannot_be_computed_is_refused(basis, message):
    with pytest.raises(ValueError, match=message):
        basis.fit_transform(1e90 * X)


@pytest.mark.parametrize("unit", [1e-200, 1e90])
def test_bumps_do_not_depend_on_a_unit_that_the_width_shares(unit):
    Phi = GaussianBasis(width=unit).fit_transform([[0.0], [unit]])
    assert_allclose(Phi[0], [1, np.exp(-0.5)])


def test_default_widths_are_the_columns_spreads_times_the_root_of_half_their_number():
    expected = rbf_kernel(X / X.std(axis=0), gamma=1 / 3)
    assert_allclose(GaussianBasis().fit_transform(X), expected)


def test_default_bumps_ignore_units_origins_and_constant_columns():
    def raw(rows, constant):
        return np.c_[rows * [1e-30, 1, 1e20] + [0, 1e6, 0], np.full(len(rows), constant)]

    Phi = GaussianBasis().fit(raw(X, 7.0)).transform(raw(X + 1, 8.0))
    assert_allclose(Phi, GaussianBasis().fit(X).transform(X + 1), rtol=1e-7)


def test_one_huge_cell_does_not_set_a_default_width():
    coded = np.vstack([X, [1e12, *X[0, 1:]]])
    distances = np.abs(coded[:, 0] - np.quantile(coded[:, 0], 0.5, method="lower"))
    usual = np.quantile(distances[distances > 0], 0.5, method="lower")
    assert_allclose(GaussianBasis().fit(coded).widths_[0], 3 * usual * np.sqrt(3 / 2))


def test_many_codes_for_unknown_leave_a_bump_no_wider_than_the_real_values():
    coded = X.copy()
    coded[:6, 0] = 99999
    assert GaussianBasis().fit(coded).widths_[0] < np.ptp(X[:, 0]) * np.sqrt(3 / 2)
