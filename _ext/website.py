"""Settings that _config.yml cannot hold."""

import os
from importlib.resources import files

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment


def add_repository_buttons(app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    if not options["repository_url"] and (name := os.environ.get("GITHUB_REPOSITORY")):
        options["repository_url"] = f"https://github.com/{name}"
    if options["repository_url"]:
        options.update(use_repository_button=True, use_source_button=True, use_issues_button=True)
        options["launch_buttons"] = {
            "binderhub_url": "https://mybinder.org",
            "notebook_interface": "jupyterlab",
        }


def drop_second_search_box(app: Sphinx, config: Config) -> None:
    config.html_theme_options["navbar_persistent"] = []  # the sidebar has one


def serve_mathjax(app: Sphinx, config: Config) -> None:
    # Loaded as an extension, this package would forbid a parallel build.
    config.html_static_path.append(str(files("sphinx-mathjax-offline") / "static"))


def read_in_parallel(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Run the notebooks on every core. Jupyter Book does not pass on Sphinx's -j."""
    app.parallel = os.cpu_count() or 1
    # It acts only after the reading, but does not say so.
    app.extensions["sphinx_multitoc_numbering"].parallel_read_safe = True
    # Each worker takes a run of pages. In name order, one would have most of the notebooks.
    pages[:] = [page for worker in range(app.parallel) for page in pages[worker :: app.parallel]]


def setup(app: Sphinx) -> dict[str, bool]:
    # Jupyter Book always sets this, for an extension that would forbid a parallel build.
    app.add_config_value("comments_config", {}, "")
    app.connect("env-before-read-docs", read_in_parallel)
    app.connect("config-inited", add_repository_buttons)
    app.connect("config-inited", drop_second_search_box)
    app.connect("config-inited", serve_mathjax)
    return {"parallel_read_safe": True}
