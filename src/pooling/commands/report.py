"""Fit a hierarchical model to your own file, audit it, and write a report.

Name the outcome, the predictors and the groups, or give a formula. It writes
report.html, report.ipynb, estimates.csv, groups.csv and verdict.json.
"""

import sys
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any


class _Once(Action):
    """Refuses a second value, where argparse would let it replace the first."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, _: Any = None
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            parser.error(
                f"{self.option_strings[0]} is given twice, and takes one value"
            )
        setattr(namespace, self.dest, value)


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("must be a whole number from 0 up")
    return int(text)


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(misused=parser.error)
    parser.usage = (
        "%(prog)s FILE --outcome COLUMN [--predictor COLUMN] --group COLUMN --out DIR\n"
        "       %(prog)s FILE --formula FORMULA --out DIR"
    )
    parser.add_argument(
        "file", metavar="FILE", type=_path, help="a CSV, TSV, Excel, Stata or SPSS file"
    )

    def section(title: str) -> tuple[Any, Any, Any]:
        add = parser.add_argument_group(title).add_argument
        once = partial(add, action=_Once, metavar="COLUMN")
        repeated = partial(add, action="append", metavar="COLUMN")
        return once, repeated, partial(add, action="store_true")

    once, repeated, switch = section("the model")
    once("--outcome", help="what to explain")
    repeated("--predictor", dest="predictors", help="repeat for each predictor, if any")
    repeated(
        "--group", dest="groups", help="which rows belong together; may be repeated"
    )
    once(
        "--formula", metavar="FORMULA", help='in their place, as "y ~ x*z + (x|group)"'
    )
    repeated("--categorical", help="a predictor whose numbers are codes")
    repeated("--reference", metavar="COLUMN=LEVEL", help="the level to compare with")
    switch("--uncorrelated", help="make a grouping's varying terms independent")
    once("--prior-scale", metavar="NUMBER", type=float, help="widen the priors so much")
    repeated(
        "--accept",
        metavar="KEY",
        nargs="?",
        const="all",
        help="keep the model despite a stop that you have weighed; alone, despite all",
    )
    once("--seed", metavar="NUMBER", type=_seed, help="for the random draws")

    once, repeated, switch = section("the kind of outcome")
    once(
        "--family",
        metavar="NAME",
        help="gaussian, lognormal, t, bernoulli, binomial, betabinomial, poisson, "
        "negativebinomial or cumulative",
    )
    once("--event", metavar="VALUE", help="which of two values is the event")
    once("--trials", help="the number of trials, if the outcome counts successes")
    once("--exposure", help="the size or the time at risk, if the outcome is a count")
    once("--se", help="the standard error, if the outcome is an estimate")
    repeated(
        "--order",
        metavar="RATING",
        action="extend",
        nargs="+",
        help="the ratings from lowest to highest, with spaces or commas between",
    )

    once, repeated, switch = section("files")
    repeated("--missing", metavar="[COLUMN=]VALUE", help="a value that means no answer")
    once(
        "--sheet",
        metavar="NAME",
        help="a workbook's sheet, if several have the columns",
    )
    once("--predict", metavar="FILE", type=_path, help="new rows, for predictions.csv")
    once("--out", metavar="DIR", type=_path, required=True, help="where to write")
    switch("--overwrite", help="replace an earlier report in DIR")


def run(arguments: Namespace) -> int:
    if arguments.formula is None and not (arguments.outcome and arguments.groups):
        arguments.misused("give --outcome and --group, or else --formula")
    columns = arguments.outcome or arguments.predictors or arguments.groups
    if arguments.formula is not None and columns:
        arguments.misused(
            "--formula goes in place of --outcome, --predictor and --group"
        )

    from pooling.report.folder import PAGE, check_folder

    folder, new_rows = arguments.out, arguments.predict
    check_folder(
        folder,
        [arguments.file, new_rows],
        overwrite=arguments.overwrite,
        predicting=new_rows is not None,
    )

    from pooling import analysis
    from pooling.analysis.prediction import read_rows
    from pooling.report.progress import progress
    from pooling.report.saving import save
    from pooling.report.summary import as_text

    options = {
        each.name: tuple(value) if isinstance(value, list) else value
        for each in fields(analysis.Request)
        if (value := getattr(arguments, each.name, None)) is not None
    }
    with progress("Reading the file") as announce:
        study = analysis.prepare(analysis.Request(**options))  # type: ignore[arg-type]
        if new_rows is not None:
            read_rows(study, new_rows)
        result = analysis.run(study, announce)
        announce("Writing the report")
        save(result, folder, overwrite=arguments.overwrite, predict=new_rows)
    summary = f"{as_text(result, folder)}\n\nThe report is {folder / PAGE}"
    # A name that the terminal cannot show must not fail a finished report.
    encoding = sys.stdout.encoding or "utf-8"
    print(summary.encode(encoding, "replace").decode(encoding))
    return 0
