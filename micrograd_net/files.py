"""Reading and writing users' files."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from micrograd_net.errors import InputError, nearest, quoted, spelling

# What editors and spreadsheets save. Naming them keeps short files from being misread.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"]


def read_text(path: Path, max_bytes: int) -> str:
    """A file's text, with every kind of line ending as `\\n`."""
    import chardet

    try:
        size = path.stat().st_size if path.is_file() else max_bytes  # a pipe has no size
        with path.open("rb") as file:
            data = file.read(size + 1) if size <= max_bytes else b""
        if max(size, len(data)) > max_bytes:
            raise InputError(f"{path}: is larger than the limit of {max_bytes // 10**6} MB.")
        text = data.decode(
            chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
            or "utf-8"
        )
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path}: is not a text file. Save it as plain text in UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def file_or_built_in(path: Path, names: Collection[str], kind: str, pattern: str) -> str | None:
    """The built-in name that `path` stands for, or None for a file. A file comes first."""
    name = {spelling(name): name for name in names}.get(spelling(str(path)))
    try:
        if path.is_file() or (path.exists() and not name):
            return None
    except OSError:
        return None  # reading it will say what is wrong
    if name:
        return name
    advice = nearest(str(path), [*names, *map(str, path.parent.glob(pattern))])
    raise InputError(
        f"{path}: there is no such file or {kind}.{advice} Built in: {', '.join(names)}."
    )


def suffix_of(path: Path, valid: Sequence[str]) -> str:
    """The suffix that picks an output's format."""
    suffix = path.suffix.lower()
    if suffix not in valid:
        problem = f"unknown suffix {quoted(path.suffix)}" if suffix else "has no suffix"
        raise InputError(f"{path}: {problem}. Valid: {', '.join(valid)}.")
    return suffix


def refuse_to_replace(inputs: Iterable[str | Path], outputs: Iterable[Path]) -> None:
    read = {os.path.realpath(path) for path in inputs}
    for path in outputs:
        if os.path.realpath(path) in read:
            raise InputError(f"{path}: is an input, and would be lost. Choose another name.")


@contextmanager
def new_folder(folder: Path) -> Iterator[Callable[[Path, bytes], None]]:
    """Gives a function that writes a file inside. The files appear together, or not at all."""
    try:
        was_there = folder.exists()
        if was_there and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(
                f"{folder}: already exists, and is never overwritten. Choose a new name."
            )
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with TemporaryDirectory(prefix=".unfinished-", dir=folder) as draft:
                yield lambda path, data: write_files({draft / path: data})
                for path in list(Path(draft).iterdir()):
                    path.rename(folder / path.name)
        except BaseException:
            if not was_there:
                folder.rmdir()
            raise
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}.") from None


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file whole, or leave them all as they were."""
    drafts: dict[Path, Path] = {}
    try:
        for number, (path, data) in enumerate(contents.items()):
            if path.is_dir():
                raise InputError(f"{path}: cannot be written: it is a folder.")
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f".micrograd-net-{os.getpid()}-{number}")
            with draft.open("wb") as file:
                drafts[path] = draft
                file.write(data)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
