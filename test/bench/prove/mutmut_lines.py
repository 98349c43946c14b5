"""Given {path: changed lines}, prints mutmut's patterns for them (`names`) or its `gaps` after a run."""

import ast, json, sys
from fnmatch import fnmatchcase

verb, changed = sys.argv[1], json.loads(sys.argv[2])


def functions():
    for path, lines in changed.items():
        module = path.removeprefix("src/")[:-3].replace("/", ".").removesuffix(".__init__")
        for top in ast.parse(open(path, "rb").read()).body:
            in_class = isinstance(top, ast.ClassDef)
            for node in top.body if in_class else [top]:
                if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                    continue
                if any(node.lineno <= line <= node.end_lineno for line in lines):
                    prefix = f"xǁ{top.name}ǁ" if in_class else "x_"
                    yield path, node, f"{module}.{prefix}{node.name}__mutmut_*"


def gaps():
    from mutmut.__main__ import get_diff_for_mutant

    survived, no_tests = 0, 33
    for path, node, pattern in functions():
        source = open(path, encoding="utf-8").read().split("\n")
        for name, code in json.load(open(f"mutants/{path}.meta"))["exit_code_by_key"].items():
            if code not in (survived, no_tests) or not fnmatchcase(name, pattern):
                continue
            # Its diff counts lines from the comments above the function, so the text settles the place.
            head, *hunk = get_diff_for_mutant(name, path=path).split("\n")[2:]
            at, removed = next((at, text) for at, text in enumerate(hunk) if text[0] == "-")
            near = node.lineno + int(head.split()[1][1:].split(",")[0]) - 1 + at
            span = range(node.lineno, node.end_lineno + 1)
            alike = [line for line in span if source[line - 1].strip() == removed[1:].strip()]
            line = min(alike, key=lambda line: abs(line - near), default=near)
            change = " ".join(text[1:].strip() for text in hunk if text[0] == "+")
            yield {"path": path, "line": line, "change": change}


print(json.dumps([each[2] for each in functions()] if verb == "names" else list(gaps())))
