"""The paper's tables with our values beside its own. All cells are text, and the title stands in `attrs`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import pandas as pd
import torch
from torch import nn

from buoylight.characters.notation import parse
from buoylight.methods.decision import PAPER_RULE
from lightning_modules import paths
from lightning_modules.lights.cnn_gru import CnnGru, ResidualBlock
from lightning_modules.params import get_split, params
from lightning_modules.report import published
from lightning_modules.report.results import get_method_titles, outcomes, share

SETS = {"generated": "generated clips", "stand_in": "simulated stand-in recordings"}


def with_interval(row: pd.Series, name: str, scale: float = 1, digits: int = 2) -> str:
    value, low, high = (f"{scale * row[name + end]:.{digits}f}" for end in ("", "_low", "_high"))
    return f"{value} ({low}–{high})"


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> pd.DataFrame:
    frame = pd.DataFrame([list(map(str, row)) for row in rows], columns=list(columns))
    frame.attrs["title"] = f"{title} ({params('size')} size{'' if get_split() == 'test' else ', validation data'})"
    return frame


def format_percent(value: float | None) -> str:
    return "" if value is None else f"{value:.1%}"


def nomenclature(label: str) -> pd.DataFrame:
    light = parse(label)
    rows = [
        ("type", "T", light.kind),
        ("colour", "C", light.colour),
        ("period", "p", f"{light.period_s:g} s"),
        ("light", "l1, l2, ...", ", ".join(f"{s:g} s" for s in light.sequence_s[::2])),
        ("dark", "d1, d2, ...", ", ".join(f"{s:g} s" for s in light.sequence_s[1::2])),
        ("flashes", "n1, n2", ", ".join(map(str, light.group)) or "1"),
        ("Morse letter", "M", light.letters or "none"),
    ]
    return table("Table I. The parts of a character", ["Part", "Paper's symbol", light.label], rows)


def residual_block() -> pd.DataFrame:
    convolutions = [layer for layer in ResidualBlock(8, 16).modules() if isinstance(layer, nn.Conv2d)]
    paper = [("conv2d", "3, 1"), ("conv2d", "3, 1"), ("Residual", "3, 2")]
    rows = [
        (*row, f"{layer.kernel_size[0]}, {layer.stride[0]}") for row, layer in zip(paper, convolutions, strict=True)
    ]
    return table("Table II. The residual block", ["Layer", "Paper: kernel, stride", "Ours"], rows)


@torch.no_grad()
def feature_extractor(network: CnnGru) -> pd.DataFrame:
    names = ["Input", "conv2d", *["Residual block"] * 4, "pool"]
    paper = [(3, 32, 32), (8, 32, 32), (8, 16, 16), (16, 8, 8), (32, 4, 4), (64, 2, 2), (64, 1, 1)]
    ours = [tuple(network.cnn[:depth](torch.zeros(1, 3, 32, 32)).shape[1:]) for depth in range(len(names))]
    return table("Table III. The feature extractor", ["Layer", "Paper", "Ours"], zip(names, paper, ours, strict=True))


@torch.no_grad()
def classifier(network: CnnGru) -> pd.DataFrame:
    names, paper = ["Input", "Linear", "BN", "Dropout", "ReLU", "Linear"], ["128 / 8", 256, 256, 256, 256, "10 / 2"]
    strands = ((network.pattern_head, network.pattern_gru), (network.colour_head, network.colour_gru))
    ours = [[head[:depth](torch.zeros(1, gru.hidden_size)).shape[1] for depth in range(6)] for head, gru in strands]
    columns = ["Layer", "Paper (pattern / colour)", "Ours, pattern", "Ours, colour"]
    return table("Table IV. The classifiers", columns, zip(names, paper, *ours, strict=True))


def rule() -> pd.DataFrame:
    ours = json.loads(paths.trained("cnn_gru/cnn_gru.json").read_text())["rule"]
    rows = [
        (name.replace("_", " ").capitalize(), value, f"{ours[name]:.3g}") for name, value in asdict(PAPER_RULE).items()
    ]
    return table("Table V. The decision algorithm's parameters", ["Parameter", "Paper", "Ours"], rows)


def performance(name: str) -> pd.DataFrame:
    clips = outcomes("clips").query("set == @name")
    rows = []
    for method, its in clips.groupby("method", sort=False):
        seconds, periods, paper = (
            its.seconds[its.right],
            its.periods[its.right],
            str(method).removesuffix("_paper_rule"),
        )
        time = (
            " to ".join(dict.fromkeys(f"{end:.0f}" for end in (seconds.min(), seconds.max())))
            + f" s, mean {periods.mean():.2f} periods"
            if len(seconds)
            else ""
        )
        accuracy = format_percent(published.ACCURACY.get((paper, name)))
        rows.append(
            (
                get_method_titles()[str(method)],
                accuracy,
                share(its.right),
                format_percent(its.wrong.mean()),
                published.DETECTION_TIME.get(paper, ""),
                time,
            )
        )
    note = "; the paper's are real" * (name == "stand_in")
    columns = ["Method", "Paper", "Right (95% interval)", "Wrong", "Paper's time", "Our time"]
    return table(f"Table VI on {clips['clip'].nunique():,} {SETS[name]}{note}", columns, rows)


def recordings() -> pd.DataFrame:
    methods = outcomes("recordings").groupby("method", sort=False)
    rows = [
        (get_method_titles()[str(method)], len(its), share(its.right), format_percent(its.wrong.mean()))
        for method, its in methods
    ]
    return table("Your recordings in data/recordings", ["Method", "Videos", "Right (95% interval)", "Wrong"], rows)
