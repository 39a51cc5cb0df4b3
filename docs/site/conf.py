"""Sphinx's settings, for the pages that collect_pages.py has collected."""

import copse

project = "Copse"
release = copse.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
include_patterns = ["*.md", "docs/**.md"]

# Headings get the anchors that git hosts give them, and a link to a missing one is a warning.
myst_heading_anchors = 4
myst_enable_extensions = ["colon_fence"]
smartquotes_action = "D"  # Only dashes, so that quotes stay as in the code.

default_role = "literal"
add_module_names = False
# Nearly every argument is any kind of column, so the docstrings say more than the annotations.
autodoc_typehints = "none"
autodoc_preserve_defaults = True
napoleon_use_rtype = False
napoleon_use_param = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"Copse {release}"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
