#!/usr/bin/env python3
"""Usage: make_program.py INCLUDE_FOLDER OUTPUT_FOLDER

Writes a use of each public and protected declaration in the headers of an installed wick. It reads them with Clang, and
stops at a declaration that it cannot use, so none is left out. Templates and inherited constructors are used by hand,
in templates.cpp, and it checks that each is named there.
Needs libclang (`pip install libclang`) and clang++.
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Index, RefQualifierKind, Type, TypeKind

Kind = CursorKind
CLASSES = (Kind.CLASS_DECL, Kind.STRUCT_DECL)
FUNCTIONS = (Kind.FUNCTION_DECL, Kind.CXX_METHOD, Kind.CONVERSION_FUNCTION)
TEMPLATES = (Kind.CLASS_TEMPLATE, Kind.FUNCTION_TEMPLATE, Kind.UNEXPOSED_DECL)  # the last is a concept
DECLARE_NOTHING = (Kind.CXX_ACCESS_SPEC_DECL, Kind.VISIBILITY_ATTR, Kind.CXX_FINAL_ATTR, Kind.STATIC_ASSERT,
                   Kind.DESTRUCTOR)
PARTS = {"mpi.h": "mpi", "onnx.h": "onnx", "armadillo.h": "armadillo"}


def full_name(cursor: Cursor) -> str:
    parent = cursor.semantic_parent
    return ("" if parent.kind == Kind.TRANSLATION_UNIT else full_name(parent) + "::") + str(cursor.spelling)


def spell(kind: Type) -> str:
    """With every name qualified, and the standard library's inner names and default arguments taken out."""
    text = str(kind.get_canonical().spelling).replace("std::basic_string<char>", "std::string")
    text = re.sub(r"\bunsigned long\b", "uint64_t", text.replace("std::basic_string_view<char>", "std::string_view"))
    return re.sub(r"\blong\b", "int64_t", text).replace("__cxx11::", "").replace(f", {2**64 - 1}>", ">")


def any_of(kind: str) -> str:
    return f"any<{kind}>()"


def calls(function: Cursor) -> Iterator[str]:
    """Its arguments: all of them, and then with one default more each time."""
    parameters = [child for child in function.get_children() if child.kind == Kind.PARM_DECL]
    while True:
        yield ", ".join(any_of(spell(parameter.type)) for parameter in parameters)
        if not parameters or "=" not in [token.spelling for token in parameters.pop().get_tokens()]:
            return


def qualifiers(method: Cursor) -> str:
    reference = {RefQualifierKind.LVALUE: "&", RefQualifierKind.RVALUE: "&&"}.get(method.type.get_ref_qualifier(), "")
    return (" const" if method.is_const_method() else "") + reference


def is_deleted(function: Cursor) -> bool:
    return [token.spelling for token in function.get_tokens()][-2:] == ["=", "delete"] or (
        function.availability.name == "NOT_AVAILABLE")


class Program:
    def __init__(self) -> None:
        self.blocks: dict[str, list[str]] = defaultdict(list)
        self.templates: set[str] = set()
        self.count = 0

    def function_uses(self, function: Cursor, callee: str) -> Iterator[str]:
        result = spell(function.result_type)
        for arguments in calls(function):
            yield f"{callee}({arguments});" if result == "void" else f"take<{result}>({callee}({arguments}));"

    def uses(self, cursor: Cursor, owner: str = "") -> Iterator[str]:
        """Statements that use a declaration. `owner` is the class through which a member is reached."""
        name = f"{owner}::{cursor.spelling}" if owner else full_name(cursor)
        if cursor.kind in DECLARE_NOTHING or (cursor.kind in (*FUNCTIONS, Kind.CONSTRUCTOR) and is_deleted(cursor)):
            return
        self.count += 1
        if cursor.kind in TEMPLATES:
            self.templates.add(str(cursor.spelling).split("<")[0])
            if cursor.kind == Kind.CLASS_TEMPLATE:
                self.templates |= {member.spelling for member in cursor.get_children() if member.kind in (
                    Kind.CXX_METHOD, Kind.FIELD_DECL, Kind.FUNCTION_TEMPLATE) and "<" not in member.spelling
                    and member.access_specifier != AccessSpecifier.PRIVATE}
        elif cursor.kind == Kind.USING_DECLARATION:
            self.templates.add(cursor.spelling)
        elif cursor.kind == Kind.CONSTRUCTOR:
            for arguments in calls(cursor):
                yield f"(void){owner}({arguments});"
                if cursor.is_converting_constructor():
                    yield f"take<{owner}>({{{arguments}}});"
        elif cursor.kind in FUNCTIONS and owner and not cursor.is_static_method():
            receiver = owner + qualifiers(cursor)
            yield from self.function_uses(cursor, f"{any_of(receiver.removesuffix('&') + '&')}." + (
                f"operator {spell(cursor.result_type)}" if cursor.kind == Kind.CONVERSION_FUNCTION else cursor.spelling))
        elif cursor.kind in FUNCTIONS:
            yield from self.function_uses(cursor, name)
        elif cursor.kind == Kind.FIELD_DECL:
            yield f"refer<{spell(cursor.type)}>({any_of(owner + '&')}.{cursor.spelling});"
        elif cursor.kind == Kind.VAR_DECL:
            yield f"take<{spell(cursor.type)}>({name});"
        elif cursor.kind == Kind.ENUM_DECL:
            for item in cursor.get_children():
                yield f"static_assert(static_cast<int>({name}::{item.spelling}) == {item.enum_value});"
        elif cursor.kind == Kind.TYPE_ALIAS_DECL:
            yield f"refer<{spell(cursor.underlying_typedef_type)}>({any_of(name + '&')});"
        elif cursor.kind == Kind.CXX_BASE_SPECIFIER:
            # Layer<Derived, Base> adds nothing public to Base, so a class may be given another in between.
            base = re.sub(rf"^wick::nn::Layer<{owner}, (.*)>$", r"\1", spell(cursor.type))
            base = "wick::nn::Module" if base == f"wick::nn::Layer<{owner}>" else base
            yield f"refer<{base}>({any_of(owner + '&')});"
        elif cursor.kind == Kind.FRIEND_DECL:
            for friend in cursor.get_children():
                if friend.kind == Kind.FUNCTION_DECL:
                    yield from self.function_uses(friend, friend.spelling)
        else:
            sys.exit(f"{cursor.location}: there is no rule for {cursor.kind} {name}")

    def add_class(self, cursor: Cursor, part: str) -> None:
        """A function for the public members, and a subclass for the protected and the virtual ones."""
        name, short = full_name(cursor), full_name(cursor).removeprefix("wick::").replace("::", "_")
        public: list[str] = []
        protected: list[str] = []
        inside: list[str] = []
        members = list(cursor.get_children())
        for member in members:
            if member.kind == Kind.CXX_METHOD and member.is_virtual_method():
                inside += overrider(member)
            if member.kind == Kind.USING_DECLARATION:  # inherited constructors keep their own access
                public += self.uses(member, name)
            elif member.kind in CLASSES:
                if member.is_definition() and member.access_specifier == AccessSpecifier.PUBLIC:
                    self.add_class(member, part)
                elif member.access_specifier == AccessSpecifier.PROTECTED:
                    for field in member.get_children():
                        protected += self.uses(field, f"Of_{short}::{member.spelling}")
            elif member.kind == Kind.CONSTRUCTOR and member.access_specifier != AccessSpecifier.PRIVATE and (
                    cursor.is_abstract_record() or member.access_specifier == AccessSpecifier.PROTECTED):
                self.count += 1
                for arguments in [] if is_deleted(member) else calls(member):
                    inside.append(f"explicit Of_{short}(Tag<{len(inside)}>) : {name}({arguments}) {{}}")
            elif member.access_specifier == AccessSpecifier.PROTECTED:
                # The subclass's own assignment hides its base's.
                protected += [use.replace(".operator=", f".{name}::operator=") for use in self.uses(member, f"Of_{short}")]
            elif member.access_specifier != AccessSpecifier.PRIVATE:
                public += self.uses(member, name)
        public += aggregate_uses(name, members)
        if public:
            self.blocks[part].append(block(f"void use_{short}() {{", public, "}"))
        if protected:
            inside.append(block("USED static void useProtected() {", protected, "}").replace("\n", "\n  "))
        if cursor.is_abstract_record():
            inside.append(f"// Abstract, with only these methods left to write: {len(pure_methods(cursor))}.")
            inside += [line for method in pure_methods(cursor) if method.semantic_parent != cursor
                       for line in overrider(method)]
            inside.append(f"static void isComplete() {{ static_assert(!std::is_abstract_v<Of_{short}>); }}")
        if inside and Kind.CXX_FINAL_ATTR not in [member.kind for member in members]:
            self.blocks[part].append(block(f"struct Of_{short} : {name} {{", inside, "};"))

    def add_namespace(self, namespace: Cursor) -> None:
        header = Path(namespace.location.file.name)
        part = PARTS.get(header.name, "nn" if {"nn", "optim", "data"} & set(header.parts[-2:]) else "tensor")
        statements: list[str] = []
        for cursor in namespace.get_children():
            if cursor.kind == Kind.NAMESPACE:
                if cursor.spelling != "detail":
                    self.add_namespace(cursor)
            elif cursor.kind in CLASSES:
                if cursor.is_definition():
                    self.count += 1
                    self.add_class(cursor, part)
            elif cursor.semantic_parent.kind == Kind.NAMESPACE:  # not a member that is defined outside its class
                statements += self.uses(cursor)
        if statements:
            name = f"use_{header.parent.name}_{header.stem}_{namespace.location.line}"
            self.blocks[part].append(block(f"void {name}() {{", statements, "}"))


def block(start: str, lines: list[str], end: str) -> str:
    return "\n".join([start, *("  " + line for line in lines), end])


def overrider(method: Cursor) -> list[str]:
    if Kind.CXX_FINAL_ATTR in [child.kind for child in method.get_children()]:
        return []
    parameters = ", ".join(spell(kind) for kind in method.type.argument_types())
    return [f"{spell(method.result_type)} {method.spelling}({parameters}){qualifiers(method)} override {{ std::abort(); }}"]


def pure_methods(cursor: Cursor) -> list[Cursor]:
    methods: dict[str, Cursor] = {}
    for member in cursor.get_children():
        if member.kind == Kind.CXX_BASE_SPECIFIER:
            methods |= {method.displayname: method for method in pure_methods(member.type.get_declaration())}
        elif member.kind == Kind.CXX_METHOD:
            methods[member.displayname] = member
    return [method for method in methods.values() if method.is_pure_virtual_method()]


def aggregate_uses(name: str, members: list[Cursor]) -> list[str]:
    """A struct of plain fields can be filled by position and by name, and taken apart, so their order is public."""
    fields = [member for member in members if member.kind == Kind.FIELD_DECL]
    if not fields or any(member.kind in (Kind.CONSTRUCTOR, Kind.CXX_BASE_SPECIFIER) for member in members) or any(
            field.access_specifier != AccessSpecifier.PUBLIC or field.type.kind == TypeKind.CONSTANTARRAY
            for field in fields):
        return []
    values = [any_of(spell(field.type)) for field in fields]
    named = [f".{field.spelling} = {value}" for field, value in zip(fields, values, strict=True)]
    return [f"(void){name}{{{', '.join(items)}}};" for items in (values, named)]


def main() -> None:
    include, output = Path(sys.argv[1]), Path(sys.argv[2])
    headers = sorted(str(path.relative_to(include)) for path in include.rglob("*.h"))
    resources = subprocess.check_output(["clang++", "-print-resource-dir"], text=True).strip()
    unit = Index.create().parse("all.cpp", ["-std=c++20", f"-I{include}", f"-isystem{resources}/include"],
                                [("all.cpp", "".join(f"#include <{header}>\n" for header in headers))])
    for diagnostic in unit.diagnostics:
        sys.exit(str(diagnostic))
    program = Program()
    for cursor in unit.cursor.get_children():
        if cursor.kind == Kind.NAMESPACE and cursor.spelling == "wick":
            program.add_namespace(cursor)

    for part, blocks in program.blocks.items():
        own = [header for header in headers if PARTS.get(Path(header).name, "core") == (
            part if part in PARTS.values() else "core")]
        own = [header for header in own if part != "tensor" or not re.match(r"wick/(nn|optim|data|training)", header)]
        start = ["// Written by make_program.py from a release's headers. Do not edit it.", '#include "../any.h"', ""]
        start += [f"#include <{header}>" for header in own]
        (output / f"{part}.cpp").write_text("\n\n".join(["\n".join(start), "namespace released {", *blocks, "}\n"]))
    by_hand = set(re.findall(r"\w+", Path(__file__).with_name("templates.cpp").read_text()))
    missing = [name for name in sorted(program.templates) if not set(re.findall(r"\w+", name)) <= by_hand]
    print(f"{program.count} declarations, with {len(program.templates)} names of templates")
    if missing:
        sys.exit(f"templates.cpp does not use: {', '.join(missing)}")


if __name__ == "__main__":
    main()
