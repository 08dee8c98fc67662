"""The live figures are a second implementation: whatever a reader does, it fits as the package."""

import json
import re
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from browsing import PHONE, SITE, document, visit
from numpy.testing import assert_allclose
from playwright.sync_api import expect
from scipy.special import expit, log_expit, softmax

import prml4

pytestmark = pytest.mark.browser

PAGE_OF = {
    "outliers": "chapters/4_1_discriminant_functions.html",
    "perceptron": "chapters/4_1_discriminant_functions.html",
    "gaussians": "chapters/4_2_generative_models.html",
    "newton": "chapters/4_3_discriminative_models.html",
    "laplace": "chapters/4_5_bayesian_logistic_regression.html",
}
# The points, and the vertices of the curves on the first panel, are read as the reader sees them.
STATE = """box => {
    const frame = box.querySelector('.frame').getBBox();
    const datum = ([x, y]) => [(x - frame.x) / frame.width, 1 - (y - frame.y) / frame.height]
        .map(share => 10 * share - 5);
    const vertices = path => (path.getAttribute('d').match(/[^ML]+/g) ?? [])
        .map(pair => datum(pair.split(',')));
    const all = selector => [...box.querySelectorAll(selector)];
    return JSON.stringify({
        X: all('.point').map(point => JSON.parse(point.dataset.x)),
        t: all('.point').map(point => +point.dataset.t),
        settings: Object.fromEntries(all('input').map(e => [e.ariaLabel, e.ariaValueText])),
        curves: Object.fromEntries(
            all('.live-main .live-panel path').map(e => [e.classList.value.slice(5), vertices(e)])),
        notes: box.querySelector('.live-notes').textContent,
        fit: box.fit,
        logOdds: box.fit.QDA?.logOdds && box.fit.points.map(({x}) => box.fit.QDA.logOdds(x)),
    });
}"""


def state_of(figure):
    state = SimpleNamespace(**json.loads(figure.evaluate(STATE)))
    state.X, state.t = np.array(state.X, dtype=float), np.array(state.t)
    return state


def same(ours, theirs):
    assert_allclose(ours, theirs, rtol=0, atol=1e-6)


def fitted(model, state):
    """The package's model on the figure's points, and whether it gave a warning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return model.fit(state.X, state.t), bool(caught)


def same_line(w, curve, model):
    same(w, [*model.intercept_, *model.coef_[0]])
    same(model.decision_function(curve), 0)


def agrees_on_outliers(state):
    for key, look, model in [
        ("leastSquares", "pink broad", prml4.LeastSquaresClassifier()),
        ("fisher", "dotted", prml4.FisherDiscriminant()),
        ("logistic", "green dashed", prml4.LogisticRegression()),
    ]:
        model, separable = fitted(model, state)
        if separable:
            assert "separable" in state.notes and look not in state.curves
        else:
            same_line(state.fit["models"][key]["w"], state.curves[look], model)


def agrees_on_perceptron(state):
    model, endless = fitted(prml4.Perceptron(max_epochs=200, record_updates=True), state)
    same([step["w"] for step in state.fit["path"]], model.updates_.weights)
    assert ("cut off" in state.notes) == endless
    w = model.updates_.weights[int(state.settings["Update"].split()[0])]
    same(w[0] + state.curves["solid"] @ w[1:], 0)


def agrees_on_gaussians(state):
    ridge = float(state.settings["Ridge"])
    lda = prml4.GaussianClassifier(ridge=ridge).fit(state.X, state.t)
    same_line(state.fit["LDA"]["w"], state.curves["dashed"], lda)
    qda = prml4.GaussianClassifier(shared=False, ridge=ridge)
    if "singular" in state.notes:
        with pytest.raises(ValueError, match="singular"):
            qda.fit(state.X, state.t)
        return
    qda.fit(state.X, state.t)
    same([k["mean"] for k in state.fit["QDA"]["classes"]], qda.means_)
    same([k["Sigma"] for k in state.fit["QDA"]["classes"]], qda.covariances_)
    same(state.logOdds, qda.decision_function(state.X))
    # The curve is interpolated between the nodes of a grid.
    assert_allclose(qda.predict_proba(state.curves["solid"]), 0.5, atol=0.02)


def agrees_on_newton(state):
    alpha = float(state.settings["Prior α"])
    model, endless = fitted(prml4.LogisticRegression(alpha=alpha), state)
    path = np.array([step["w"] for step in state.fit["path"]])
    steps = min(len(path), len(model.path_.weights))
    same(path[:steps], model.path_.weights[:steps])
    same([step["error"] for step in state.fit["path"]][:steps], model.path_.errors[:steps])
    assert ("no finite weights" in state.notes) == endless
    if not endless:
        same(path[-1], model.weights_)
    w = path[int(state.settings["Step"].split()[0])]
    same(w[0] + state.curves["solid"] @ w[1:], 0)


def agrees_on_laplace(state):
    alpha, laplace = float(state.settings["Prior α"]), state.fit["laplace"]
    if not len(state.t):
        same(laplace["covariance"], np.eye(2) / alpha)
        return
    model = prml4.BayesianLogisticRegression(alpha=alpha).fit(state.X, state.t)
    same(laplace["w"], model.posterior_.mean)
    same(laplace["covariance"], model.posterior_.covariance)

    def drawn(look):
        x, height = np.transpose(state.curves[look])
        return x[:, None], 0.5 + 0.12 * height  # this panel runs from -0.1 to 1.1

    for look, predictive in ("green dashed", "probit"), ("pink dotted", "map"):
        x, p = drawn(look)
        same(p, model.predict_proba(x, predictive)[:, 1])

    # The exact curve comes from a coarse grid, so that it can follow a drag. This one is finer.
    reach = np.minimum(20 * model.standard_errors_, 6 / np.sqrt(alpha))
    axes = np.linspace(-reach, reach, 201).T + model.weights_[:, None]
    w0, w1 = np.reshape(np.meshgrid(*axes), (2, -1))
    log_likelihood = log_expit((2 * state.t[:, None] - 1) * (w0 + state.X * w1)).sum(axis=0)
    posterior = softmax(log_likelihood - alpha * (w0**2 + w1**2) / 2)
    x, p = drawn("solid")
    assert_allclose(p[::5], expit(w0 + x[::5] * w1) @ posterior, atol=2e-4)


AGREES = {
    "outliers": agrees_on_outliers,
    "perceptron": agrees_on_perceptron,
    "gaussians": agrees_on_gaussians,
    "newton": agrees_on_newton,
    "laplace": agrees_on_laplace,
}


def opened(page, name, site=""):
    visit(page, site + PAGE_OF[name])
    figure = page.locator(f".live-figure[data-figure={name}]")
    figure.locator(".live-panel").first.evaluate(
        "panel => panel.scrollIntoView({block: 'center', behavior: 'instant'})"
    )
    return figure


def centre(locator):
    locator.hover()  # waits until the page has stopped moving
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press(figure, name):
    figure.get_by_role("button", name=name, exact=True).dispatch_event("click")


@pytest.mark.parametrize("name", PAGE_OF)
def test_a_figure_fits_as_the_package_does_after_each_thing_that_a_reader_can_do(page, name):
    figure = opened(page, name)
    expect(figure.locator("img").first).to_be_hidden()

    def checked():
        state = state_of(figure)
        AGREES[name](state)
        return state

    start = checked()
    N, frame = len(start.t), figure.locator(".frame").first
    per_pixel = 10 / frame.bounding_box()["width"]
    assert np.c_[start.X, start.t].tolist() == json.loads(figure.get_attribute("data-points"))

    x, y = centre(figure.locator(".point").last)
    page.mouse.down()
    page.mouse.move(x - 40, y - 10, steps=2)
    assert_allclose(checked().X[-1, 0], start.X[-1, 0] - 40 * per_pixel, atol=0.05)
    page.mouse.up()
    page.mouse.move(x, y)
    dragged = checked().X

    page.keyboard.press("ArrowRight")
    same(checked().X[-1, 0], dragged[-1, 0] + 0.1)
    assert page.url.endswith(PAGE_OF[name]), "the theme took the arrow key and turned the page"

    frame.click(position={"x": 0.5 / per_pixel, "y": 7 / per_pixel})
    added = checked()
    assert len(added.t) == N + 1
    assert_allclose(added.X[-1, 0], -4.5, atol=0.25)
    press(figure, "Relabel")
    assert checked().t[-1] == 1 - added.t[-1]

    page.keyboard.press("Enter")
    page.keyboard.press("Delete")
    same(checked().X, added.X[1:])

    for preset in figure.locator(".live-presets button").all_inner_texts()[-2::-1]:
        press(figure, preset)
        state = checked()
        assert state.fit != start.fit
    for slider in figure.get_by_role("slider").all():
        slider.fill("3")
        before, state = state, checked()
        assert state.settings != before.settings
    press(figure, "Reset")
    end = state_of(figure)
    assert (end.fit, end.settings) == (start.fit, start.settings)


def test_a_finger_moves_and_adds_points_on_a_phone_with_no_server(browser):
    page = browser.new_page(viewport=PHONE, has_touch=True, is_mobile=True)
    figure = opened(page, "gaussians", site=f"{SITE.as_uri()}/")
    start = state_of(figure)
    x, y = centre(figure.locator(".point").last)
    touch = page.context.new_cdp_session(page)
    for kind, down in (
        ("touchStart", [0]),
        ("touchMove", [30]),
        ("touchMove", [60]),
        ("touchEnd", []),
    ):
        fingers = [{"x": x, "y": y + distance} for distance in down]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    figure.locator(".frame").tap(position={"x": 20, "y": 20})
    expect(figure.locator(".point")).to_have_count(len(start.t) + 1)
    state = state_of(figure)
    fallen = 60 * 10 / figure.locator(".frame").bounding_box()["height"]
    assert_allclose((state.X[:-1] - start.X).sum(axis=0), [0, -fallen], atol=0.1)
    agrees_on_gaussians(state)

    for _ in state.t:
        press(figure, "Remove")
    expect(figure.get_by_role("status")).to_contain_text("both classes")
    press(figure, "Add C₁")
    press(figure, "Add C₂")
    expect(figure.get_by_role("status")).to_contain_text("pooled covariance is singular")
    page.close()


def test_a_page_loads_the_scripts_of_its_own_figures_alone():
    for name in {"index.html", *PAGE_OF.values()}:
        scripts = [tag["src"] for tag in document(name).select("script[src*='/live/']")]
        loaded = re.findall(r"figures/(\w+)\.js", " ".join(scripts))
        assert loaded == sorted(figure for figure, page in PAGE_OF.items() if page == name)
        assert bool(scripts) == bool(loaded)
