"""The manual as a site: sphinx-build -W docs docs/_site"""

import rpartpy

project, release = "rpartpy", rpartpy.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["_site"]
myst_heading_anchors = 3
nitpicky, nitpick_ignore = True, [("py:class", "array"), ("py:class", "int")]
default_role = "code"
autodoc_typehints = "none"  # the docstrings say more than the annotations
autodoc_preserve_defaults = True
autodoc_default_options = {"members": True}
napoleon_use_param = napoleon_use_rtype = False
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"
html_theme, html_title = "furo", f"rpartpy {release}"
html_show_copyright = html_copy_source = False
