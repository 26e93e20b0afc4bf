"""Makes a page of the reference from a public header: its declarations and their comments.

It leaves out bodies, private members, and all of a namespace `detail`.
"""

import html
import re
import textwrap
from collections.abc import Iterator

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

PARSER = Parser(Language(tree_sitter_cpp.language()))
MARKS = r"\b(KOKKOS_\w*FUNCTION|HALOCART_(\w*EVERYWHERE|NODISCARD\w*|MUST\w*))\s+|\[\[\w+\]\]\s+"
CONDITIONAL = r"^#if(def|ndef| defined| KOKKOS)(.*\n)+?(#endif.*|#define HALOCART_\w+_H)\n"
PLUMBING = rf"{CONDITIONAL}|^#(pragma|include|endif|undef).*\n"
REMARKS = r"^ *// NOLINT.*\n|  // (NOLINT|namespace).*"
MATHS_FUNCTIONS = (
    r"HALOCART_MATH_FUNCTION\((\w+),.*",
    r"template <detail::Number T>\ndetail::Real<T> \1(T x);",
)


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def hidden_in(node: Node) -> Iterator[tuple[int, int, bytes]]:
    """Ranges of bytes, each with what takes its place."""
    body = node.child_by_field_name("body")
    if node.type == "function_definition" and body is not None:
        start = next((c for c in node.children if c.type == "field_initializer_list"), body)
        yield (start.prev_sibling or start).end_byte, node.end_byte, b";"
        return
    is_public = not (node.parent and node.parent.type == "class_specifier")
    for child in node.children:
        if node.type != "field_declaration_list" or child.type in ("{", "}"):
            yield from hidden_in(child)
            continue
        if child.type == "access_specifier":
            is_public = text_of(child) == "public"
        if is_public and not re.match(r"friend (class|struct|detail::)", text_of(child)):
            yield from hidden_in(child)
        else:
            yield (child.prev_sibling or child).end_byte, child.end_byte, b""


def declaration_of(node: Node) -> str:
    code = node.text or b""
    for start, end, other in sorted(hidden_in(node), reverse=True):
        code = code[: start - node.start_byte] + other + code[end - node.start_byte :]
    return code.decode()


def name_of(node: Node) -> str:
    if node.type == "template_declaration":
        return name_of(node.named_children[-1])
    if node.type in ("qualified_identifier", "operator_name") or node.type.endswith("identifier"):
        return text_of(node)
    if node.type == "enumerator_list":
        return f"{name_of(node.named_children[0])} and others"
    for field in ("name", "declarator"):
        if inner := node.child_by_field_name(field):
            return name_of(inner)
    return name_of(node.named_children[-1]) if node.named_children else ""


def public_nodes(parent: Node) -> Iterator[Node]:
    for node in parent.named_children:
        body = node.child_by_field_name("body")
        if node.type != "namespace_definition":
            yield node
        elif body and "detail" not in name_of(node) + text_of(node).partition("{")[0]:
            yield from public_nodes(body)


def prose_of(comment: str) -> str:
    lines = re.sub(r"^ *(//[/<]*|/\*+|\*/|\*) ?| *\*/$", "", comment, flags=re.MULTILINE)
    parts = re.split(r"(`[^`]*`)", textwrap.dedent(lines))
    return "".join(part if part.startswith("`") else html.escape(part, False) for part in parts)


def reference_of(header: str) -> str:
    source = re.sub(f"{PLUMBING}|{MARKS}|{REMARKS}", "", header, flags=re.MULTILINE)
    source = re.sub(*MATHS_FUNCTIONS, re.sub(r"#define \w+\((.*\\\n)+.*\n", "", source))
    parts: list[str] = []
    comments: list[Node] = []
    last_name, last_row = "", -1
    for node in public_nodes(PARSER.parse(source.encode()).root_node):
        if comments and node.start_point.row > comments[-1].end_point.row + 1:
            parts.append(prose_of("\n".join(map(text_of, comments))))
            comments = []
        if node.type == "comment":
            if node.start_point.row > last_row:
                comments.append(node)
            else:
                parts.append(prose_of(text_of(node)))
            continue
        last_row, code = node.end_point.row - text_of(node).endswith("\n"), declaration_of(node)
        if re.fullmatch(r"(template <.*>\s+)?(class|struct) \w+;?", code):
            continue
        if (name := name_of(node)) not in ("", last_name):
            parts.append(f"## {name}")
            last_name = name
        parts += [f"```cpp\n{code.strip()}\n```", prose_of("\n".join(map(text_of, comments)))]
        comments = []
    return "\n\n".join(filter(None, parts)) + "\n"
