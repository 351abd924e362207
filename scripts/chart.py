"""Draw docs/benchmarks.svg from the first table of docs/benchmarks.md. It needs the `plot` extra."""

import re
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
OUR_COLOUR, PEER_COLOUR = "#1f5fa8", "#b4b9c0"


def summary_rows():
    table = re.search(r"(?m)(^\|.*\n)+", (DOCS / "benchmarks.md").read_text(encoding="utf-8"))[0]
    for line in table.splitlines()[2:]:
        task, measure, _, ours, theirs, peer = (cell.strip() for cell in line.strip("|").split("|"))
        yield re.match(r"\[(.*?)\]", task)[1], measure, float(ours), float(theirs), peer


def draw(axes, rows, title):
    for place, (_, _, ours, theirs, peer) in enumerate(rows):
        for offset, value, name, colour in [(-0.19, ours, "MultiVec", OUR_COLOUR), (0.19, theirs, peer, PEER_COLOUR)]:
            axes.bar_label(axes.barh(place + offset, value, 0.36, color=colour), [f"{value}  {name}"], padding=4)
    axes.set_yticks(range(len(rows)), [f"{task}\n({measure.partition(',')[0]})" for task, measure, *_ in rows])
    axes.set(xlim=(0, 175), xticks=[], ylim=(len(rows) - 0.5, -0.5))  # the right part is room for the labels
    axes.set_title(title, loc="left", fontweight="bold")
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.tick_params(length=0, pad=8)


def main():
    mpl.rcParams.update({"font.size": 10, "svg.hashsalt": "multivec"})  # the salt makes every run write the same file
    rows = list(summary_rows())
    lower = [row for row in rows if row[1] == "seconds" or "lower is better" in row[1]]
    higher = [row for row in rows if row not in lower]
    figure = Figure(figsize=(8, 0.55 * len(rows) + 0.8), layout="constrained")
    top, bottom = figure.subplots(2, height_ratios=[len(lower), len(higher)])
    draw(top, lower, "Lower is better")
    draw(bottom, higher, "Higher is better")
    figure.savefig(DOCS / "benchmarks.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
