"""`make mutants` can break every line that ends in an equation's number."""

from mutation.breaks import tagged_lines
from mutation.own_checks import home


def test_each_equations_line_has_breaks_that_parse_and_change_it():
    lines = list(tagged_lines())
    assert lines
    for line in lines:
        rows = line.path.read_text(encoding="utf-8").split("\n")
        texts = [rows[line.row - 1], line.probe, *(broken.text for broken in line.breaks)]
        sources = ("\n".join([*rows[: line.row - 1], text, *rows[line.row :]]) for text in texts)
        programs = {compile(source, line.path, "exec") for source in sources}
        assert len(programs) == len(texts) > 2, line.place


def test_each_name_on_a_line_is_that_of_a_check_in_the_book():
    names = {name for line in tagged_lines() for name in line.equations if name[0].isalpha()}
    assert "Leapfrog" in names
    assert [name for name in names if home(name) is None] == []
