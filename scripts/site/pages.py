"""Gathers the pages of the site, and its settings, in build-site/.

The manual is written to be read in the repository, so it links to files beside docs/. Each such
file becomes a page: a public header its reference, and any other its listing.
"""

import ast
import json
import os
import posixpath
import re
import shutil
import sys
from pathlib import Path

from headers import reference_of

TOP = Path(__file__).resolve().parents[2]
INCLUDE = TOP / "include/halocart"
HEADERS = [p for p in sorted(INCLUDE.rglob("*.h*")) if not {"detail", "tool"} & {*p.parts[-3:]}]
AT_THE_TOP = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}
AT_THE_TOP |= {"CONTRIBUTING.md": "contributing.md"}
NOTEBOOK = TOP / "examples/python/plate.ipynb"
LANGUAGES = {".hpp": "cpp", ".f90": "fortran", ".txt": "cmake", ".py": "python", "": "text"}
CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]*`|\]\((?!https?:|#)([^)#\s]+)(#[^)]*)?\)", re.DOTALL)


def page_of(file: Path) -> str:
    if file.is_relative_to(TOP / "docs"):
        return file.relative_to(TOP / "docs").as_posix()
    if file in HEADERS:
        return f"reference/{file.relative_to(INCLUDE)}.md"
    name = file.relative_to(TOP).as_posix()
    return AT_THE_TOP.get(name, f"source/{name}.md")


def linked_from(origin: Path, target: str) -> Path:
    file = Path(os.path.normpath(origin.parent / target))
    if not file.exists():
        sys.exit(f"{origin} links to {target}, which does not exist")
    return file


def notebook_page(file: Path) -> str:
    parts = []
    for cell in json.loads(file.read_text())["cells"]:
        source = "".join(cell["source"])
        parts.append(f"```python\n{source}\n```" if cell["cell_type"] == "code" else source)
        for output in cell.get("outputs", ()):
            if "text" in output:
                parts.append(f"```text\n{''.join(output['text'])}```")
            else:
                parts.append(
                    f"![A plot](data:image/png;base64,{output['data']['image/png'].strip()})"
                )
    return "\n\n".join(parts)


def content_of(file: Path) -> str:
    title = f"# {file.relative_to(TOP)}\n\n"
    if file.is_dir():
        return title + "".join(f"- [{one.name}]({file.name}/{one.name})\n" for one in listed(file))
    if file in HEADERS:
        return f"# {file.relative_to(INCLUDE)}\n\n{reference_of(file.read_text())}"
    if file.suffix == ".ipynb":
        return notebook_page(file)
    if file.suffix == ".md":
        return file.read_text()
    return f"{title}````{LANGUAGES.get(file.suffix, file.suffix[1:])}\n{file.read_text()}````\n"


def listed(directory: Path) -> list[Path]:
    return [one for one in sorted(directory.iterdir()) if one.is_file() and one.suffix != ".h5"]


def python_reference() -> str:
    """The public names, under the first line of the module that has them."""
    package = TOP / "python/halocart"
    tree = ast.parse((package / "__init__.py").read_text())
    parts = ["# The Python package", ast.get_docstring(tree) or ""]
    for step in tree.body:
        if isinstance(step, ast.ImportFrom) and step.module:
            about = ast.get_docstring(ast.parse((package / f"{step.module}.py").read_text())) or ""
            parts += [f"## {step.module.strip('_').capitalize()}", about]
            parts += [f"::: halocart.{imported.name}" for imported in step.names]
    return "\n\n".join(parts)


def relinked(origin: Path, markdown: str, due: list[Path]) -> str:
    """Its links lead to pages. The files that they led to are added to `due`."""

    def to_its_page(link: re.Match[str]) -> str:
        if not link[1]:
            return link[0]
        due.append(linked_from(origin, link[1]))
        here = posixpath.dirname(page_of(origin)) or "."
        return f"]({posixpath.relpath(page_of(due[-1]), here)}{link[2] or ''})"

    return CODE_OR_LINK.sub(to_its_page, markdown)


def main(directory: Path) -> None:
    settings = Path(__file__).with_name("settings.yml").read_text()
    manual = sorted((TOP / "docs").glob("*.md"))
    if missing := [page.name for page in manual if f"- {page.name}\n" not in settings]:
        sys.exit(f"Add {', '.join(missing)} to the nav in scripts/site/settings.yml.")
    pages = {"reference/python.md": python_reference()}
    due = [*manual, *(TOP / name for name in AT_THE_TOP), *HEADERS, NOTEBOOK]
    while due:
        file = due.pop()
        if (page := page_of(file)).endswith(".md") and page not in pages:
            has_links = file.suffix == ".md" or file.is_dir()
            pages[page] = relinked(file, content_of(file), due) if has_links else content_of(file)

    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(TOP / "docs", directory / "pages")
    for page, content in pages.items():
        (directory / "pages" / page).parent.mkdir(parents=True, exist_ok=True)
        (directory / "pages" / page).write_text(content)
    headers = json.dumps([page_of(header) for header in HEADERS])
    (directory / "mkdocs.yml").write_text(settings.replace(": HEADERS", f": {headers}"))


if __name__ == "__main__":
    main(TOP / "build-site")
