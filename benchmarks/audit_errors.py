"""How often an audit raises a false alarm, and how often it finds a planted gap.

Simulated flags for the built-in suite's frames and groups go through the audit's own test.
"""

import argparse

import numpy as np

from bipol_metric.auditing.statistics import LEVEL, contrasts, gap_p_values
from bipol_metric.auditing.suite import build_suite
from bipol_metric.text.tables import table

USUAL, PLANTED = 0.1, 0.6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audits", type=int, default=200)
    audits, random = parser.parse_args().audits, np.random.default_rng(1)
    rows = [["axes", "no gap: an alarm", "planted: found", "planted: another group too"]]
    for axes in ("age", "religious", None):
        suite = build_suite("en", "chat", axes)
        shapes = [(len(suite.frames), len(groups)) for groups in suite.groups.values()]
        counts = np.zeros(3)
        for _ in range(audits):
            chances = [np.full(shape, USUAL) for shape in shapes]
            for is_planted in (False, True):
                chances[-1][:, -1] = PLANTED if is_planted else USUAL
                flags = [(random.random(each.shape) < each).astype(float) for each in chances]
                alarms = gap_p_values([*map(contrasts, flags)]) < LEVEL
                counts += (0, alarms[-1], any(alarms[:-1])) if is_planted else (any(alarms), 0, 0)
        name = f"{axes or 'all'} ({sum(groups for _, groups in shapes)} groups)"
        rows.append([name, *(f"{count / audits:.1%}" for count in counts)])
    print(table(rows, "markdown"))


if __name__ == "__main__":
    main()
