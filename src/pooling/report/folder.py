"""Put the report's files in their folder: all of them, or none."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

PAGE = "report.html"
NOTEBOOK = "report.ipynb"
ESTIMATES = "estimates.csv"
GROUPS = "groups.csv"
VERDICT = "verdict.json"
PREDICTIONS = "predictions.csv"
FILES = (PAGE, NOTEBOOK, ESTIMATES, GROUPS, VERDICT)

_END_OF_PREDICTIONS_HEADER = b",outcome_lower,outcome_upper,new_group"


def check_folder(
    folder: Path,
    sources: Iterable[Path | None],
    *,
    overwrite: bool,
    predicting: bool = False,
) -> None:
    """Refuse a folder that cannot be written, or where something would be lost."""
    nearest = _nearest_existing(folder)
    if not nearest.is_dir():
        raise NotADirectoryError(f"{nearest} is not a folder. Name another.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise PermissionError(f"{nearest} cannot be written to. Name another folder.")
    names = [*FILES, PREDICTIONS] if predicting or _has_predictions(folder) else FILES
    present = [folder / name for name in names if os.path.lexists(folder / name)]
    data = [source for source in sources if source and source.exists()]
    for path in present:
        if path.is_dir() or (path.exists() and any(map(path.samefile, data))):
            what = "a folder" if path.is_dir() else "your data"
            raise FileExistsError(
                f"{path} is {what}, and the report would replace it. "
                "Name another folder."
            )
    if present and not overwrite:
        raise FileExistsError(
            f"{folder} already has {', '.join(path.name for path in present)}. Name "
            "another folder, or add --overwrite (in Python, overwrite=True)."
        )


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write every file aside, then move them in; undo the moves if one fails."""
    # An earlier model's predictions must not be taken for this one's.
    replaced = {*files, PREDICTIONS} if _has_predictions(folder) else {*files}
    with TemporaryDirectory(prefix=".pooling-", dir=_nearest_existing(folder)) as aside:
        for name, contents in files.items():
            Path(aside, name).write_bytes(contents)
        folder.mkdir(parents=True, exist_ok=True)
        old = [name for name in sorted(replaced) if os.path.lexists(folder / name)]
        moves = [(folder / name, Path(aside, f"old-{name}")) for name in old]
        moves += [(Path(aside, name), folder / name) for name in files]
        made = []
        try:
            for source, target in moves:
                made.append((source, source.replace(target)))
        except BaseException:
            # On Windows, for one, a table that is open in Excel cannot be replaced.
            for source, target in reversed(made):
                target.replace(source)
            raise


def _has_predictions(folder: Path) -> bool:
    """Whether a report wrote them. A user's own file of that name is left alone."""
    if not (folder / PREDICTIONS).is_file():
        return False
    with (folder / PREDICTIONS).open("rb") as file:
        return _END_OF_PREDICTIONS_HEADER in file.read(100_000)


def _nearest_existing(folder: Path) -> Path:
    folder = folder.absolute()
    return next(path for path in (folder, *folder.parents) if os.path.lexists(path))
