"""The chart in docs/performance.md: our speed as a multiple of the peer's."""

import matplotlib.pyplot as plt
import numpy as np

COLOURS = ("#8fb3d9", "#1f5a96")


def draw(rows, path):
    """Library batches where a feature has them; of the next-word rows, only the default's."""
    ratios = {}
    for row in rows:
        is_minor = row.feature.startswith("next") and "modified" not in row.feature
        if not is_minor and (row.interface == "library" or row.size == "whole"):
            ratios.setdefault(f"{row.feature} ({row.peer})", {})[row.corpus] = row.ratio
    corpora = list(dict.fromkeys(row.corpus for row in rows))
    figure, axes = plt.subplots(figsize=(9, 0.3 * len(ratios) + 1), layout="constrained")
    height = 0.8 / len(corpora)
    for number, corpus in enumerate(corpora):
        values = np.array([each.get(corpus, np.nan) for each in ratios.values()])
        places = np.arange(len(ratios)) + (number + 0.5) * height - 0.4
        colour = COLOURS[number % len(COLOURS)]
        bars = axes.barh(places, values - 1, height, left=1, label=corpus, color=colour)
        axes.bar_label(
            bars, [f"{v:,.0f}" if v >= 20 else f"{v:.1f}" for v in values], fontsize=7, padding=2
        )
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(ratios)), list(ratios), fontsize=8)
    axes.set(xscale="log", xlabel="Times the peer's speed", ylim=(len(ratios) - 0.4, -0.6))
    axes.set_xlim(left=min(0.5, *(min(each.values()) / 2 for each in ratios.values())))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=100)
