import json

from hemhaw.formats.results import Figure, Panel, Results, Series, Table
from hemhaw.stages.runner import run_step
from hemhaw.stages.stamps import shown_command

NAME = "<script>x</script> | [a](b) $\\nothing$"


def test_results_are_merged_and_users_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    figure = Figure("curve", "A curve", [Panel(NAME, "x", "y", [Series(NAME, [1, 2], [3, 4])])])
    for number, figures in enumerate([[figure], []]):
        (tmp_path / f"in{number}").mkdir()
        table = Table("sizes", "Sizes", ["Set", "Words"], [[NAME, 12345 if number else None]])
        Results("Data", [table], figures, [NAME]).write(tmp_path / f"in{number}")
    run_step("make_report", ["in0", "in1/results.json", "out"])
    (section,) = json.loads((tmp_path / "out/results.json").read_text())["sections"]
    assert section["tables"][0]["rows"] == [[NAME, None], [NAME, 12345]]
    assert "<script>" not in (tmp_path / "out/report.html").read_text()
    markdown = (tmp_path / "out/RESULTS.md").read_text()
    assert r"| \<script>x\</script> \| \[a\](b) $\\nothing$ | 12,345 |" in markdown
    assert "(figures/curve.png)" in markdown
    assert (tmp_path / "out/figures/curve.png").read_bytes().startswith(b"\x89PNG")


def test_commands_in_results_show_no_folders():
    words = ["./run.sh", "--train-detector.noise-dir=/home/a b/noise/", "--prepare-data.tier=a/b", "/srv/c/exp"]
    assert shown_command(words) == "./run.sh --train-detector.noise-dir=.../noise/ --prepare-data.tier=a/b .../exp"
