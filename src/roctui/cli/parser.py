"""The command line. Only the analysis that is named is imported, so `--help` and the app start at once."""

import argparse
import difflib
import os
from collections.abc import Sequence
from typing import Any, NoReturn

from roctui.analyses import CATALOGUE
from roctui.cli import launch, prepare, project, replay, report, startup, streams
from roctui.errors import InputError
from roctui.findings.words import quoted
from roctui.version import __version__

DESCRIPTION = """\
ROC curve analysis in a terminal.

  roctui           opens the app
  roctui FILE      opens a data file, a project or example:NAME in the app;
                   it takes --ascii, and the commands' options for reading a file
  roctui COMMAND   prints a result, and never opens the app"""
EPILOG = """\
example:
  roctui compare example:neonatal -y death -m crib -m ntiss

`roctui COMMAND --help` lists a command's options."""


class Parser(argparse.ArgumentParser):
    def __init__(self, **details: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **details)

    def _print_message(self, message: str, file: Any = None) -> None:
        """Print the help or the version. argparse itself would pass over a full disk in silence."""
        streams.put([message])

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}.", f"See {self.prog} --help.")

    def parse_fully(self, words: Sequence[str]) -> argparse.Namespace:
        arguments, others = self.parse_known_args(words)
        if not others:
            return arguments
        unknown = next((word.partition("=")[0] for word in others if word.startswith("-")), None)
        if unknown is None:
            cure = "Repeat an option for each of its values, and put quotes around a name with spaces."
            raise InputError(f"{quoted(others[0])} belongs to no option.", cure)
        near = difflib.get_close_matches(unknown, self._option_string_actions, n=1, cutoff=0.8)
        cure = f"Did you mean {near[0]}?" if near else f"See {self.prog} --help."
        raise InputError(f"{self.prog} has no option {quoted(unknown)}.", cure)


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The arguments, with a `handler` that acts on them and returns the exit code."""
    first = words[0] if words else ""
    parser, commands = _commands([first])
    if first in commands:
        return commands[first].parse_fully(words[1:])
    if first in ("-h", "--help", "--version"):
        return parser.parse_fully(words)
    near = difflib.get_close_matches(first, commands, n=1, cutoff=0.75)
    if near and "." not in first and not os.path.exists(first):
        raise InputError(f"There is no command or file {quoted(first)}.", f"Did you mean {near[0]}?")
    app = Parser(prog="roctui", description=DESCRIPTION, epilog=EPILOG)
    launch.add_arguments(app, with_reading=any(word.startswith("--") and word != "--ascii" for word in words))
    return app.parse_fully(words)


def _commands(wanted: Sequence[str]) -> tuple[Parser, dict[str, Parser]]:
    """Every command, with the options of the `wanted` analyses."""
    parser = Parser(prog="roctui", usage="roctui [FILE | COMMAND ...]", description=DESCRIPTION, epilog=EPILOG)
    parser.add_argument("--version", action="version", version=f"roctui {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="roctui")
    for name, listing in CATALOGUE.items():
        command = commands.add_parser(name, help=listing.question)
        if name in wanted:
            startup.spare_imports()
            from roctui.cli import options

            options.add_analysis(command, listing.load())
    prepare.add_command(commands, with_options="prepare" in wanted)
    report.add_command(commands)
    project.add_commands(commands)
    replay.add_command(commands, with_reading="replay" in wanted)
    completion = commands.add_parser(
        "completion",
        help="Print a script for shell completion",
        description="Print a script that completes roctui's commands and options.",
        epilog='example:\n  eval "$(roctui completion bash)"',
    )
    completion.add_argument("shell", choices=("bash", "zsh", "tcsh"))
    completion.set_defaults(handler=_print_completion)
    return parser, commands.choices


def _print_completion(arguments: argparse.Namespace) -> int:
    import shtab

    parser, commands = _commands([*CATALOGUE, "prepare", "replay"])
    for action in (action for command in commands.values() for action in command._actions):
        if action.metavar in ("FILE", "PROJECT", "PATH"):
            action.complete = shtab.FILE  # type: ignore[attr-defined]
    script = shtab.complete(parser, arguments.shell)
    # The first word may be a data file, so bash falls back to file names where no command matches.
    streams.put([script.replace("complete -o filenames -F", "complete -o filenames -o default -F"), "\n"])
    return 0
