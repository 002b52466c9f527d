"""Whether one method's lead over another is more than chance."""

from math import sqrt

import numpy as np

from treeprune.support.arrays import Floats


def corrected_t_test(differences: Floats, test_to_train: float) -> tuple[float, float]:
    """Give t and the two-sided p of paired differences, by Nadeau and Bengio's test.

    Folds share training rows, which `test_to_train`, the ratio of their sizes, allows for.
    At 0 it is the ordinary paired test.
    """
    from scipy.special import stdtr

    count, mean = len(differences), float(np.mean(differences))
    if count < 2 or mean == 0:
        return 0.0, 1.0
    spread = sqrt((1 / count + test_to_train) * float(np.var(differences, ddof=1)))
    t = mean / spread if spread else np.copysign(np.inf, mean)
    return t, 2 * float(stdtr(count - 1, -abs(t)))
