"""Lab 5 reports on any table, or stops and names the column or setting, with one cell changed."""

import io
import re
from contextlib import redirect_stderr, redirect_stdout

import numpy as np
import pandas as pd
import pytest
from contents import CHAPTERS, cells
from sklearn.model_selection import train_test_split

from prml4 import LogisticRegression
from prml4.datasets import load_penguins

CELLS = cells(CHAPTERS / "labs/5_your_own_data.ipynb")
CODE = [cell for cell in CELLS if cell.cell_type == "code"]
N = 120
EUROPEAN = {"decimal": ",", "thousands": "."}


def run_lab(path, *, until="listing", skip="compare", **settings):
    """The lab's variables and what it prints, up to the cell whose id is `until`."""
    names = {}
    with redirect_stdout(io.StringIO()) as printed:
        for cell in CODE:
            if cell.id != skip:
                exec(cell.source, names)
            if "parameters" in cell.metadata.get("tags", []):
                names.update({"PATH": str(path), "LABEL": "outcome", **settings})
            if cell.id == until:
                break
    return names | {"said": " ".join(printed.getvalue().split())}


@pytest.fixture
def lab(tmp_path):
    def run(table, **settings):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        (tmp_path / "table.csv").write_text(text, encoding="utf-8", newline="")
        return run_lab(tmp_path / "table.csv", **settings)

    return run


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    dose, age = rng.normal(size=N).round(3), rng.integers(20, 70, N)
    outcome = np.where(3 * dose > rng.logistic(size=N), "well", "ill")
    site = rng.choice(["east", "north", "west"], N)
    return pd.DataFrame({"dose": dose, "age": age, "site": site, "outcome": outcome})


def changed(table, name, rows, value):
    column = table[name].astype(object).copy()
    column.iloc[rows] = value
    return table.assign(**{name: column})


def european(table):
    return table.to_csv(index=False, sep=";", decimal=",")


def advice(row):
    """The options that the lab's own table gives, in the row that starts with these words."""
    text = "\n".join(cell.source for cell in CELLS)
    return eval("{" + re.search(rf"\| {row}.* \| `(.*)` \|", text)[1] + "}")


def score(result, name):
    return float(re.search(rf"{name} (\d\.\d\d)", result["said"])[1])


def suspects(result):
    """The columns that the report says may give a class away."""
    subjects = re.findall(r"Take care: ('.*?') (?:is|can) ", result["said"])
    return re.findall(r"\w+", " ".join(subjects))


def with_incomes(table, **columns):
    """A file with semicolons, whose incomes have a point for thousands, as in 1.254."""
    incomes = (table.age * 47).map("{:,}".format).str.replace(",", ".")
    return table[["outcome"]].assign(income=incomes, **columns).to_csv(index=False, sep=";")


def test_one_cell_holds_the_settings_and_one_call_reads_the_file():
    (cell,) = (c for c in CODE if "parameters" in c.metadata.get("tags", []))
    settings = "PATH LABEL CATEGORIES LEAVE_OUT LEAVE_OUT_CLASSES COSTS READ_OPTIONS"
    assert re.findall(r"(?m)^\w+", cell.source) == settings.split()
    assert sum(c.source.count("read_csv(") for c in CODE) == 1


def test_a_clean_table_gets_a_whole_report_whatever_its_label_is_called(lab, table):
    result = lab(table.rename(columns={"outcome": "self"}), LABEL="self", until=None, skip=None)
    y_train, y_test = train_test_split(table.outcome, stratify=table.outcome, random_state=0)
    assert score(result, "majority baseline") == round(np.mean(y_test == y_train.mode()[0]), 2)
    assert score(result, "accuracy") > 0.75 and "above the baseline" in result["said"]
    assert result["curve"].counts.sum() == len(y_test)
    assert not re.search("Take care|Left out|Filled|Pooled", result["said"])


def test_the_folded_answers_hold_for_the_penguins():
    result = run_lab(load_penguins().path, LABEL="sex", until="report", skip=None)
    leads = result["scores"].sub(result["scores"]["regression"], axis=0)
    z = leads.mean() / leads.sem()
    assert z["naive Bayes"] < -2 and abs(z["LDA"]) < 2
    model = result["regression"]
    ends = pd.DataFrame(model.weight_intervals()[1:], model.feature_names_in_, ["low", "high"])
    assert (ends.filter(like="species", axis=0).mean(axis=1) < 0).all()
    assert ends.high["species: Chinstrap"] < 0
    assert ends.low["flipper_length_mm"] < 0 < ends.high["flipper_length_mm"]
    assert (ends.low.filter(regex="bill|mass") > 0).all()
    assert result["X"]["flipper_length_mm"].groupby(result["y"]).mean().idxmax() == "male"
    accuracy, interval = re.search(r"accuracy (\S+),.*(95%.*?):", result["said"]).groups()
    assert any(f"{accuracy} of them ({interval})" in cell.source for cell in CELLS)


def test_the_weights_that_the_prior_decides_grow_by_a_quarter_without_it():
    result = run_lab(load_penguins().path, LABEL="sex", until="fit")
    bayesian = result["regression"]
    decided = re.findall("'(.*?)'", " ".join(str(bayesian.summary()).split("decides")[1].split()))
    plain = LogisticRegression().fit(
        result["features"].transform(result["X_train"]), result["y_train"]
    )
    growth = pd.Series((plain.coef_ / bayesian.coef_).ravel(), bayesian.feature_names_in_)
    assert len(decided) == 3 and (growth[decided] > 1.25).all()


def test_the_closing_exercise_finds_three_classes_and_gaps():
    result = run_lab(load_penguins().path, LABEL="species", until=None)
    assert "in 3 classes" in result["said"] and "Filled 2 gaps in 'body_mass_g'" in result["said"]
    assert "flipper_length_mm" in suspects(result) and "year" not in suspects(result)


def test_a_dearer_miss_of_a_female_does_what_its_answer_says():
    costs = {"female": 4, "male": 1}
    result = run_lab(load_penguins().path, LABEL="sex", COSTS=costs, until="cost")
    sex = result["y_test"]
    before, after = ((sex != result[rule]).groupby(sex).sum() for rule in ("predicted", "decided"))
    assert result["threshold"] == 0.8
    assert after.female < before.female == 2 and after.male > before.male
    extra = result["paid"]["by costs"] - result["paid"]["default"]
    assert 0 < extra.mean() < 2 * extra.sem()


def test_classes_that_are_numbers_keep_their_names(lab, table):
    numbered = changed(table.assign(outcome=np.arange(N) % 11 + 1), "outcome", [0], None)
    assert set(lab(numbered)["y"]) == {str(k) for k in range(1, 12)}


@pytest.mark.parametrize(
    "leak",
    [
        lambda ill: np.where(ill, "treated", "sent home"),
        lambda ill: np.where(ill, np.sin(np.arange(N)), np.nan),
        lambda ill: np.where(ill, np.resize([-9.5, 9.5], N), 0) + np.sin(np.arange(N)),
        lambda ill: ill ^ (np.arange(N) < 2),
    ],
)
def test_a_column_that_gives_the_label_away_is_named_alone(lab, table, leak):
    result = lab(table.assign(clue=leak(table.outcome == "ill")), until="report")
    assert suspects(result) == ["clue"]


@pytest.mark.parametrize(
    ("given_away", "share", "inside", "outside", "words"),
    [
        ("left", 1, ["price", "moved"], None, "is filled in for 100% of the class 'left'"),
        ("left", 0.85, ["price", "moved"], None, "is filled in for 8.% of the class 'left'"),
        ("left", 0.4, [12.5, 30.25], None, "is filled in for ..% of the class 'left'"),
        ("left", 0.5, [12.5, 30.25], 0, "is not 0.0 for ..% of the class 'left'"),
        ("left", 0.5, [None], "paid", "is blank for ..% of the class 'left'"),
        ("paused", 1, ["holiday"], None, "is filled in for 100% of the class 'paused'"),
    ],
)
def test_a_column_that_gives_away_one_class_of_three_is_named(
    lab, given_away, share, inside, outside, words
):
    rng = np.random.default_rng(0)
    outcome = rng.choice(["left", "stayed", "paused"], 400, p=[0.4, 0.57, 0.03])
    is_marked = (outcome == given_away) & (rng.random(400) < share)
    clue = np.where(is_marked, rng.choice(np.array(inside, object), 400), outside)
    patchy = np.where(rng.random(400) < 0.3, rng.normal(size=400), np.nan)
    table = pd.DataFrame({"clue": clue, "patchy": patchy, "outcome": outcome})
    result = lab(table, until="report")
    assert suspects(result) == ["clue"] and re.search(words, result["said"])


def test_a_measurement_that_sets_a_rare_class_apart_is_named(lab, table):
    table = changed(table, "outcome", slice(8), "odd")
    result = lab(table.assign(clue=np.sin(np.arange(N)) + 5 * (np.arange(N) < 8)), until="report")
    assert suspects(result) == ["clue"] and "clue, for 'odd'" in result["said"]


def test_progress_never_comes_within_the_table_of_models(lab, table, monkeypatch):
    names = lab(table, until="model")
    monkeypatch.delenv("PRML4_PROGRESS")
    monkeypatch.setattr("prml4._solvers.progress.QUIET_SECONDS", 0)
    names["regression"].set_params(inference="laplace")
    with redirect_stdout(io.StringIO()) as screen, redirect_stderr(screen):
        exec(next(cell.source for cell in CODE if cell.id == "compare"), names)
    work, rows = screen.getvalue().split("against regression\n")
    assert "Newton's method" in work and not re.search(r"(?m)^[^\r\n]+\r", work)
    assert re.fullmatch(r"([A-Za-z ]+ \S+ +\S+ ± \S+\n){4}", rows)


@pytest.mark.parametrize(
    ("costs", "threshold"), [({}, 0.5), ({"ill": 9}, 0.9), ({"well": 6, "ill": 2}, 0.25)]
)
def test_costs_give_the_threshold_the_mistakes_and_what_they_cost(lab, table, costs, threshold):
    result = lab(table, COSTS=costs, until="cost")
    is_well, p_well = result["y_test"].to_numpy() == "well", result["p"][:, 1]

    def cost_at(cut):
        ill_missed, well_missed = sum(~is_well & (p_well > cut)), sum(is_well & (p_well <= cut))
        total = ill_missed * costs.get("ill", 1) + well_missed * costs.get("well", 1)
        return total / len(is_well)

    assert f"Threshold on p(well): {threshold}." in result["said"]
    assert np.array_equal(result["decided"] == "well", p_well > threshold)
    assert f"default {cost_at(0.5):.3f} " in result["said"]
    assert f"by costs {cost_at(threshold):.3f} " in result["said"]
    says_well = np.mean(result["y_train"] == "well") > threshold
    assert f"baseline {cost_at(-1 if says_well else 2):.3f} " in result["said"]


def test_costs_serve_three_classes_and_classes_that_are_numbers(lab, table):
    result = lab(table.assign(outcome=np.arange(N) % 3), COSTS={2: 1000}, until="cost")
    assert set(result["decided"]) == {"2"} and "Threshold" not in result["said"]
    assert f"by costs {2 / 3:.3f} " in result["said"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"COSTS": {"Ill": 5}}, "COSTS names.*'Ill'.*'ill', 'well'"),
        ({"LEAVE_OUT_CLASSES": ["Ill"]}, "LEAVE_OUT_CLASSES names.*'Ill'.*'ill', 'well'"),
        *[({"COSTS": {"ill": cost}}, "above zero") for cost in (0, -1, "5", np.nan, np.inf)],
        ({"COSTS": [5, 1]}, "COSTS must.*{'ill': 1, 'well': 1}"),
    ],
)
def test_a_bad_class_or_cost_stops_the_lab_before_any_fit(lab, table, settings, message):
    with pytest.raises(ValueError, match=message):
        lab(table, **settings)


def test_the_remedy_for_a_rare_class_keeps_the_settings_that_there_are(lab, table):
    table = changed(changed(table, "outcome", [0, 1], "odd"), "outcome", [2], "lost")
    table = changed(table, "age", [5, 6, 7], -999)
    settings = {"READ_OPTIONS": {"na_values": [-999]}, "LEAVE_OUT_CLASSES": ["lost"]}
    with pytest.raises(ValueError, match="'odd'.*under five rows") as stop:
        lab(table, **settings)
    exec(str(stop.value).split(" or set ")[1], {}, settings)
    result = lab(table, until="report", **settings)
    assert len(result["y"]) == N - 3 and result["X"].age.isna().sum() == 3
    assert "Left out the 2 row(s) of the class 'odd'" in result["said"]


def test_advice_to_set_an_option_that_is_set_says_to_change_that_one(lab, table):
    with pytest.raises(ValueError, match='Change the "na_values" that you have'):
        lab(changed(table, "age", [3], "?"), READ_OPTIONS={"na_values": [-999]})


def test_no_signal_is_no_clear_gain(lab, table):
    noise = table.assign(outcome=np.repeat(["ill", "well"], N // 2))
    assert "no clear gain" in lab(noise, until="report")["said"]


def test_nothing_is_learnt_from_the_held_out_rows(lab, table):
    table = changed(changed(table, "dose", slice(0, N, 7), None), "site", slice(1, N, 9), None)
    first = lab(table, COSTS={"ill": 3}, until="cost")
    held = first["X_test"].index
    spoilt = changed(changed(table, "dose", held[::2], 1e3), "site", held, "south")
    second = lab(spoilt, COSTS={"ill": 3}, until="cost")
    assert (second["threshold"], second["always"]) == (first["threshold"], first["always"])
    assert np.array_equal(second["regression"].weights_, first["regression"].weights_)
    assert "Took 1 new value(s) of 'site' in the test rows as '(blank)'" in second["said"]


def test_the_report_says_what_was_done(lab, table):
    table = changed(changed(table, "site", [3, 4, 5], "south"), "dose", slice(6, 16), None)
    table = changed(changed(table, "outcome", [0, 1], "odd"), "outcome", [2], None)
    table = pd.concat([table, table[-40:]]).assign(batch=7, remarks=None, row=range(N + 40))
    options = {"na_values": {"outcome": ["odd"]}}
    result = lab(table, LEAVE_OUT=["row"], READ_OPTIONS=options, until="report")
    original = np.r_[:N, N - 40 : N]
    copies = np.isin(original[result["X_test"].index], original[result["X_train"].index]).sum()
    assert list(result["X"]) == ["dose", "age", "site"]
    for words in [
        "Left out 3 of 160 rows for their 'outcome': {'odd': 2, '': 1}",
        "Left out 'batch', as constant",
        "Left out 'row', by choice",
        "Filled 10 gaps in 'dose'",
        "Took 'site' as 4 categories, and compared the rest with 'east'",
        "Pooled 1 value(s) of 'site', such as 'south'",
        f"{copies} test rows equal a training row",
    ]:
        assert words in result["said"]


def test_inputs_that_are_all_categories_or_all_measurements(lab, table):
    for left_out, features in (["site"], 2), (["dose", "age"], 2):
        assert lab(table, LEAVE_OUT=left_out, until="report")["regression"].coef_.size == features


def test_text_with_few_values_for_its_rows_is_a_category_however_many(lab, table):
    states = [f"state {n % 51}" for n in range(10 * N)]
    result = lab(pd.concat([table] * 10).assign(state=states))
    assert result["X"].state.nunique() == 51


def test_measurements_are_not_taken_for_ids(lab, table):
    table = table.assign(income=(np.arange(N) * 7 % N) ** 2, LIPID=table.age, step=np.arange(N))
    table["Has ID"] = np.arange(N) % 2
    result = lab(table, READ_OPTIONS={"dtype": {"step": float}})
    assert result["measurements"] == ["dose", "age", "income", "LIPID", "step", "Has ID"]


@pytest.mark.parametrize(
    "codes",
    [["042", "0042", "42"], ["AA", "Aa", "aa"], ["NA", "None", "EU"], ["1.10", "1.1", "11"]],
)
@pytest.mark.parametrize("name", ["code", "outcome"])
def test_categories_are_read_as_typed(lab, table, name, codes):
    text = european(table.assign(**{name: np.resize(codes, N)})).replace(name, f" {name} ")
    result = lab(text, CATEGORIES=[name], READ_OPTIONS=EUROPEAN)
    assert result["X"].join(result["y"])[name].tolist() == np.resize(codes, N).tolist()


@pytest.mark.parametrize(
    ("save", "options"),
    [
        (lambda t: changed(t, "site", [1], f" {t.site[1]} ").rename(columns=" {} ".format), {}),
        (lambda t: "\ufeff" + t.to_csv(index=False, quoting=1) + ",,,\n", {}),
        (lambda t: t.to_csv(index=False, sep=";"), {}),
        (lambda t: t.to_csv(index=False, sep="\t"), {}),
        (european, advice("One half")),
        (lambda t: "Trial\nMay\n" + t.to_csv(index=False), advice("Two lines")),
        (lambda t: "Trial\n\n" + t.to_csv(index=False), advice("Two lines")),
        (
            lambda t: "Trial\n\n" + re.sub("\n", "\nmg,years,,\n", t.to_csv(index=False), count=1),
            advice("Both"),
        ),
        (lambda t: t.to_csv(index=False) + "Total,5000,,\n", advice("A row of totals")),
        (lambda t: changed(t, "site", [1], t.site[1].upper()), {"converters": {"site": str.lower}}),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_inputs(lab, table, save, options):
    clean, result = lab(table), lab(save(table), READ_OPTIONS=options)
    assert result["X"].equals(clean["X"]) and result["y"].equals(clean["y"])


@pytest.mark.parametrize("point", ".,")
def test_the_recipe_for_percentages(lab, table, point):
    rates = [None, *(f"{n}{point}5%" for n in range(1, N))]
    result = lab(table.assign(rate=rates), READ_OPTIONS=advice("Rates"))
    np.testing.assert_array_equal(result["X"].rate, [np.nan, *(np.arange(1, N) + 0.5)])


@pytest.mark.parametrize(("columns", "options"), [(["dose"], {"decimal": ","}), ([], {})])
def test_a_point_for_thousands_is_never_taken_for_a_decimal(lab, table, columns, options):
    incomes = table.age * 47
    text = european(table[["outcome", *columns]].assign(income=incomes.map("{:_}".format)))
    with pytest.raises(ValueError, match="'income'.*thousands"):
        lab(text.replace("_", "."), READ_OPTIONS=options)
    result = lab(text.replace("_", "."), READ_OPTIONS=advice(r"A thousand is 1\."))
    assert result["X"].income.tolist() == incomes.tolist()


@pytest.mark.parametrize("other", [["06.2024", "11.2024"], ["12.30", "14.15"], ["0.5", "2.25"]])
@pytest.mark.parametrize("setting", ["LEAVE_OUT", "CATEGORIES", "neither"])
@pytest.mark.parametrize("separator", ";\t")
def test_with_semicolons_or_tabs_no_column_vouches_for_another(
    lab, table, other, setting, separator
):
    text = with_incomes(table, other=np.resize(other, N)).replace(";", separator)
    with pytest.raises(ValueError, match="'income'.*may mark thousands"):
        lab(text, **{setting: ["other"]})


def test_with_commas_only_a_measurement_vouches_for_another(lab, table):
    text = with_incomes(table, other=np.resize(["0.5", "2.25"], N)).replace(";", ",")
    assert lab(text)["X"].income.min() == pytest.approx(1.034)
    with pytest.raises(ValueError, match="'income'.*may mark thousands"):
        lab(text, LEAVE_OUT=["other"])


def test_each_answer_about_a_point_gives_its_own_reading(lab, table):
    with pytest.raises(ValueError) as stop:
        lab(with_incomes(table))
    answers = re.search(r"If it does, set (.*)\. If not, set (.*)\.", str(stop.value)).groups()
    read = [lab(with_incomes(table), READ_OPTIONS=eval(f"{{{answer}}}")) for answer in answers]
    assert [result["X"].income.min() for result in read] == pytest.approx([940, 1.034])


@pytest.mark.parametrize("months", ["06.2024 11.2024", "10.2024 1.2025", "2024.06", "202406"])
@pytest.mark.parametrize("options", [{}, {"decimal": ","}, EUROPEAN])
def test_a_month_is_called_a_date_however_numbers_are_read(lab, table, months, options):
    text = european(table[["age", "outcome"]].assign(month=np.resize(months.split(), N)))
    with pytest.raises(ValueError, match="'month' holds dates.*LEAVE_OUT"):
        lab(text, READ_OPTIONS=options)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_blank_line_under_a_title_is_named_as_the_cause(lab, table, newline):
    text = f"Trial{newline}{newline}" + table.to_csv(index=False, lineterminator=newline)
    with pytest.raises(ValueError, match='name the columns is blank.*"skiprows"') as stop:
        lab(text, READ_OPTIONS={"skiprows": 1})
    assert not re.search("not among|no name", str(stop.value))


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("Unnamed: 0", np.arange(N), "an id"),
        ("customer", 1000 + np.arange(N) * 7 % N, "an id"),
        ("ticket", np.arange(N) ** 2, "an id"),
        ("PatientID", (np.arange(N) * 7 % N) ** 2, "an id"),
        ("visit_id", np.arange(N) // 2, "an id"),
        ("name", [f"P{n}" for n in range(N)], "120 different texts.*too few rows"),
        ("day", pd.date_range("2020-01-01", periods=N), "dates"),
        ("day", np.resize(["06.03.2022", "17.11.2021"], N), "dates"),
        ("day", np.resize([20220306, 20211117], N), "dates"),
    ],
)
def test_ids_and_dates_stop_the_lab_until_they_are_left_out(lab, table, name, values, words):
    text = european(table.assign(**{name: values}))
    with pytest.raises(ValueError, match=f"'{name}'.*{words}.*LEAVE_OUT"):
        lab(text, READ_OPTIONS=EUROPEAN)
    assert list(lab(text, READ_OPTIONS=EUROPEAN, LEAVE_OUT=[name])["X"]) == ["dose", "age", "site"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("dose", "#DIV/0!"),
        ("age", "1,200"),
        ("dose", "inf"),
        ("age", "-"),
        ("age", "."),
        ("outcome", "None"),
        ("outcome", "?"),
    ],
)
def test_a_doubtful_value_stops_the_lab_until_it_is_named_as_a_gap(lab, table, name, value):
    table = changed(table, name, [3], value)
    with pytest.raises(ValueError, match=f"'{name}'.*{re.escape(value)}.*na_values"):
        lab(table)
    result = lab(table, READ_OPTIONS={"na_values": {name: [value]}})
    assert len(result["X"].dropna()) == N - 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.rename(columns={"outcome": "result"}), "'outcome'.*not among.*'result'"),
        (european, "'dose'.*\"decimal\""),
        (lambda t: "Trial\nMay\n" + t.to_csv(index=False), '"skiprows"'),
        (
            lambda t: t.to_csv(index=False, lineterminator="\n").replace("l\n", "l,\n"),
            '"index_col"',
        ),
        (lambda t: t.rename(columns={"age": "outcome"}), "one name in the file"),
        (lambda t: t.assign(age=t.age.astype(str) + "%"), "'age'.*converters"),
        (lambda t: t.assign(code=np.resize(["042", "0042"], N)), "'code'.*042.*CATEGORIES"),
        (lambda t: changed(t, "site", [1], "East"), "'site'.*'East'.*converters"),
        (lambda t: t.assign(age=t.age // 10).to_csv(index=False) + ",mean,,", "'age'.*'mean'"),
        (lambda t: t.assign(outcome=t.dose), "'outcome'.*a measurement"),
        (lambda t: changed(t, "outcome", [3], "wel"), "'outcome'.*'wel'.*LEAVE_OUT_CLASSES"),
        (lambda t: changed(t, "site", [1], "ｅａｓｔ"), "'site'.*'ｅａｓｔ'.*converters"),
        (lambda t: changed(t, "age", [0], "years"), "'age'.*'years'.*row of units.*skiprows"),
        (lambda t: t.assign(outcome="ill"), "needs two classes"),
        (lambda t: "", "READ_OPTIONS"),
        (lambda t: t[["outcome"]].assign(batch=7), "No input"),
    ],
)
def test_an_ambiguous_table_stops_with_the_cause(lab, table, spoil, message):
    with pytest.raises(ValueError, match=message):
        lab(spoil(table))


@pytest.mark.parametrize(
    "settings",
    [
        {"CATEGORIES": ["Site"]},
        {"LEAVE_OUT": ["Site"]},
        {"READ_OPTIONS": {"dtype": {"Site": "category"}}},
        {"READ_OPTIONS": {"converters": {"Site": str.lower}}},
        {"READ_OPTIONS": {"na_values": {"Site": ["?"]}}},
    ],
)
def test_a_name_that_is_no_column_stops_the_lab(lab, table, settings):
    with pytest.raises(ValueError, match="'Site'.*'site'"):
        lab(table, **settings)


def test_a_point_cannot_mark_both_thousands_and_decimals(lab, table):
    with pytest.raises(ValueError, match='"thousands" and "decimal"'):
        lab(table, READ_OPTIONS={"thousands": "."})


def test_an_accent_is_one_letter_however_it_is_stored(lab, table):
    table["re\u0301gion"] = np.resize(["Ari\u00e8ge", "Arie\u0300ge", "Aude"], N)
    assert lab(table)["X"]["r\u00e9gion"].nunique() == 2


def test_a_missing_file_is_told_where_to_go(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=f"no file mine.csv.*{tmp_path.name}"):
        run_lab("mine.csv")
