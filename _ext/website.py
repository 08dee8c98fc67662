"""Settings that _config.yml cannot hold, because they depend on the machine that builds."""

import os
from importlib.resources import files

from sphinx.application import Sphinx
from sphinx.config import Config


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


def serve_mathjax(app: Sphinx, config: Config) -> None:
    # Loaded as an extension, this package would forbid a parallel build.
    config.html_static_path.append(str(files("sphinx-mathjax-offline") / "static"))


def setup(app: Sphinx) -> dict[str, bool]:
    app.parallel = os.cpu_count() or 1  # Jupyter Book does not pass on Sphinx's -j
    app.connect("config-inited", add_repository_buttons)
    app.connect("config-inited", serve_mathjax)
    return {"parallel_read_safe": True}
