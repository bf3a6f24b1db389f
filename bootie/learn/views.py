"""Adding up named features by view, so that each view's part of a score can be shown."""

import numpy as np

NamedFeatures = dict[str, np.ndarray]
ByView = dict[str, NamedFeatures]
Weights = dict[str, dict[str, float]]  # By view, then by feature.


def view_parts(features: ByView, weights: Weights) -> dict[str, np.ndarray]:
    return {
        # Those that hold for all labels go first, while the sum is still one row.
        view: sum(
            sorted(
                (
                    np.multiply(weight, features[view][name], dtype=np.float32)
                    for name, weight in view_weights.items()
                ),
                key=np.ndim,
            ),
            np.zeros(1, np.float32),
        )
        for view, view_weights in weights.items()
    }
