"""Write the chapters as Jupyter notebooks, with their data.

A file that you have changed is never replaced.
"""

import os
import shlex
import shutil
import subprocess
import sysconfig
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to write them")
    parser.add_argument(
        "--solutions", action="store_true", help="include the exercises' solutions"
    )


def run(arguments: Namespace) -> int:
    from pooling.notebooks.folder import learner_files, write_folder

    folder: Path = arguments.folder
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(
            f"{folder} is a file. Name a folder for the notebooks."
        )
    outcome = write_folder(folder, learner_files(solutions=arguments.solutions))
    count = sum(name.endswith(".ipynb") for name in outcome.current)
    kind = ", with solutions," if arguments.solutions else ""
    print(f"{count} notebooks{kind} are up to date in {folder}, beside their data.")
    if outcome.kept:
        print("\nThese have been changed, so they were left as they are:")
        print(*(f"    {name}" for name in outcome.kept), sep="\n")
        print("For a fresh copy of one, rename it and run this command again.")
    print(f"\nOpen the notebooks with:\n    {_lab_command(folder)}")
    return 0


def _lab_command(folder: Path) -> str:
    """Names this environment's Jupyter in full, unless the PATH finds it first."""
    ours = shutil.which("jupyter", path=sysconfig.get_path("scripts"))
    jupyter = "jupyter" if ours in (None, shutil.which("jupyter")) else str(ours)
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quote([jupyter, "lab", str(folder)])
