"""Lab 5 reports on any table, or stops and names the column or option, with one cell changed."""

import io
import re
from contextlib import redirect_stdout

import numpy as np
import pandas as pd
import pytest
from contents import CHAPTERS, cells
from sklearn.model_selection import train_test_split

from prml4.datasets import load_penguins

CODE = [c for c in cells(CHAPTERS / "labs/5_your_own_data.ipynb") if c.cell_type == "code"]
N = 120


def run_lab(path, label="outcome", options=None, *, until=None, draw=False):
    """The lab's variables and its printed text, up to the cell that defines `until`."""
    names = {}
    with redirect_stdout(io.StringIO()) as printed:
        for cell in CODE:
            if "parameters" in cell.metadata.get("tags", []):
                names.update(PATH=str(path), LABEL=label, READ_OPTIONS=options or {})
            elif draw or "plt." not in cell.source:
                exec(cell.source, names)
            if until in names:
                break
    return names | {"printed": printed.getvalue(), "said": " ".join(names["notes"])}


@pytest.fixture
def lab(tmp_path):
    def run(table, *arguments, **keywords):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return run_lab(tmp_path / "table.csv", *arguments, **keywords)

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


def accuracy_and_baseline(result):
    (line,) = re.findall(r"accuracy (\d\.\d\d), majority baseline (\d\.\d\d)", result["printed"])
    return tuple(map(float, line))


def test_one_cell_holds_the_settings_and_one_call_reads_the_file():
    (cell,) = (c for c in CODE if "parameters" in c.metadata.get("tags", []))
    assert re.findall(r"(?m)^\w+", cell.source) == ["PATH", "LABEL", "READ_OPTIONS"]
    assert sum(c.source.count("read_csv(") for c in CODE) == 1


def test_a_clean_table_gets_a_whole_report(lab, table):
    result = lab(table, draw=True)
    accuracy, baseline = accuracy_and_baseline(result)
    y_train, y_test = train_test_split(table.outcome, stratify=table.outcome, random_state=0)
    assert baseline == round(np.mean(y_test == y_train.mode()[0]), 2)
    assert accuracy > 0.75 and "above the baseline" in result["printed"]
    assert result["curve"].counts.sum() == len(y_test)
    assert not re.search("signal|separable|Left out|Gaps|equal|pooled", result["said"])


def test_the_closing_exercise_finds_three_classes_gaps_and_separation():
    result = run_lab(load_penguins().path, "species")
    assert "in 3 classes" in result["printed"]
    assert "Gaps" in result["said"] and "separable" in result["said"]


def test_eleven_classes(lab):
    k = np.arange(220) % 11
    noise = np.random.default_rng(0).normal(size=(2, 220))
    result = lab(pd.DataFrame({"a": k + noise[0], "b": k % 3 + noise[1] / 3, "outcome": k + 1}))
    assert result["model"].classes_.tolist() == list(range(1, 12))
    accuracy, baseline = accuracy_and_baseline(result)
    assert accuracy > 0.5 and baseline == 0.09


def test_separable_classes_and_a_repeated_column_are_reported(lab, table):
    result = lab(table.assign(clue=table.outcome, months=12 * table.age))
    assert "separable" in result["said"] and "follow from others" in result["said"]
    assert accuracy_and_baseline(result)[0] == 1
    assert np.isfinite(result["model"].standard_errors_).all()


def test_no_signal_is_reported_although_the_ids_follow_the_classes(lab, table):
    noise = table.assign(outcome=np.repeat(["ill", "well"], N // 2), row=np.arange(N))
    result = lab(noise)
    assert "no clear signal" in result["said"] and "no clear gain" in result["printed"]


def test_nothing_is_learnt_from_the_held_out_rows(lab, table):
    table = changed(changed(table, "dose", slice(0, N, 7), None), "site", slice(1, N, 9), None)
    first = lab(table)
    held = first["X_test"].index
    second = lab(changed(changed(table, "dose", held[::2], 1e3), "site", held, "south"))
    assert second["Phi_train"].equals(first["Phi_train"])
    assert np.array_equal(second["model"].weights_, first["model"].weights_)
    assert "['south'] are new" in second["said"]
    gaps = second["X_test"].dose.isna().to_numpy()
    assert gaps.any() and (second["Phi_test"].filter(like="dose, per")[gaps] == 0).all(axis=None)


def test_copied_rows_and_rare_values_are_reported(lab, table):
    table = changed(changed(table, "site", [0, 1, 2], "south"), "dose", slice(0, N, 7), None)
    result = lab(pd.concat([table, table[-40:]]), until="Phi_train")
    original = np.r_[:N, N - 40 : N]
    copies = np.isin(original[result["X_test"].index], original[result["X_train"].index]).sum()
    assert f"{copies} of 40 test rows equal a training row" in result["said"]
    assert "rare values, such as ['south']" in result["said"]


def test_gaps_in_every_column(lab, table):
    for start, name in enumerate(table):
        table = changed(table, name, slice(start, N, 10), None)
    result = lab(table, until="Phi_train")
    assert len(result["y"]) == N - 12 and "Left out 12 of 120 rows" in result["said"]
    for name in "dose", "age", "site":
        assert f"{name!r}: 12" in result["said"]
        flag = result["Phi_train"].filter(regex=f"{name}.*blank").squeeze()
        assert flag.tolist() == result["X_train"][name].isna().tolist()


@pytest.mark.parametrize(
    "name, values",
    [
        ("Unnamed: 0", np.arange(N)),
        ("customer", 1000 + np.arange(N) * 7 % N),
        ("ticket", np.arange(N) ** 2),
        ("PatientID", (np.arange(N) * 7 % N) ** 2),
        ("visit_id", np.arange(N) // 2),
        ("name", [f"P{n}" for n in range(N)]),
        ("day", pd.date_range("2020-01-01", periods=N)),
        ("batch", 7),
        ("remarks", None),
    ],
)
def test_ids_and_constants_are_left_out(lab, table, name, values):
    result = lab(table.assign(**{name: values}), until="X")
    assert list(result["X"]) == ["dose", "age", "site"]
    assert f"Left out {name!r}" in result["said"]


def test_measurements_are_not_taken_for_ids(lab, table):
    table = table.assign(income=(np.arange(N) * 7 % N) ** 2, LIPID=table.age, humidity=table.age)
    options = {"dtype": {"step": float}}
    assert lab(table.assign(step=np.arange(N)), options=options, until="X")["X"].shape == (N, 7)


def test_a_declared_category_keeps_its_codes_and_its_case(lab, table):
    table = table.assign(gene=np.resize(["AA", "Aa", "aa"], N), code=np.resize([1, 2, 3], N))
    options = {"dtype": {"gene": str, "code": "category"}}
    made = lab(table, options=options, until="Phi_train")["Phi_train"]
    assert made.filter(like="gene:").shape[1] == made.filter(like="code:").shape[1] == 2


def test_a_table_as_people_save_it_gives_the_same_inputs(lab, table):
    clean = lab(table, until="X")
    typed = changed(table, "outcome", [0], table.outcome[0].upper() + " ")
    typed = changed(typed, "site", [1], " " + table.site[1].title() + ".")
    for text, options in [
        (typed.rename(columns={"outcome": " outcome "}), {}),
        ("\ufeff" + table.to_csv(index=False) + ",,,\nTotal,5000,,\n", {}),
        (table.to_csv(index=False, sep=";", decimal=","), {"sep": ";", "decimal": ","}),
    ]:
        result = lab(text, options=options, until="X")
        assert result["X"].equals(clean["X"]) and np.array_equal(result["y"], clean["y"])


@pytest.mark.parametrize(
    "name, value, message",
    [
        ("dose", "#DIV/0!", "'dose'.*#DIV/0!.*na_values"),
        ("age", "1,200", "'age'.*1,200.*thousands"),
        ("dose", np.inf, "'dose' holds an infinity"),
        ("outcome", "wel", "'outcome'.*'wel'.*na_values"),
    ],
)
def test_a_doubtful_value_stops_the_lab_until_it_is_named_as_a_gap(
    lab, table, name, value, message
):
    table = changed(table, name, [3], value)
    with pytest.raises(ValueError, match=message):
        lab(table)
    result = lab(table, options={"na_values": {name: [str(value)]}}, until="X")
    assert result["table"][name].isna().sum() == 1


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda t: t.rename(columns={"outcome": "result"}), "LABEL is 'outcome'.*'result'"),
        (lambda t: t.to_csv(index=False, sep=";"), '"sep"'),
        (lambda t: "Trial\nMay\n" + t.to_csv(index=False), '"skiprows"'),
        (lambda t: t.to_csv(index=False).replace("l\n", "l,\n"), '"index_col"'),
        (lambda t: t.rename(columns={"age": "outcome"}), "Two columns are named 'outcome'"),
        (lambda t: t.assign(age=t.age.astype(str) + "%"), "'age'.*converters"),
        (lambda t: t.assign(outcome=t.dose), "'outcome'.*a measurement"),
        (lambda t: t.assign(outcome="ill"), "'outcome' needs two classes"),
        (lambda t: changed(t, "outcome", slice(10), "?"), "'outcome'.*look like gaps"),
        (lambda t: "", "Check PATH"),
        (lambda t: t[["outcome"]], "No input"),
        (lambda t: t[["outcome"]].assign(flag=t.index == 3), "'flag'.*too few rows"),
    ],
)
def test_an_ambiguous_table_stops_with_the_cause(lab, table, spoil, message):
    with pytest.raises(ValueError, match=message):
        lab(spoil(table))
