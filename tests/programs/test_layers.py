"""The folders include each other only as docs/architecture.md says."""

import re

from launch import SOURCE

PAGE = (SOURCE / "docs/architecture.md").read_text()
FOLDERS = re.findall(r"^\| `(\w+)` \|", PAGE.split("## Folders")[1].split("\n## ")[0], re.MULTILINE)
ABOVE_THE_LIBRARY = ("app", "tool")
THEIRS = ("internal", *ABOVE_THE_LIBRARY)


def faults_in(folder, code):
    for private, path in re.findall(r'#include (?:(")|<halocart/(?:detail/)?)(\w+/[\w/.]+)', code):
        included = path.split("/")[0]
        if FOLDERS.index(included) > FOLDERS.index(folder):
            yield f"{path}, from a later folder"
        elif private and folder in ABOVE_THE_LIBRARY and included not in THEIRS:
            yield f"{path}, past the internal interface"


def test_no_file_includes_what_it_may_not():
    roots = [SOURCE / "src", SOURCE / "include/halocart", SOURCE / "include/halocart/detail"]
    folders = [path for root in roots for path in root.iterdir() if path.is_dir()]
    assert {folder.name for folder in folders} == {*FOLDERS, "detail"}
    faults = [
        f"{file.relative_to(SOURCE)} includes {fault}"
        for folder in folders
        if folder.name != "detail"
        for file in folder.rglob("*.[ch]pp")
        for fault in faults_in(folder.name, file.read_text())
    ]
    assert faults == []


def test_a_forbidden_include_is_found():
    assert list(faults_in("field", "#include <halocart/detail/stencil/sweep.hpp>"))
    assert list(faults_in("stencil", '#include "probe/plans.hpp"'))
    assert list(faults_in("app", '#include "grid/grid_state.hpp"'))
    assert not list(faults_in("stencil", '#include "grid/grid_state.hpp"'))
