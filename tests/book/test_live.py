"""The live figures are a second implementation: whatever a reader does, it fits as the package."""

import json
import re
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from browsing import document, visit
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
PLANE = np.reshape(np.meshgrid(*[np.linspace(-5, 5, 41)] * 2), (2, -1)).T
# Each is the points of C₂, and those of C₁.
DEGENERATE = {
    "one spot": ([[1.1, 0.7]] * 12, [[1.1, 0.7]] * 12),
    "one spot, unequal": ([[4.9, 0.7]] * 20, [[4.9, 0.7]] * 35),
    "two spots": ([[-1.3, 0.1]] * 3, [[0.7, 1.9]] * 3),
    "one point each": ([[-1, 0]], [[1, 1]]),
    "a shared spot": ([[0.3, 0.1], [-2, 1], [-2, -1]], [[0.3, 0.1], [2, 1.5], [2, -1]]),
    "equal means": ([[1.1, 0.3], [-0.9, 0.3]], [[0.1, 2.3], [0.1, -1.7]]),
    "equal means, unequal": ([[1.1, 0.3], [-0.9, 0.3]], [[0.1, 2.3], [0.1, -1.7], [0.1, 0.3]]),
    "equal classes": ([[0.1, 0.2], [1.3, -2], [-3, 0.7]], [[-3, 0.7], [0.1, 0.2], [1.3, -2]]),
    "one line": ([[-2, -1], [1, 0.5]], [[-1, -0.5], [2, 1]]),
    "one line, parted": ([[-2, -1], [-1, -0.5]], [[1, 0.5], [2, 1]]),
    "one line, touching": ([[-2, -1], [1, 0.5]], [[1, 0.5], [2, 1]]),
    "two lines": ([[-1, 0], [-1, 2]], [[1, 1], [1, -1]]),
    "a needle": ([[-3, 3], [3, -2], [0, -4], [1, 4]], [[-2, -2], [0, 0.02], [2, 2]]),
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
        numbers: Object.fromEntries(
            all('tr').map(row => [...row.cells].map(e => e.textContent)).map(r => [r.shift(), r])),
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
    """The package's model on the figure's points, or None, and all that it had to say."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            model.fit(state.X, state.t)
        except ValueError as error:
            return None, str(error)
    return model, " ".join(f"{each.category.__name__}: {each.message}" for each in caught)


def wrong(model, state):
    """The package's count of mistakes, where a score that only rounding moved from 0 is 0."""
    return str(np.sum((model.decision_function(state.X).round(9) > 0) != state.t))


def same_line(w, look, model, state):
    """Whether there is a line to draw."""
    same(w, [*model.intercept_, *model.coef_[0]])
    is_flat = np.allclose(model.coef_, 0)
    assert ("no straight boundary" in state.notes) == is_flat == (look not in state.curves)
    if not is_flat:
        same(model.decision_function(state.curves[look]), 0)
    return not is_flat


def same_separation(state):
    _, said = fitted(prml4.LogisticRegression(), state)
    is_complete = "completely separable" in said
    assert ("classes are separable" in state.notes) == is_complete
    assert ("except for points" in state.notes) == ("Separation" in said and not is_complete)


def agrees_on_outliers(state):
    same_separation(state)
    for key, name, look, model in [
        ("leastSquares", "Least squares", "pink broad", prml4.LeastSquaresClassifier()),
        ("fisher", "Fisher", "dotted", prml4.FisherDiscriminant()),
        ("logistic", "Logistic", "green dashed", prml4.LogisticRegression()),
    ]:
        model, said = fitted(model, state)
        fit, (direction, mistakes) = state.fit["models"][key], state.numbers[name]
        if said:
            assert fit["why"] in state.notes and look not in state.curves
            assert direction == mistakes == "–"
            continue
        assert mistakes == wrong(model, state)
        if same_line(fit["w"], look, model, state):
            angle = np.radians(float(direction.rstrip("°").replace("−", "-")))
            unit = model.coef_[0] / np.linalg.norm(model.coef_)
            assert_allclose([np.cos(angle), np.sin(angle)], unit, atol=1e-3)
        else:
            assert direction == "–"


def agrees_on_perceptron(state):
    model, endless = fitted(prml4.Perceptron(max_epochs=200, record_updates=True), state)
    same([step["w"] for step in state.fit["path"]], model.updates_.weights)
    assert ("cut off" in state.notes) == bool(endless)
    if endless:
        _, said = fitted(prml4.LogisticRegression(), state)
        assert ("would never end" in state.notes) == ("completely separable" not in said)
    w = model.updates_.weights[int(state.settings["Update"].split()[0])]
    if np.allclose(w[1:], 0):
        assert "solid" not in state.curves
    else:
        same(w[0] + state.curves["solid"] @ w[1:], 0)
    margins = (w[0] + state.X @ w[1:]) * (2 * state.t - 1)
    assert state.numbers["Points wrong"] == [str(np.sum(margins.round(9) <= 0))]


def agrees_on_gaussians(state):
    ridge = float(state.settings["Ridge"])
    lda, said = fitted(prml4.GaussianClassifier(ridge=ridge), state)
    assert ("LDA has no fit" in state.notes) == bool(said)
    assert state.numbers["LDA"][1] == ("–" if said else wrong(lda, state))
    if not said:
        same_line(state.fit["LDA"]["w"], "dashed", lda, state)
    qda, said = fitted(prml4.GaussianClassifier(shared=False, ridge=ridge), state)
    assert ("QDA has no fit" in state.notes) == bool(said)
    assert state.numbers["QDA"][1] == ("–" if said else wrong(qda, state))
    if said:
        return
    same([k["mean"] for k in state.fit["QDA"]["classes"]], qda.means_)
    same([k["Sigma"] for k in state.fit["QDA"]["classes"]], qda.covariances_)
    same(state.logOdds, qda.decision_function(state.X))
    scores = qda.decision_function(PLANE).round(9)
    assert ("QDA has no boundary" in state.notes) == (np.ptp(scores) == 0)
    curve = np.reshape(state.curves["solid"], (-1, 2))
    in_view = curve[np.abs(curve).max(axis=1) <= 5]
    assert len(in_view) or not scores.min() < 0 < scores.max()
    if len(in_view):
        assert np.ptp(scores) > 0
        same(qda.predict_proba(in_view), 0.5)


def agrees_on_newton(state):
    alpha = float(state.settings["Prior α"])
    model, said = fitted(prml4.LogisticRegression(alpha=alpha), state)
    assert ("lie on one line" in state.notes) == ("RankWarning" in said)
    if "RankWarning" in said:
        assert ("no finite weights" in state.notes) == ("Separation" in said)
        return
    same_separation(state)
    path = np.array([step["w"] for step in state.fit["path"]])
    steps = min(len(path), len(model.path_.weights))
    same(path[:steps], model.path_.weights[:steps])
    same([step["error"] for step in state.fit["path"]][:steps], model.path_.errors[:steps])
    assert ("no finite weights" in state.notes) == bool(said)
    if not said:
        same(path[-1], model.weights_)
        assert ("no straight boundary" in state.notes) == np.allclose(model.coef_, 0)
    w = path[int(state.settings["Step"].split()[0])]
    if np.allclose(w[1:], 0):
        assert "solid" not in state.curves
    else:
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

    for look, predictive in ("pink dashed", "probit"), ("grey dotted", "map"):
        x, p = drawn(look)
        same(p, model.predict_proba(x, predictive)[:, 1])

    # The figure sums over few cells, so that it can follow a drag. This grid is finer, and is
    # turned to lie along the posterior.
    variances, axes = np.linalg.eigh(model.posterior_.covariance)
    reach = np.minimum(20 * np.sqrt(variances), 6 / np.sqrt(alpha))
    grid = np.reshape(np.meshgrid(*np.linspace(-reach, reach, 401).T), (2, -1))

    def log_posterior(w0, w1):
        log_likelihood = log_expit((2 * state.t[:, None] - 1) * (w0 + state.X * w1)).sum(axis=0)
        return log_likelihood - alpha * (w0**2 + w1**2) / 2

    w0, w1 = axes @ grid + model.weights_[:, None]
    heights = log_posterior(w0, w1)
    posterior = softmax(heights)
    x, p = drawn("solid")
    assert_allclose(p[::5], expit(w0 + x[::5] * w1) @ posterior, atol=2e-4)
    for mass, contour in zip([0.5, 0.95], state.fit["exact"]["contours"], strict=True):
        same(contour[0], contour[-1])  # one closed curve
        level = log_posterior(*np.transpose(contour))
        assert np.ptp(level) < 0.02
        assert posterior[heights > level.mean()].sum() == pytest.approx(mass, abs=0.01)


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


def place_points(figure, classes):
    points = [{"x": x, "t": t} for t, members in enumerate(classes) for x in members]
    figure.evaluate("(box, points) => box.points.replace(points)", points)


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


@pytest.mark.parametrize("name", PAGE_OF)
def test_a_figure_says_what_the_package_does_of_degenerate_points(page, name):
    figure = opened(page, name)
    settings = figure.get_by_role("slider", name=re.compile("Ridge|Prior")).all()
    for case, classes in DEGENERATE.items():
        print(case)  # shown if it fails
        place_points(figure, classes)
        AGREES[name](state_of(figure))
        for slider in settings:
            for stop in "0", "3":
                slider.fill(stop)
                AGREES[name](state_of(figure))


def test_a_note_names_its_cause_and_its_model_and_asks_for_what_can_be_done(page):
    for name, case, words in [
        ("newton", "one point each", "^The classes are separable.* Set α above 0.$"),
        ("outliers", "one point each", "Add a point off that line"),
        ("gaussians", "equal means, unequal", "LDA finds no direction and no straight boundary"),
    ]:
        figure = opened(page, name)
        place_points(figure, DEGENERATE[case])
        expect(figure.get_by_role("status")).to_contain_text(re.compile(words))


def test_keys_work_after_a_preset_and_the_focus_outlasts_the_last_point(page, site):
    figure = opened(page, "laplace", site)
    figure.get_by_role("button", name="Separable").click()
    before = state_of(figure).X
    page.keyboard.press("ArrowRight")
    same((state_of(figure).X - before).sum(), 0.1)
    for _ in before:
        page.keyboard.press("Delete")
    expect(figure.locator(".point")).to_have_count(0)
    expect(figure.get_by_role("button", name="Add C₁")).to_be_focused()


@pytest.mark.parametrize("name", ["newton", "laplace"])
def test_a_phone_shows_the_explanation_with_the_points(phone, origin, name):
    figure = opened(phone, name, origin)
    press(figure, "Separable")
    expect(figure.locator(".frame").first).to_be_in_viewport(ratio=0.99)
    expect(figure.get_by_role("status")).to_be_in_viewport(ratio=0.99)
    expect(figure.locator(".live-help")).not_to_contain_text("keys")


def test_a_finger_moves_and_adds_points_on_a_phone(phone, site):
    figure = opened(phone, "gaussians", site)
    start = state_of(figure)
    x, y = centre(figure.locator(".point").last)
    touch = phone.context.new_cdp_session(phone)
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


def test_a_page_loads_the_scripts_of_its_own_figures_alone():
    for name in {"index.html", *PAGE_OF.values()}:
        scripts = [tag["src"] for tag in document(name).select("script[src*='/live/']")]
        loaded = re.findall(r"figures/(\w+)\.js", " ".join(scripts))
        assert sorted(loaded) == sorted(figure for figure, page in PAGE_OF.items() if page == name)
        assert bool(scripts) == bool(loaded)
