"""A page for each public header, from Doxygen's XML, in the directives of Sphinx's C++ domain.

The headers keep their bases, concepts and function objects in `copse::detail`, which users must not
name. So a class is shown with the members that it inherits from there, a function object as
`auto`, and a template without its constraints.
"""

import re
import textwrap
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, parse

PRIVATE = re.compile(r"\b(?:copse::)?(?:mpi::)?detail::")


@dataclass
class Entry:
    """One or more declarations of one kind, with their comment."""

    name: str
    directive: str
    signatures: list[str]
    comment: str
    #: Its header and line.
    place: tuple[str, int]
    members: list["Entry"] = field(default_factory=list)

    def markdown(self, listed: set[str], depth: int = 0) -> str:
        """`listed` has the names of its scope that the page's contents list already."""
        # An inner fence must be shorter than the one around it.
        outer, fence = ":" * (12 - 2 * depth), ":" * (11 - 2 * depth)
        heads = []
        for signature in dict.fromkeys(self.signatures):
            is_overload = self.name in listed and not self.members
            option = ":no-contents-entry:\n" if is_overload else ""
            heads.append(f"{fence}{{{self.directive}}} {signature}\n{option}")
            listed.add(self.name)
        body = f"\n{self.comment}\n\n{markdown_of(self.members, depth + 1)}"
        declared = f"{fence}\n".join(heads)
        return f"{outer}{{container}} entry\n\n{declared}{body}{fence}\n{outer}\n\n"


def markdown_of(scope: list[Entry], depth: int = 0) -> str:
    listed: set[str] = set()
    return "".join(entry.markdown(listed, depth) for entry in scope)


def text_of(parent: Element, path: str) -> str:
    element = parent.find(path)
    return "" if element is None else " ".join("".join(element.itertext()).split())


def is_public(element: Element) -> bool:
    return element.get("prot", "public") == "public"


def location(element: Element) -> tuple[str, int]:
    place = element.findall("location")[0]
    return place.attrib["file"], int(place.get("line", 0))


def prose(element: Element) -> str:
    if element.tag == "computeroutput":
        return f"`{''.join(element.itertext())}`"
    parts = [escaped(element.text)]
    for child in element:
        parts += [prose(child), escaped(child.tail)]
    text = "".join(parts).strip()
    return {"para": f"{text}\n\n", "listitem": f"- {text}\n"}.get(element.tag, text)


def escaped(text: str | None) -> str:
    return (text or "").replace("<", r"\<")


def comment_of(element: Element) -> str:
    parts = element.findall("briefdescription") + element.findall("detaileddescription")
    return "\n\n".join(map(prose, parts)).strip()


def template_of(element: Element) -> str:
    """With `class` in place of each concept, unless that is what sets a specialisation apart."""
    keeps_concepts = "<" in text_of(element, "compoundname")
    parameters = []
    for parameter in element.findall("templateparamlist/param"):
        declared = f"{text_of(parameter, 'type')} {text_of(parameter, 'declname')}".strip()
        kind, _, name = declared.rpartition(" ")
        if not keeps_concepts and not re.fullmatch(r"std::\w+_t|bool|int|unsigned", kind):
            kind = "class..." if kind.endswith("...") else "class"
        default = text_of(parameter, "defval")
        # The other defaults only let a braced list stand for an argument.
        shown = default and element.tag == "compounddef"
        parameters.append(f"{kind} {name} = {default}" if shown else f"{kind} {name}")
    return f"template <{', '.join(parameters)}> " if parameters else ""


def declaration(member: Element, name: str) -> tuple[str, str] | None:
    """The directive and the signature of a member of a class or a namespace, if it is shown."""
    kind, type_, template = member.get("kind"), text_of(member, "type"), template_of(member)
    arguments, value = text_of(member, "argsstring"), text_of(member, "initializer")
    if kind in ("function", "friend") and "(" in arguments:
        is_guide = not type_ and "->" in arguments
        is_copy = re.fullmatch(r"\([^,]*&\)( noexcept)? ?=default", arguments)
        # The library makes containers from their untyped forms, such as `any_index`.
        is_internal = re.match(r"\((\w+::)*any_\w+ ", arguments)
        if is_guide or is_copy or is_internal or name[0] == "~" or arguments.endswith("=delete"):
            return None
        arguments = re.sub(r"detail::\w+(<[^<>]*>)? auto", "auto", arguments)
        marks = "".join(f"{mark} " for mark in ("static", "explicit") if member.get(mark) == "yes")
        result = marks + type_.removeprefix("friend ")
        return "cpp:function", f"{template}{result} {name}{arguments.removesuffix('=default')}"
    if kind == "variable":
        type_ = "constexpr auto" if PRIVATE.search(type_) else type_
        return "cpp:var", f"{template}{type_} {name}{arguments} {value.removeprefix('{}')}"
    if kind == "typedef":
        return "cpp:type", template + (name if PRIVATE.search(type_) else f"{name} = {type_}")
    return ("cpp:enum-class", name) if kind == "enum" else None


def members_of(owner: Element, heir: str | None = None) -> list[Entry]:
    """In the order of the source. Those of a private base are shown as members of its `heir`."""
    own_name = text_of(owner, "compoundname").split("::")[-1]
    found = []
    for member in sorted(filter(is_public, owner.iter("memberdef")), key=location):
        # Doxygen takes the fields of a private struct without a name for public ones of its class.
        is_field = member.get("kind") == "variable" and member.get("static") == "no"
        name = text_of(member, "name")
        name = heir if heir and name == own_name else name
        declared = declaration(member, name)
        if declared is None or (is_field and owner.get("kind") == "class"):
            continue
        directive, signature = declared
        signature = re.sub(r"\bIndex\b", heir, signature) if heir else signature
        values = [
            Entry(named, "cpp:enumerator", [named], comment_of(value), location(member))
            for value in member.findall("enumvalue")
            for named in [text_of(value, "name")]
        ]
        entry = Entry(name, directive, [signature], comment_of(member), location(member), values)
        found.append(entry)
    return found


def with_overloads_together(entries: list[Entry]) -> list[Entry]:
    """An overload without a comment shares that of the one before it in its header."""
    by_name: dict[str, list[Entry]] = {}
    for entry in entries:
        overloads = by_name.setdefault(entry.name, [])
        follows = overloads and overloads[-1].place[0] == entry.place[0]
        if follows and not entry.comment and entry.directive == "cpp:function":
            overloads[-1].signatures += entry.signatures
        else:
            overloads.append(entry)
    return [entry for overloads in by_name.values() for entry in overloads]


class Headers:
    """What Doxygen has found in them."""

    def __init__(self, xml: Path) -> None:
        self.scopes = {
            text_of(listed, "name"): parse(xml / f"{listed.get('refid')}.xml").getroot()[0]
            for listed in parse(xml / "index.xml").findall("compound")
            if listed.get("kind") in ("namespace", "class", "struct")
        }
        self.namespaces = [
            name
            for name, scope in self.scopes.items()
            if scope.get("kind") == "namespace" and name.startswith("copse")
            if "detail" not in name.split("::")
        ]

    def classes_in(self, owner: Element) -> list[Entry]:
        listed = filter(is_public, owner.findall("innerclass"))
        return [self.class_entry(self.scopes[inner.text or ""]) for inner in listed]

    def class_entry(self, owner: Element) -> Entry:
        name = re.split("::", text_of(owner, "compoundname").split("<")[0])[-1]
        specialised = "".join(text_of(owner, "compoundname").partition("<")[1:])
        bases = ["".join(base.itertext()) for base in owner.findall("basecompoundref")]
        shown = ", ".join(f"public {base}" for base in bases if not PRIVATE.search(base))
        template = template_of(owner) or ("template <> " if specialised else "")
        signature = f"{template}{name}{specialised}{shown and ' : '}{shown}"

        # A private base takes its own base as a template argument, so the innermost comes first.
        members = []
        for base in reversed(re.findall(r"detail::(\w+)", " ".join(bases))):
            if (inherited := self.scopes.get(f"copse::detail::{base}")) is not None:
                members += members_of(inherited, name)
        members = sorted(members + members_of(owner), key=lambda member: member.name != name)
        members = self.classes_in(owner) + with_overloads_together(members)
        directive = f"cpp:{owner.get('kind')}"
        return Entry(name, directive, [signature], comment_of(owner), location(owner), members)

    def entries(self, namespace: str) -> dict[str, list[Entry]]:
        """By header. What a private one declares for users counts as part of copse.hpp."""
        owner = self.scopes[namespace]
        found: dict[str, list[Entry]] = {}
        for entry in sorted(self.classes_in(owner) + members_of(owner), key=lambda one: one.place):
            header = "copse/copse.hpp" if "/detail/" in entry.place[0] else entry.place[0]
            found.setdefault(header, []).append(entry)
        return {header: with_overloads_together(entries) for header, entries in found.items()}


def preface(header: Path) -> str:
    """The comment at the top of a header. Doxygen skips it, since it belongs to no declaration."""
    comment = re.match(r"#pragma once\n\n((?://.*\n)+)", header.read_text())
    text = re.sub(r"(?m)^// ?", "", comment[1]) if comment else ""
    # Indented lines are a table, whose layout must stay.
    return re.sub(r"(?m)(^  .*\n)+", lambda rows: f"```text\n{textwrap.dedent(rows[0])}```\n", text)


def with_links_to_headers(text: str, pages: Collection[str]) -> str:
    """Comments name a header as <copse/index.hpp> or as reduce.hpp."""

    def link(named: re.Match[str]) -> str:
        page = named[1] or named[2]
        return f"[{page}.hpp](/docs/cpp-api/{page}.md)" if page in pages else named[0]

    return re.sub(r"\\<copse/([\w/]+)\.hpp>|(?<=[^#] )(\w+)\.hpp\b", link, text)


def names_of(entries: list[Entry]) -> str:
    names = ("operators" if one.name.startswith("operator") else f"`{one.name}`" for one in entries)
    return ", ".join(dict.fromkeys(names))


def pages_and_table(xml: Path, include: Path) -> tuple[dict[str, str], str]:
    """The pages by name, and a table of the names that each one declares."""
    headers = Headers(xml)
    texts: dict[str, str] = {}
    declared: dict[str, list[Entry]] = {}
    for namespace in headers.namespaces:
        for header, entries in headers.entries(namespace).items():
            page = header.removeprefix("copse/").removesuffix(".hpp")
            declared.setdefault(page, []).extend(entries)
            texts[page] = texts.get(page, f"# {page}.hpp\n\n") + (
                f"`#include <{header}>`, in the namespace `{namespace}`.\n\n"
                f"{preface(include / header)}\n```{{cpp:namespace}} {namespace}\n```\n\n"
                + PRIVATE.sub("", markdown_of(entries))
            )
    for path in include.glob("copse/*.hpp"):
        if "\nnamespace copse {" in path.read_text() and path.stem not in texts:
            raise RuntimeError(f"Doxygen found no public name in {path}")
    pages = {page: with_links_to_headers(texts[page], texts) for page in sorted(texts)}
    rows = (f"| [{page}.hpp](cpp-api/{page}.md) | {names_of(declared[page])} |\n" for page in pages)
    return pages, "\n| header | declares |\n|---|---|\n" + "".join(rows)
