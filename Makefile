PYTHON ?= python3
VENV ?= .venv
NOTEBOOKS ?= $(wildcard chapters/*.ipynb chapters/*/*.ipynb)
# The versions to install. Leave it empty for the newest of everything.
CONSTRAINTS ?= constraints.txt

BIN := $(VENV)/bin
BUILD := $(BIN)/jupyter-book build . --warningiserror --nitpick --keep-going
# The book's settings, but showing the outputs that the notebooks store in place of running them.
STORED := .stored-outputs.yml
CHECK_VERSION := -c 'import sys; sys.version_info >= (3, 11) or sys.exit( \
	"The book needs Python 3.11 or later, and %s is %s. " % (sys.executable, sys.version.split()[0]) \
	+ sys.argv[1])'

# Notebooks run side by side, where threaded linear algebra would only get in its own way.
test test-oldest mutants notebooks figures: export OMP_NUM_THREADS = 1
# Whether a fit shows its progress depends on the machine, so no notebook may store it.
# The build and pytest see to that themselves, in _ext/kernels.py and conftest.py.
mutants notebooks figures: export PRML4_PROGRESS = 0
# A backend chosen in the shell would override the notebooks' own.
unexport MPLBACKEND

.PHONY: book page install test test-oldest mutants lab notebooks install-cells lint browser-test
.PHONY: pdf figures homework homework-test bench bench-sampling constraints

# Always from clean: an incremental build forgets warnings and misses changes to the package.
book: $(VENV)/requirements.installed
	rm -rf _build/html _build/.doctrees _build/jupyter_execute
	$(BUILD)
	$(BIN)/python -m tools.install_cell --published _build/html/_sources
	@echo "Open _build/html/index.html in a browser."

# For an author: run one notebook, and rebuild what has changed in a site of its own.
page: $(VENV)/requirements.installed $(STORED)
	$(if $(wildcard $(PAGE)),,$(error Name a file, as in: make page PAGE=chapters/errata.ipynb))
	$(if $(filter %.ipynb,$(PAGE)),$(MAKE) notebooks NOTEBOOKS=$(PAGE))
	$(BUILD) --config $(STORED) --path-output _build/preview
	@echo "Open _build/preview/_build/html/$(basename $(PAGE)).html in a browser."

install: $(VENV)/requirements-dev.installed

# The cells of a notebook share a kernel, so each file goes whole to one worker.
test: $(VENV)/requirements-dev.installed
	$(BIN)/pytest --numprocesses auto --dist loadfile --doctest-modules \
		--nbval --nbval-current-env --nbval-sanitize-with tests/nbval.cfg \
		$(NOTEBOOKS) README.md docs/*.md tests prml4

# The package alone, with each lower bound of its dependencies as a pin. Add PYTHON=python3.10.
test-oldest: VENV := $(VENV)-oldest
test-oldest:
	$(PYTHON) -m venv $(VENV)
	grep '^dependencies' pyproject.toml | grep -oE '[a-z]+>=[0-9.]+' | tr '>' '=' > $(VENV)/pins.txt
	echo 'pyparsing<3.3' >> $(VENV)/pins.txt  # later ones warn about calls in the oldest Matplotlib
	echo 'polars<1.40' >> $(VENV)/pins.txt  # later ones warn or fail under the last scikit-learn for 3.10
	$(VENV)/bin/python -m pip install --quiet -c $(VENV)/pins.txt -r requirements-dev.txt
	$(VENV)/bin/pytest --numprocesses auto --doctest-modules --ignore tests/book tests prml4

mutants: $(VENV)/requirements-dev.installed
	$(BIN)/python -u tests/mutation/mutants.py

lab: $(VENV)/requirements.installed
	$(BIN)/python -m tools.trust
	$(BIN)/jupyter-lab --LabApp.default_url=/lab/tree/chapters

# Timings and the version of Python are not stored, so a notebook changes only if its outputs do.
notebooks: $(VENV)/requirements.installed
	echo $(NOTEBOOKS) | xargs -n 1 -P 2 $(BIN)/jupyter-nbconvert --to notebook --execute --inplace \
		--ExecutePreprocessor.record_timing=False \
		--Exporter.preprocessors=nbconvert.preprocessors.CoalesceStreamsPreprocessor \
		--ClearMetadataPreprocessor.enabled=True --ClearMetadataPreprocessor.clear_cell_metadata=False \
		--ClearMetadataPreprocessor.preserve_nb_metadata_mask="{'kernelspec', ('language_info', 'name')}"

install-cells: $(VENV)/requirements.installed
	$(BIN)/python -m tools.install_cell $(NOTEBOOKS)

lint: $(VENV)/requirements-dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tools.install_cell --check

browser-test: book $(VENV)/requirements-dev.installed
	$(BIN)/pytest --numprocesses auto -m browser tests/book

pdf: $(VENV)/requirements.installed $(STORED)
	rm -rf _build/latex _build/.doctrees
	$(BUILD) --config $(STORED) --builder latex
	$(MAKE) -C _build/latex LATEXMKOPTS="-silent -halt-on-error"
	@echo "Open _build/latex/prml4.pdf."

figures: $(VENV)/requirements.installed
	echo $(NOTEBOOKS) | xargs -n 1 -P 2 $(BIN)/python -m tools.figures

homework: $(VENV)/requirements.installed
	$(BIN)/python -m tools.homework --assignment "$(ASSIGNMENT)" --questions "$(QUESTIONS)"

# nbgrader brings a hundred packages, so it has an environment of its own.
# It looks for the program alembic on the PATH, so that environment must be active.
homework-test:
	$(PYTHON) -m venv $(VENV)-nbgrader
	$(VENV)-nbgrader/bin/python -m pip install --quiet -e . 'nbgrader>=0.9.6' pytest
	. $(VENV)-nbgrader/bin/activate && python -m pytest --noconftest tests/book/under_nbgrader.py

bench: $(VENV)/requirements.installed
	$(BIN)/python -m pip install --quiet $(CONSTRAINTS:%=-c %) -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks

# NumPyro and PyMC are large, so they have an environment of their own.
bench-sampling:
	$(PYTHON) -m venv $(VENV)-sampling
	$(VENV)-sampling/bin/python -m pip install --quiet -e . -r benchmarks/requirements-sampling.txt
	$(VENV)-sampling/bin/python -m benchmarks.sampling

# One file for every system, and every Python from 3.11. Pins that still fit are kept.
constraints: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-emit-package prml4 \
		--no-annotate --custom-compile-command "make constraints" \
		requirements-dev.txt --output-file constraints.txt

$(STORED): _config.yml
	sed 's/execute_notebooks: .*/execute_notebooks: "off"/' $< > $@

# Without the rm, a half-made environment would pass for a whole one the next time.
$(BIN)/python:
	@$(PYTHON) $(CHECK_VERSION) "Name another, as in: make PYTHON=python3.12"
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

# jsonschema works without rfc3987-syntax, whose import delays every tool for notebooks by seconds.
# pip would compile on one core, and the libraries' own tests too. Like pip, skip a file that fails.
# Matplotlib's first import may report its font cache, which a notebook would take for an output.
# Each list includes requirements.txt, so that one is then installed too.
$(VENV)/%.installed: %.txt requirements.txt pyproject.toml $(CONSTRAINTS) | $(BIN)/python
	@$(BIN)/python $(CHECK_VERSION) "Delete $(VENV), and run make again."
	$(BIN)/python -m pip install --quiet --no-compile $(CONSTRAINTS:%=-c %) -r $<
	$(BIN)/python -m pip uninstall --quiet --yes rfc3987-syntax
	-$(BIN)/python -W ignore -m compileall -qq -j 0 -x /tests/ $(VENV)/lib
	$(BIN)/python -c "import matplotlib.pyplot"
	touch $@ $(VENV)/requirements.installed
