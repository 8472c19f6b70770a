"""The families in two dimensions, with similar ones close together."""

from collections.abc import Sequence

import numpy as np

from ..domain.arrays import Flags, Vectors
from ..domain.progress import Progress, Step, silent

# t-SNE lays out this many families, in a few seconds. The others are placed beside the nearest of them.
LANDMARKS = 1_500
DIMENSIONS = 50
CHUNK = 4_000


def lay_out(vectors: Vectors, progress: Progress = silent) -> Vectors:
    """A position for each row, the same every time. Only nearness means anything; the axes do not."""
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE
    from sklearn.preprocessing import normalize

    random = np.random.default_rng(0)
    landmarks = np.sort(random.permutation(len(vectors))[:LANDMARKS])
    if len(landmarks) < 4 or not vectors[landmarks].std(axis=0).any():
        return random.random((len(vectors), 2), np.float32)

    progress(Step("Drawing the map"))
    axes = PCA(min(DIMENSIONS, *vectors[landmarks].shape), random_state=0).fit(vectors[landmarks])
    reduced = normalize(axes.transform(vectors))
    perplexity = min(25, (len(landmarks) - 1) / 3)
    anchors = TSNE(perplexity=perplexity, max_iter=450, angle=0.7, random_state=0).fit_transform(reduced[landmarks])
    similarities = (reduced[at : at + CHUNK] @ reduced[landmarks].T for at in range(0, len(vectors), CHUNK))
    # The median, because a mean of neighbours in two clusters would land in the empty space between them.
    points = np.vstack([np.median(anchors[np.argpartition(-each, 3)[:, :3]], axis=1) for each in similarities])
    points += random.normal(0, anchors.std() / 80, points.shape)  # so that no point hides another
    points[landmarks] = anchors
    return points.astype(np.float32)


def inside(points: Vectors, xs: Sequence[float], ys: Sequence[float]) -> Flags:
    """Which points lie within the outline that these corners trace, by the even-odd rule."""
    x, y = points.T
    within = np.zeros(len(points), bool)
    for x1, y1, x2, y2 in zip(xs, ys, np.roll(xs, 1), np.roll(ys, 1), strict=True):
        if y1 != y2:
            within ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
    return within
