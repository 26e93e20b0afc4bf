"""Reads the declarations of halocart's C headers, and spells them in Fortran for halocart_c.fypp.

It knows only the plain C that those headers use. A name starts with c_ where it had halocart_.
"""

import re
from pathlib import Path

HERE = Path(__file__).parent
HEADERS = [HERE.parents[2] / "include/halocart/halocart.h", HERE / "support.h"]
CODE = re.sub(r"//.*|#.*", "", "".join(path.read_text() for path in HEADERS))
STRUCTS: dict[str, str] = dict(re.findall(r"typedef struct (\w+) \{(.*?)\}", CODE, re.DOTALL))
NUMBERS = {
    "int": "integer(c_int)",
    "halocart_status": "integer(c_int)",
    "int64_t": "integer(c_int64_t)",
    "double": "real(c_double)",
}


def renamed(name: str) -> str:
    return name.replace("halocart_", "c_")


def parts_of(declaration: str) -> tuple[str, int, str, str | None]:
    """The type, its number of stars, the name, and what is between any brackets."""
    words = re.sub(r"\bconst\b", "", declaration)
    found = re.fullmatch(r"\s*(\w+)([\s*]+)(\w+)(?:\[(\d*)\])?\s*", words)
    if found is None:
        raise ValueError(f"cannot read the declaration '{declaration}'")
    return found[1], found[2].count("*"), found[3], found[4]


def value_type(base: str, stars: int) -> str:
    if stars > 0:
        return "type(c_ptr)"
    return f"type({renamed(base)})" if base in STRUCTS else NUMBERS[base]


def member(declaration: str) -> str:
    """It starts as 0, which gives an option its default."""
    base, stars, name, length = parts_of(declaration)
    start = " = c_null_ptr" if stars > 0 else "" if base in STRUCTS else " = 0"
    return f"{value_type(base, stars)} :: {name}{f'({length})' if length else ''}{start}"


def dummy(declaration: str) -> str:
    """What C takes by address is optional, and null where it is absent."""
    base, stars, name, length = parts_of(declaration)
    intent = ", intent(in)" if re.search(r"\bconst\b[^*]*\*?[^*]*$", declaration) else ""
    if length is not None:
        return f"{value_type(base, stars)}{intent}, optional :: {name}(*)"
    if (base, stars) == ("char", 1):
        return f"character(kind=c_char), intent(in) :: {name}(*)"
    if stars == 0 or (stars == 1 and base not in NUMBERS and base not in STRUCTS):
        return f"{value_type(base, stars)}, value :: {name}"
    return f"{value_type(base, stars - 1)}{intent}, optional :: {name}"


def enumerators() -> list[list[str]]:
    """Those of each enum. They start with enum_."""
    bodies = re.findall(r"\benum\b[^{]*\{(.*?)\}", CODE, re.DOTALL)
    return [
        [entry.strip().lower().replace("halocart_", "enum_") for entry in body.split(",")]
        for body in bodies
    ]


def structs() -> list[tuple[str, list[str]]]:
    return [
        (renamed(name), [member(line) for line in body.split(";")[:-1]])
        for name, body in STRUCTS.items()
    ]


def functions() -> list[tuple[str, str | None, dict[str, str]]]:
    """The C name, the type of any result, and the declaration of each dummy argument."""
    found = []
    for base, star, name, listed in re.findall(
        r"(\w+)(\*?)\s+(halocart_\w+)\((.*?)\);", CODE, re.DOTALL
    ):
        if "MPI_Comm" in listed:
            continue  # Fortran has other handles
        parameters = [] if listed == "void" else listed.split(",")
        result = None if base == "void" else value_type(base, len(star))
        found.append((name, result, {parts_of(one)[2]: dummy(one) for one in parameters}))
    return found
