PYTHON ?= python3
VENV ?= .venv
NOTEBOOKS ?= $(wildcard chapters/*.ipynb chapters/*/*.ipynb)

BIN := $(VENV)/bin
BUILD := $(BIN)/jupyter-book build . --warningiserror --nitpick --keep-going

# Notebooks run side by side, where threaded linear algebra would only get in its own way.
book test test-oldest mutants notebooks pdf: export OMP_NUM_THREADS = 1
# A backend chosen in the shell would override the notebooks' own.
unexport MPLBACKEND

.PHONY: book test test-oldest mutants lab notebooks lint browser-test pdf bench

# Always from clean: an incremental build forgets warnings and misses changes to the package.
book: $(VENV)/requirements.installed
	rm -rf _build/html _build/.doctrees _build/jupyter_execute
	$(BUILD)
	@echo "Open _build/html/index.html in a browser."

# The cells of a notebook share a kernel, so each file goes whole to one worker.
test: $(VENV)/requirements-dev.installed
	$(BIN)/pytest --numprocesses auto --dist loadfile --doctest-modules \
		--nbval --nbval-current-env --nbval-sanitize-with tests/nbval.cfg \
		$(NOTEBOOKS) README.md docs/*.md tests prml4

# The package alone, with each lower bound of its dependencies as a pin. Needs Python 3.10.
test-oldest: VENV := $(VENV)-oldest
test-oldest:
	$(PYTHON) -m venv $(VENV)
	grep '^dependencies' pyproject.toml | grep -oE '[a-z]+>=[0-9.]+' | tr '>' '=' > $(VENV)/pins.txt
	echo 'pyparsing<3.3' >> $(VENV)/pins.txt  # later ones warn about calls in the oldest Matplotlib
	$(VENV)/bin/python -m pip install --quiet -c $(VENV)/pins.txt -r requirements-dev.txt
	$(VENV)/bin/pytest --numprocesses auto --doctest-modules --ignore tests/book tests prml4

mutants: $(VENV)/requirements-dev.installed
	$(BIN)/python -u tests/mutants.py

# JupyterLab runs the stored sliders only in a trusted notebook.
lab: $(VENV)/requirements.installed
	$(BIN)/jupyter-trust $(NOTEBOOKS)
	$(BIN)/jupyter-lab --LabApp.default_url=/lab/tree/chapters

# Timings and the version of Python are not stored, so a notebook changes only if its outputs do.
notebooks: $(VENV)/requirements.installed
	echo $(NOTEBOOKS) | xargs -n 1 -P 2 $(BIN)/jupyter-nbconvert --to notebook --execute --inplace \
		--ExecutePreprocessor.record_timing=False \
		--Exporter.preprocessors=nbconvert.preprocessors.CoalesceStreamsPreprocessor \
		--ClearMetadataPreprocessor.enabled=True --ClearMetadataPreprocessor.clear_cell_metadata=False \
		--ClearMetadataPreprocessor.preserve_nb_metadata_mask="{'kernelspec', ('language_info', 'name')}"

lint: $(VENV)/requirements-dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

browser-test: book $(VENV)/requirements-dev.installed
	$(BIN)/pytest --numprocesses auto -m browser tests/book

pdf: $(VENV)/requirements.installed
	rm -rf _build/latex _build/.doctrees
	$(BUILD) --builder latex
	$(MAKE) -C _build/latex LATEXMKOPTS="-silent -halt-on-error"
	@echo "Open _build/latex/prml4.pdf."

bench: $(VENV)/requirements.installed
	$(BIN)/python -m pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Matplotlib's first import may report its font cache, which a notebook would take for an output.
$(VENV)/%.installed: %.txt requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r $<
	$(BIN)/python -c "import matplotlib.pyplot"
	touch $@
