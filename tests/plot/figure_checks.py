"""What a drawn tree holds, and whether it can be read."""

import numpy as np


def texts(ax):
    return [text.get_text() for text in ax.texts]


def text_boxes(ax):
    """Left, bottom, right and top of each text, in pixels, as rendered."""
    ax.figure.draw_without_rendering()
    return np.array([text.get_window_extent().extents for text in ax.texts if text.get_text()])


def overlaps(first, second, slack=0.5):
    a, b = first[:, None], second[None]
    shared = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return (shared > slack).all(axis=2)


def assert_legible(ax):
    boxes = text_boxes(ax)
    assert not np.triu(overlaps(boxes, boxes), 1).any()
    assert (boxes[:, :2] >= ax.bbox.min).all()
    assert (boxes[:, 2:] <= ax.bbox.max).all()
    ends = [ax.transData.transform(line) for line in ax.collections[1].get_segments()]
    lines = np.array([[*(end.min(0) - 0.5), *(end.max(0) + 0.5)] for end in ends]).reshape(-1, 4)
    assert not overlaps(boxes + np.array([1, 2, -1, -2]), lines).any()


def boxes(ax):
    """The face colour and the lines of each rounded box, from the root down by depth."""
    patches, found = ax.collections[0], []
    for path, colour in zip(patches.get_paths(), patches.get_facecolors(), strict=True):
        inside = [text for text in ax.texts if path.contains_point(text.get_position())]
        if inside:
            found.append((tuple(colour[:3]), [text.get_text() for text in inside]))
    return found
