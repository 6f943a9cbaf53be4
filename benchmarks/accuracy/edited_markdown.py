"""How much the corrector disturbs edited Markdown, where every edit and mark counts as wrong.

    python -m benchmarks.accuracy.edited_markdown MODEL PATH...

MODEL is a model file, or `starter`. A PATH is a Markdown file, or a folder of installed packages,
such as site-packages or node_modules, whose READMEs are read. Words are counted at white space.
"""

import argparse
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from benchmarks.accuracy.checkers import load_model, ngramd_marks
from benchmarks.accuracy.halves import parse_arguments, take_half

SURE = 0.9


def read_markdown(paths: list[Path], half: str) -> list[str]:
    """One text for each package, whose name decides its half."""
    readmes = dict(sorted(readme for path in paths for readme in _readmes(path)))
    return [readmes[name] for name in take_half(readmes, half, str.lower)]


def _readmes(path: Path) -> Iterator[tuple[str, str]]:
    if not path.is_dir():
        yield f"{path.absolute().parent.name}/{path.name}", path.read_text("utf-8")
    for file in path.rglob("[Rr][Ee][Aa][Dd][Mm][Ee].md"):
        yield file.parent.name, file.read_text("utf-8")
    for package in metadata.distributions(path=[str(path)]):
        if package.metadata.get("Description-Content-Type", "").startswith("text/markdown"):
            yield package.name, package.metadata.get("Description", "")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the corrector on edited Markdown.")
    parser.add_argument("model")
    parser.add_argument("paths", nargs="+", type=Path)
    arguments = parse_arguments(parser)
    texts = read_markdown(arguments.paths, arguments.half)
    found = ngramd_marks(load_model(arguments.model), texts)
    if arguments.show:
        for text, marks in zip(texts, found, strict=True):
            for mark in marks:
                print(mark.in_context(text))

    words = sum(len(text.split()) for text in texts)
    marks = [mark for marks in found for mark in marks]
    counts = {
        "marks": len(marks),
        "edits": sum(mark.replacement is not None for mark in marks),
        f"edits at {SURE} or more": sum(mark.probability >= SURE for mark in marks),
    }
    print(f"{arguments.half}: {len(texts)} texts, {words:,} words")
    for name, count in counts.items():
        print(f"{name:22}{count:6}{1000 * count / words:8.2f} in 1,000 words")


if __name__ == "__main__":
    main()
