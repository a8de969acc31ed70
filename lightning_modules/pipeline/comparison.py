"""Compare two tables of outcomes in pairs: each verdict with the verdict on the same clip."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from lightning_modules.evaluation import UNDECIDED

_KEY_COLUMNS = ("set", "clip", "method", "run", "factor", "level", "moment")
_MAX_CHANGED_FRACTION = 0.005  # on identical pixels: floating-point results can differ between processors
_RELATIVE_TOLERANCE = 0.1  # for a time, a confidence or another number beside a verdict
_ABSOLUTE_TOLERANCE = 0.05
_SIGNIFICANCE_LEVEL = 0.01


class Comparison(NamedTuple):
    """A pair is *exact* if both outcomes rest on the same pixels, and *inexact* if their checksums differ."""

    exact_count: int
    changed_count: int  # of the exact pairs; an outcome without a partner counts as one
    inexact_count: int
    worse_count: int  # of all pairs; right is better than undecided, and undecided is better than wrong
    better_count: int

    @property
    def has_failed(self) -> bool:
        """Whether too many exact pairs differ, or a sign test over all pairs finds a shift in either direction."""
        if self.changed_count > math.floor(_MAX_CHANGED_FRACTION * self.exact_count):
            return True
        discordant_count = self.worse_count + self.better_count
        return discordant_count > 0 and binomtest(self.worse_count, discordant_count).pvalue < _SIGNIFICANCE_LEVEL

    def __str__(self) -> str:
        inexact = f"; {self.inexact_count} more rest on other pixels" if self.inexact_count else ""
        shift = f"{self.worse_count} worse, {self.better_count} better"
        return f"{self.changed_count} of {self.exact_count} outcomes changed{inexact} ({shift})"


def _index_outcomes(table: pd.DataFrame, key_columns: list[str]) -> pd.DataFrame:
    """Rows with the same key, such as the lights of one scene, are numbered in order."""
    if "moment" in table:
        table = table[table.moment != "belief"]
    keys = table.reindex(columns=key_columns).astype("string").fillna("")
    keys["occurrence"] = keys.groupby(key_columns).cumcount()
    return table.set_axis(pd.MultiIndex.from_frame(keys))


def _rank_verdicts(table: pd.DataFrame) -> pd.Series:
    return pd.Series(np.select([table.right.astype(bool), table.verdict == UNDECIDED], [2, 1], 0), table.index)


def compare_outcomes(expected: pd.DataFrame, actual: pd.DataFrame) -> Comparison:
    """Both tables must come from `read_outcomes`."""
    key_columns = [name for name in _KEY_COLUMNS if name in expected or name in actual]
    expected = _index_outcomes(expected, key_columns)
    actual = _index_outcomes(actual, key_columns)
    shared = expected.index.intersection(actual.index)
    unpaired_count = len(expected) + len(actual) - 2 * len(shared)
    expected, actual = expected.loc[shared], actual.loc[shared]
    rank_change = _rank_verdicts(actual) - _rank_verdicts(expected)
    has_changed = (expected.verdict != actual.verdict) | (rank_change != 0)
    for name in expected.select_dtypes("float").columns.intersection(actual.select_dtypes("number").columns):
        has_changed |= ~np.isclose(
            actual[name], expected[name], _RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE, equal_nan=True
        )
    is_exact = expected.checksum == actual.checksum
    return Comparison(
        exact_count=int(is_exact.sum()) + unpaired_count,
        changed_count=int((has_changed & is_exact).sum()) + unpaired_count,
        inexact_count=int((~is_exact).sum()),
        worse_count=int((rank_change < 0).sum()),
        better_count=int((rank_change > 0).sum()),
    )


def select_clips(table: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """The rows of `table` on the clips that `sample` has. Each `factor` of a clip counts as another clip."""

    def get_clip_keys(rows: pd.DataFrame) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(rows.reindex(columns=["set", "clip", "factor"]).astype("string").fillna(""))

    return table[get_clip_keys(table).isin(get_clip_keys(sample))] if len(table) else table
