"""Gather the results of other steps into RESULTS.md, results.json, report.html and figures/.

<results> are the results.json files of those steps, or their folders.
"""

import base64
import os
from dataclasses import dataclass
from pathlib import Path

from hemhaw.config import default_options
from hemhaw.errors import HemhawError
from hemhaw.formats.results import FILE_NAME, read_results
from hemhaw.reports.recipe import Report, as_html, as_json, as_markdown, in_sections
from hemhaw.reports.recipe_plots import as_png
from hemhaw.stages.stamps import read_stamp, shown_command
from hemhaw.stages.step import Step

# By the start of a section's title: what most readers want, and then the order of the stages.
ORDER = ("Detectors", "Data", "Alignment", "Wu", "Medeiros", "Tomalin")


@dataclass(frozen=True)
class Settings:
    corpus: str
    command: str
    caution: str


def _command(folder: Path) -> str:
    """The call that made a folder, with the settings that are not the defaults."""
    if not (stamp := read_stamp(folder)):
        return ""
    name, options, inputs = stamp["call"]
    if any(map(os.path.isabs, inputs)):  # where the corpus lies is nobody else's business
        return ""
    changed = [f"--{key}={value}" for key, value in options.items() if value != default_options(name).get(key)]
    return shown_command([f"steps/{name}.sh", *changed, *inputs, str(folder)])


def run(step: Step, *results: Path) -> None:
    settings = step.settings(Settings)
    folders = [path if path.is_dir() else path.parent for path in results]
    if missing := [folder for folder in folders if not (folder / FILE_NAME).is_file()]:
        raise HemhawError(f"{missing[0]} holds no {FILE_NAME}")
    sections = in_sections([(read_results(folder), _command(folder)) for folder in folders])
    sections.sort(
        key=lambda section: next((n for n, start in enumerate(ORDER) if section.title.startswith(start)), len(ORDER))
    )
    report = Report(settings.corpus, settings.command, settings.caution, sections)
    (step.out / "figures").mkdir()
    images = {}
    for figure in (figure for section in sections for figure in section.figures):
        image = as_png(figure)
        (step.out / "figures" / f"{figure.name}.png").write_bytes(image)
        images[figure.name] = base64.b64encode(image).decode()
    pages = {"RESULTS.md": as_markdown(report), FILE_NAME: as_json(report), "report.html": as_html(report, images)}
    for name, text in pages.items():
        (step.out / name).write_text(text, encoding="utf-8")
