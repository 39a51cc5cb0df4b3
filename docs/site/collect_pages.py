"""Puts the manual's pages and those of the API reference in one folder, for Sphinx.

Usage: collect_pages.py <folder of Doxygen's XML> <new folder>
"""

import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import cpp_reference
import python_reference

ROOT = Path(__file__).parents[2]
#: Pages may link to files in these.
CODE_FOLDERS = ("bench", "include", "kernels", "samples", "scripts", "src", "tests", "tools")


def toctree(pages: Iterable[str], *options: str) -> str:
    return "\n".join(["", "```{toctree}", *options, "", *pages, "```", ""])


def contents(readme: str) -> str:
    """The sidebar: a part for each table under the README's heading "Manual"."""
    manual = readme.split("\n## Manual\n")[1]
    parts = []
    for caption, table in re.findall(r"(?m)^### (.*)\n\n((?:\|.*\n)+)", manual):
        links = re.findall(r"(?m)^\| \[(.*?)\]\((.*?)\)", table)
        pages = [f"{title} <{page}>" for title, page in links]
        parts.append(toctree(pages, ":hidden:", f":caption: {caption}"))
    return "".join(parts)


def without_links_to_folders(page: Path) -> str:
    """A git host lists a folder, but a site cannot. A link to a missing one stays, and is found."""
    return re.sub(
        r"\[([^\[\]]*)\]\((\.\./[^)]*)\)",
        lambda link: link[1] if (page.parent / link[2]).is_dir() else link[0],
        page.read_text(),
    )


def write_reference(page: Path, title: str, pages: dict[str, str], table: str = "") -> None:
    """Writes the pages into a folder beside `page`, which gets the table, or else lists them."""
    folder = page.with_suffix("")
    for name, text in pages.items():
        path = folder / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    options = [":titlesonly:", ":hidden:"] if table else [":titlesonly:"]
    listed = toctree((f"{folder.name}/{name}" for name in pages), *options)
    page.write_text(f"{page.read_text()}\n## {title}\n{table}{listed}")


def main(xml: Path, target: Path) -> None:
    shutil.copytree(ROOT / "docs", target / "docs", ignore=shutil.ignore_patterns("site"))
    for page in ROOT.glob("docs/*.md"):
        (target / "docs" / page.name).write_text(without_links_to_folders(page))
    for name in ("CHANGELOG.md", "CONTRIBUTING.md"):
        shutil.copy(ROOT / name, target)
    for folder in CODE_FOLDERS:
        (target / folder).symlink_to(ROOT / folder)
    readme = (ROOT / "README.md").read_text()
    (target / "index.md").write_text(readme + contents(readme))
    write_reference(target / "docs/python-api.md", "Names", python_reference.pages())
    headers, table = cpp_reference.pages_and_table(xml, ROOT / "include")
    write_reference(target / "docs/cpp-api.md", "Headers", headers, table)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
