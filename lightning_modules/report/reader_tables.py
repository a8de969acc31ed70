"""Tables of the reader's and the scanner's results on simulated video."""

import pandas as pd

from lightning_modules.report.results import (
    VERDICT_COLUMNS,
    get_method_titles,
    outcomes,
    rivals,
    share,
    verdict_cells,
)
from lightning_modules.report.tables import table

_SET_TITLES = {
    "paper": "The paper's 20 labels, given as a list",
    "open": "Any real character",
    "rough": "Any real character, faint, in a rough sea",
    "none": "No navigation light",
    "families": "Every family and colour, odd periods",
    "FFl": "FFl, final verdict",
}
_SCENE_TITLES = {
    "harbour": "Swell",
    "turn": "A steady turn",
    "near": "Near buoys that drift",
    "black": "A black sky",
    "bridge": "Masts, an overlay and exposure changes",
    "clutter": "Glitter and traffic",
    "handheld": "A hand-held camera",
    "town": "A town with parallax and switching windows",
    "passing": "Near buoys that cross the view",
    "changes": "Lights that change colour or fail",
    "lighthouse": "Rotating lighthouses",
    "flood": "A lamp that floods the lens",
    "rare": "Rare characters",
    "dusk": "Small lights at dusk",
    "rough": "Faint lights in a rough sea",
}


def create_set_table() -> pd.DataFrame:
    sets = outcomes("at_sea").query("method == 'reader'").groupby("set", sort=False)
    rows = [(_SET_TITLES[name], *verdict_cells(verdicts)) for name, verdicts in sets]
    return table("The reader's first verdicts on the sea simulator", ["Lights", *VERDICT_COLUMNS], rows)


def create_rival_table() -> pd.DataFrame:
    titles = get_method_titles()
    methods = rivals().groupby("method", sort=False)
    rows = [(titles.get(name, name), *verdict_cells(verdicts)) for name, verdicts in methods]
    return table("All methods on the same simulated clips from a moving ship", ["Method", *VERDICT_COLUMNS], rows)


def load_family_verdicts() -> pd.DataFrame:
    """The reader's first and final verdicts on the set `families`."""
    verdicts = pd.concat([outcomes("at_sea", moment) for moment in ("first", "final")])
    return verdicts.query("method == 'reader' and set == 'families'")


def create_breakdown_table(column: str) -> pd.DataFrame:
    """Split the set `families` by `column`, which is family or colour."""
    rows = []
    for name, verdicts in load_family_verdicts().groupby(column, sort=False):
        cells = [name, verdicts["clip"].nunique()]
        for moment in ("final", "first"):
            selected = verdicts[verdicts.moment == moment]
            cells += [share(selected.right), f"{selected.wrong.mean():.1%}"]
        rows.append(cells)
    columns = [column.capitalize(), "Clips", "Final verdict right", "Final wrong", "First verdict right", "First wrong"]
    return table(f"The reader by {column}, on simulated clips of which half have LED flicker", columns, rows)


def create_scene_table() -> pd.DataFrame:
    rows = []
    for name, verdicts in outcomes("scenes").groupby("set", sort=False):
        lights = verdicts[verdicts.label != "none"]
        mean_time = f"{lights.seconds[lights.right].mean():.1f} s"
        rows.append((_SCENE_TITLES[name], len(lights), share(lights.right), verdicts.wrong.sum(), mean_time))
    columns = ["Scene", "Lights", "Found and read right (95% interval)", "False lights", "Mean time"]
    return table("The scanner on simulated whole views", columns, rows)


def load_classifier_ablation() -> pd.DataFrame:
    """For each method that reads the set `FFl`: its first verdicts at sea, and its final ones on FFl."""
    first = outcomes("at_sea").query("set in ('open', 'rough')")
    final = outcomes("at_sea", "final").query("family == 'FFl'").assign(set="FFl")
    return pd.concat([first[first.method.isin(final.method)], final])


def create_classifier_table() -> pd.DataFrame:
    titles = get_method_titles() | {"reader": "Reader, learned classifier"}
    rows = [
        (_SET_TITLES[name], titles[method], *verdict_cells(verdicts))
        for name, set_verdicts in load_classifier_ablation().groupby("set", sort=False)
        for method, verdicts in set_verdicts.groupby("method", sort=False)
    ]
    title = "The learned flash classifier against a rule, on the same simulated clips"
    return table(title, ["Lights", "Method", *VERDICT_COLUMNS], rows)
