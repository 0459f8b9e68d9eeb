"""Write the parts of the docs that come from the code: `make docs`."""

import re
from pathlib import Path

import typer.main

from gof_tracker.cli import asking, demo, help, keeping, options, recording  # noqa: F401  # four register commands
from gof_tracker.cli.registry import COMMANDS, application
from gof_tracker.evaluation.statistics.quantile_scores import all_of
from gof_tracker.evaluation.statistics.table import FURTHER, STORED

DOCS = Path(__file__).parent
SHARED = {
    "Database": options.DATABASE,
    "Output": options.OUTPUT,
    "Reading": options.READING,
    "Predictions": options.PREDICTING,
    "Settings": options.SETTINGS,
    "Selection": options.SELECTING,
    "Scoring": options.SCORING,
    "Metric": options.METRIC,
    "Ranking": {name: kind for name, kind in options.RANKING.items() if name not in options.JUDGING},
}


def table(header, rows):
    lines = [header, ["---"] * len(header), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def option_table(listed):
    return table(["option", "meaning"], [[f"`{help.spelled(option)}`", option.help] for option in listed])


def groups_taken(entry):
    """The titles of the shared groups of which the command has every option."""
    return [title for title, group in SHARED.items() if group.items() <= entry.shared_options().items()]


def command_reference():
    parts, shared = [], {}
    for name, command in typer.main.get_command(application()).commands.items():
        entry, own = COMMANDS[name], {option.name: option for option in help.options_of(command)}
        taken = groups_taken(entry)
        for title in taken:
            shared[title] = [own.pop(key) for key in SHARED[title]]
        parts += [f"### {help.usage(command)}", entry.summary, "\n".join(f"    {line}" for line in entry.examples)]
        if own:
            parts.append(option_table(own.values()))
        if taken:
            links = ", ".join(f"[{title.lower()}](#{title.lower()}-options)" for title in taken)
            parts.append(f"Shared options: {links}.")
    parts.append("## Shared options")
    parts += [f"### {title} options\n\n{option_table(shared[title])}" for title in SHARED]
    return "\n\n".join(parts)


def statistics_tables():
    def rows(statistics):
        return [[f"`{each.name}`", each.title, each.definition, each.best_in_words] for each in statistics.values()]

    header = ["name", "statistic", "definition", "best"]
    stored = [[*row, each.acceptable] for row, each in zip(rows(STORED), STORED.values(), strict=True)]
    further = "These are worked out when `--metric`, `--columns` or `--require` names them; `--columns all` gives all."
    tables = [table([*header, "acceptable"], stored), further, table(header, rows(FURTHER))]
    of_quantiles = rows({each.name: each for each in all_of((0.1, 0.9))})
    return "\n\n".join([*tables, "So are these, for quantiles at any levels:", table(header, of_quantiles)])


def pages():
    """Each page with its generated part up to date."""
    for name, part in (("cli.md", command_reference()), ("statistics.md", statistics_tables())):
        before, _, after = re.split(
            r"(?s)(?<=<!-- generated -->\n)(.*)(?=<!-- end -->)", (DOCS / name).read_text("utf-8")
        )
        yield DOCS / name, f"{before}{part}\n{after}"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
