"""mutmut's mutants of a source file, in a form that can be switched on inside a running process."""

import ast
import difflib
import gc
from functools import cache, cached_property
from types import FunctionType

from mutmut.mutation.file_mutation import create_mutations, deep_replace


class Mutant:
    def __init__(self, path, module, mutation, name, lines):
        self.path = path
        self.name = name  # of the function, with its class
        self.lines = lines  # a test that runs none of these cannot notice the change
        self._module = module
        self._mutation = mutation

    @cached_property
    def source(self):
        change = self._mutation
        function = deep_replace(change.contained_by_top_level_function, change.original_node, change.mutated_node)
        return self._module.code_for_node(function)

    def diff(self):
        original = self._module.code_for_node(self._mutation.contained_by_top_level_function)
        lines = list(difflib.unified_diff(original.splitlines(), self.source.splitlines(), n=0, lineterm=""))[2:]
        return "\n".join(f"{line[0]} {line[1:].strip()}" for line in lines if not line.startswith("@@"))

    def switch_on(self):
        """Changes the function itself, so a rule, property or cache that holds it is mutated too."""
        function = live_functions()[str(self.path), self.name]
        defined = {}
        exec(f"from __future__ import annotations\n{self.source}", function.__globals__, defined)
        for part in ("__code__", "__defaults__", "__kwdefaults__"):
            setattr(function, part, getattr(defined[function.__name__], part))


@cache
def live_functions():
    functions = (each for each in gc.get_objects() if isinstance(each, FunctionType))
    return {(each.__code__.co_filename, each.__code__.co_qualname): each for each in functions}


def mutants_of(path):
    """Leaves out the functions that only build examples."""
    text = _undecorated(path.read_text(encoding="utf-8"))
    statements = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)]
    module, mutations, _, _ = create_mutations(str(path), text)
    for mutation in mutations:
        if mutation.contained_by_top_level_function is None:
            continue
        around = [node for node in statements if node.lineno <= mutation.source_span.start_line <= node.end_lineno]
        names = [
            node.name for node in around[: 2 if isinstance(around[0], ast.ClassDef) else 1] if hasattr(node, "name")
        ]
        if isinstance(around[len(names) - 1], ast.FunctionDef) and "examples" not in names[-1]:
            yield Mutant(path, module, mutation, ".".join(names), range(around[-1].lineno, around[-1].end_lineno + 1))


def _undecorated(text):
    """mutmut skips a decorated function, which every rule is. Blank lines keep the line numbers."""
    lines = text.split("\n")
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            for number in range(node.decorator_list[0].lineno, node.lineno):
                lines[number - 1] = ""
    return "\n".join(lines)
