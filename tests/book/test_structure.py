"""The book covers the chapter, in notebooks that work on the site, in Lab and under nbval."""

import ast
import re
from collections import Counter

import nbformat
import pytest
from contents import (
    CHAPTERS,
    EQUATIONS,
    NEED_A_CHECK,
    NOTEBOOKS,
    ROOT,
    SECTIONS,
    cells,
    cells_before,
    count_words,
    listings,
    outputs,
    sources,
    subsections,
)

TAG = re.compile(r"\\tag\{(4\.\d+)\}")
FIGURES = [f"4.{n}" for n in range(1, 15) if n != 8]  # 4.8 is a photograph
EXERCISES = [f"4.{n}" for n in range(1, 27)]
LONGEST_LISTING = 22  # lines, with the signature and the docstring
WORDS_BEFORE_A_PICTURE = 400
WORDS_ON_THE_MAIN_PATH = 4500
WORDS_A_MINUTE = 100  # slow, for the formulas and code between them

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
each_section = pytest.mark.parametrize("path", SECTIONS, ids=lambda path: path.stem)


def prose(path):
    return "\n\n".join(sources(path, "markdown"))


def without_code(markdown):
    return re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "CODE", markdown)


def html(shown):
    return "".join(output.get("data", {}).get("text/html", "") for output in shown)


def text_of(some_cells, cell_type):
    return "\n\n".join(cell.source for cell in some_cells if cell.cell_type == cell_type)


def equations_checked(shown):
    printed = "".join(output.get("text", "") for output in shown)
    return set(re.findall(r"✓ \((4\.\d+)\) agrees", printed))


def is_check(node):
    return isinstance(node, ast.Call) and ast.unparse(node.func) == "check"


def exercise_cells(number):
    """The cells from an exercise's heading to the next heading of its level."""
    found = []
    for path in CHAPTERS.glob("exercises/*.ipynb"):
        heading = None
        for cell in cells(path):
            if cell.cell_type == "markdown":
                heading = [heading, *re.findall(r"(?m)^## (.*)", cell.source)][-1]
            if heading == f"Exercise {number}":
                found.append(cell)
    return found


def test_every_equation_is_displayed_exactly_once():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("reference/*.md")]
    texts = [*map(prose, NOTEBOOKS), *(page.read_text(encoding="utf-8") for page in pages)]
    shown = Counter(number for text in texts for number in TAG.findall(without_code(text)))
    assert shown == Counter(list(EQUATIONS))


@each_notebook
def test_equations_are_on_the_page_of_their_section(path):
    for number in TAG.findall(prose(path)):
        section = EQUATIONS[number]["section"]
        if section.startswith("Ex"):
            assert path.parent.name == "exercises", number
        else:
            assert path.parent == CHAPTERS, number
            assert path.name.startswith(f"{section}.0"[:3].replace(".", "_")), number


def test_every_result_and_approximation_has_a_check_that_ran():
    checked = equations_checked(output for path in NOTEBOOKS for output in outputs(path))
    assert NEED_A_CHECK <= checked <= set(EQUATIONS)


@each_notebook
def test_no_check_compares_an_expression_with_itself(path):
    for source in sources(path, "code"):
        for call in filter(is_check, ast.walk(ast.parse(source))):
            sides = [ast.unparse(side) for side in call.args[1:]]
            assert len(set(sides)) == len(sides), ast.unparse(call)


@pytest.mark.parametrize("number", EXERCISES)
def test_exercise_has_a_hint_a_solution_and_a_cell_that_confirms_it(number):
    found = exercise_cells(number)
    text = "\n\n".join(cell.source for cell in found if cell.cell_type == "markdown")
    assert re.findall(r"(?m)^## .*", text) == [f"## Exercise {number}"]
    for summary in "Hint", "Solution":
        assert re.search(rf"<details>\s*<summary>{summary}[^<]*</summary>\s*(?!</det)\S", text)
    code = ast.parse("\n".join(cell.source for cell in found if cell.cell_type == "code"))
    assert any(is_check(node) or isinstance(node, ast.Assert) for node in ast.walk(code))


@each_notebook
def test_listings_fit_on_a_screen_and_use_no_private_name(path):
    shown = listings(path)
    assert bool(shown) == any("show_source(" in source for source in sources(path, "code"))
    for name, source in shown.items():
        assert len(source.splitlines()) <= LONGEST_LISTING, name
        code = ast.unparse(ast.parse(source))  # without its comments
        assert re.findall(r"\b_[A-Za-z]\w*", f"{name}\n{code}") == [], name


@each_section
def test_each_subsection_with_an_experiment_gives_the_reader_something_to_do(path):
    invitation = re.compile(r"<summary>Answer</summary>|\*\*Try this")
    experiments = {heading: text for heading, text, has_code in subsections(path) if has_code}
    assert experiments
    assert [heading for heading, text in experiments.items() if not invitation.search(text)] == []


@each_section
def test_section_opens_with_a_question_and_a_picture_of_shipped_data(path):
    has_picture = ["<img" in html(cell.get("outputs", [])) for cell in cells(path)]
    opening = cells(path)[: has_picture.index(True) + 1]
    assert "?" in text_of(opening, "markdown")
    assert count_words(text_of(opening, "markdown")) <= WORDS_BEFORE_A_PICTURE
    assert re.search(r"\bload_\w+\(", text_of(opening, "code"))


@each_section
def test_section_ends_with_visible_code_and_then_its_takeaways(path):
    assert re.search("(?m)^## Takeaways$", text_of(cells_before(path, "Going further"), "markdown"))
    *_, answer = (cell for cell in cells_before(path, "Takeaways") if cell.cell_type == "code")
    assert answer.outputs and "hide-input" not in answer.metadata.get("tags", [])


@each_section
def test_main_path_is_short_enough_for_a_first_reading(path):
    main_path = cells_before(path, "Going further")
    assert count_words(text_of(main_path, "markdown")) <= WORDS_ON_THE_MAIN_PATH


@each_section
def test_section_opens_with_its_reading_time(path):
    line = r"(?m)^\*Reading time: about (\d+) minutes, without the folds and side trips\.\*$"
    (minutes,) = map(int, re.findall(line, sources(path, "markdown")[0]))
    words = count_words(text_of(cells_before(path, "Going further"), "markdown"))
    assert minutes % 5 == 0 and abs(minutes - words / WORDS_A_MINUTE) <= 2.5


@each_section
def test_section_ends_with_links_to_its_practice_and_exercises(path):
    _, ending = text_of(cells_before(path, "Going further"), "markdown").split("## Takeaways\n")
    number = path.name[:3]
    assert f"](practice/{number}_practice.ipynb" in ending
    if number != "4_0":  # Bishop sets no exercise on the opening
        assert f"](exercises/{number}_exercises.ipynb" in ending


@each_section
def test_main_path_holds_every_equation_of_the_section_and_its_check(path):
    main_path = cells_before(path, "Going further")
    unfolded = re.sub(r"(?s)<details.*?</details>", "", text_of(main_path, "markdown"))
    numbers = TAG.findall(prose(path))
    assert TAG.findall(unfolded) == numbers
    checked = equations_checked(output for cell in main_path for output in cell.get("outputs", []))
    assert NEED_A_CHECK & set(numbers) <= checked


def test_words_are_counted_outside_folds_formulas_and_addresses():
    fold = "<details><summary>Answer</summary>\n\nNo.\n\n</details>"
    assert count_words(f"## One\n\n{fold} two $a + b$ [three](a b) (4.1)\n\n$$\nx\n$$\n\nfour") == 4


def test_each_glossary_entry_is_a_sentence_with_a_link_and_then_its_other_names():
    _, *entries = re.split("(?m)^## ", (ROOT / "reference/glossary.md").read_text(encoding="utf-8"))
    assert entries
    for entry in entries:
        assert re.fullmatch(r".+\n\n.*\]\(\.\./chapters/.+\.\n(\nAlso called: .+\n)?\n?", entry), (
            entry
        )


def test_each_of_bishops_figures_has_one_counterpart_with_a_caption():
    captioned = [
        number
        for path in NOTEBOOKS
        for above, cell in zip(cells(path), cells(path)[1:], strict=False)
        for number in re.findall(r"^\*\*Figure (4\.\d+)\.\*\* *\S", cell.source)
        if "<img" in html(above.get("outputs", []))
    ]
    assert Counter(captioned) == Counter(FIGURES)


@each_notebook
def test_every_figure_has_alt_text(path):
    for output in outputs(path):
        formats = output.get("data", {})
        assert not any(name.startswith("image/") for name in formats), "use show(figure, alt=...)"
    for image in re.findall(r"<img\b[^>]*>", html(outputs(path)) + prose(path)):
        assert re.search(r'alt="(\s*[^"\s]+\s){3}', image), image[:120]
    assert "![]" not in prose(path)


def test_there_are_at_least_eight_sliders():
    assert sum(html(outputs(path)).count('class="prml4-slider"') for path in NOTEBOOKS) >= 8


@each_notebook
def test_notebook_was_run_in_order_and_keeps_its_outputs(path):
    """Without execution counts nbval compares nothing, and passes."""
    counts = [cell.execution_count for cell in cells(path) if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert outputs(path)


@each_notebook
def test_no_cell_opts_out_of_nbval(path):
    for cell in cells(path):
        assert "NBVAL_" not in cell.source
        assert not re.search("nbval|raises-exception|skip", str(cell.metadata.get("tags")))


@each_notebook
def test_no_output_is_an_error_or_a_stray_warning(path):
    for output in outputs(path):
        assert output.output_type != "error", output.evalue
        assert output.get("name") != "stderr", output.text


@each_notebook
def test_notebook_is_valid_and_under_3_megabytes(path):
    nbformat.validate(nbformat.read(path, as_version=4))
    assert path.stat().st_size < 3e6


@each_notebook
def test_the_site_and_jupyterlab_fold_the_same_cells(path):
    for cell in cells(path):
        on_the_site = "hide-input" in cell.metadata.get("tags", [])
        in_lab = cell.metadata.get("jupyter", {}).get("source_hidden", False)
        assert on_the_site == in_lab, cell.source


@each_notebook
def test_display_mathematics_has_blank_lines_around_it(path):
    """Otherwise the site takes it for part of the paragraph, and silently drops its tag."""
    for source in sources(path, "markdown"):
        text = re.sub(r"(?m)^[> ]+", "", without_code(source))
        pieces = f"\n\n{text}\n\n".split("$$")
        assert len(pieces) % 2, f"unclosed $$ in: {source}"
        for before, formula, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
            assert before.endswith("\n\n") and after.startswith("\n\n"), formula
            assert "\n\n" not in formula, formula


@each_notebook
def test_folds_close_within_their_cell(path):
    """JupyterLab renders each cell alone, and Markdown in a fold only after a blank line."""
    for source in sources(path, "markdown"):
        assert source.count("<details") == source.count("</summary>\n\n"), source
        assert source.count("<details") == source.count("\n\n</details>"), source


@each_notebook
def test_notebook_uses_nothing_that_jupyterlab_cannot_render(path):
    directive, role, macro = r"^\s*(?:```+|:::+)\{", r"\{[\w:-]+\}`", r"\\(?:newcommand|def|bm)\b"
    assert re.findall(f"(?m){directive}|{role}|{macro}", prose(path)) == []


def test_every_equation_cited_by_the_package_exists():
    cited = {
        (path.name, number)
        for path in (ROOT / "prml4").rglob("*.py")
        for comment in re.findall("#.*", path.read_text(encoding="utf-8"))
        for number in re.findall(r"\((4\.\d+)\)", comment)
    }
    assert cited
    assert {(name, number) for name, number in cited if number not in EQUATIONS} == set()


def test_notes_on_slips_lead_to_their_own_row():
    rows = re.findall(r'<span id="(slip-[\w-]+)">', prose(CHAPTERS / "errata.ipynb"))
    links = {
        (path.stem, anchor)
        for path in NOTEBOOKS
        for anchor in re.findall(r"errata\.ipynb#([Ss]lip[\w-]*)", prose(path))
    }
    assert links and len(rows) == len(set(rows))
    assert {(page, anchor) for page, anchor in links if anchor not in rows} == set()
