"""Finds room for the labels of points. Lengths are in printer's points, and a box is (left, bottom, right, top)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Coordinates = NDArray[np.float64]

_BESIDE = 1.2  # from the edge of a marker
_FARTHER = (7, 12, 18, 25, 33, 42, 54, 70)  # reached by a leader line
_HEAP = 4  # in radii of a marker
_MOST_TRIES, _EFFORT = 12, 400  # the effort is in labels, over all further tries
_ANGLES = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_PADDING = np.array([-1.5, -0.3, 1.5, 0.3])


@dataclass(frozen=True)
class LabelPlace:
    centre: tuple[float, float]
    leader: tuple[float, float] | None  # where a line from the point meets the label


def _around(centres: Coordinates, half: Coordinates | float) -> Coordinates:
    return np.hstack([centres - half, centres + half])


def _touching(boxes: Coordinates, others: Coordinates) -> NDArray[np.bool_]:
    """For each box, whether it meets any of the others."""
    low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    near = others[((others[:, 2:] > low) & (others[:, :2] < high)).all(axis=1)].T
    left, bottom, right, top = boxes.T[:, :, None]
    return np.asarray(((left < near[2]) & (right > near[0]) & (bottom < near[3]) & (top > near[1])).any(axis=1))


def _line(start: Coordinates, end: Coordinates) -> Coordinates:
    """As a chain of small boxes."""
    return _around(np.linspace(start, end, int(np.hypot(*(end - start))) + 2), 0.5)


def _place_in_order(
    points: Coordinates, sizes: Coordinates, frame: Sequence[float], radius: float
) -> list[LabelPlace | None]:
    """In order, each takes the nearest place that is clear of markers, labels and leaders, or goes without."""
    markers, labels, leaders = _around(points, radius), np.empty((0, 4)), np.empty((0, 4))
    gaps = np.repeat(radius + np.array([_BESIDE, *_FARTHER]), len(_DIRECTIONS))[:, None]
    directions = np.tile(_DIRECTIONS, (1 + len(_FARTHER), 1))
    outwards = directions / abs(directions).max(axis=1, keepdims=True)
    places: list[LabelPlace | None] = []
    for point, size in zip(points, sizes, strict=False):
        ends = point + gaps * np.where(gaps > radius + _BESIDE, directions, outwards)
        centres = ends + outwards * size / 2
        boxes = _around(centres, size / 2)
        is_free = ((boxes[:, :2] > frame[:2]) & (boxes[:, 2:] < frame[2:])).all(axis=1)
        is_free &= ~_touching(boxes, np.vstack([markers, labels, leaders]))
        # Labels close to a heap would wall in its other points, and nobody could tell whose they were.
        is_in_heap = np.count_nonzero(np.hypot(*(points - point).T) < _HEAP * radius) > 2
        for at in sorted(np.flatnonzero(is_free), key=lambda at: is_in_heap and at < 3 * len(_DIRECTIONS)):
            is_far = at >= len(_DIRECTIONS)
            line = _line(point, ends[at]) if is_far else leaders[:0]
            if not (is_far and _touching(line, labels).any()):
                labels, leaders = np.vstack([labels, boxes[at] + _PADDING]), np.vstack([leaders, line])
                places.append(LabelPlace(tuple(centres[at]), tuple(ends[at]) if is_far else None))
                break
        else:
            places.append(None)
    return places


def place_labels(
    points: Coordinates, sizes: Coordinates, frame: Sequence[float], radius: float
) -> list[LabelPlace | None]:
    """The most important come first, and those with no label, and so no size, last.

    Labels that were walled in by others get further tries, ahead of them.
    """
    order, tries = list(range(len(sizes))), []
    for _ in range(min(_MOST_TRIES, 1 + _EFFORT // (len(sizes) + 1))):
        in_order = np.vstack([points[order], points[len(sizes) :]])
        found = dict(zip(order, _place_in_order(in_order, sizes[order], frame, radius), strict=True))
        tries.append([found[at] for at in range(len(sizes))])
        if all(found.values()):
            break
        order.sort(key=lambda at: found[at] is not None)
    return min(tries, key=lambda places: sum(1 / (at + 1) for at, place in enumerate(places) if place is None))


def spread(wanted: Sequence[float], pitch: float, low: float, high: float) -> list[float]:
    """Places on a line between two ends, in the order of those wanted and near them, but `pitch` apart."""
    order = np.argsort(wanted, kind="stable")
    steps = pitch * np.arange(len(order))
    # With the pitch taken out, the places need only rise. This is the mean of pushing up and pushing down.
    loose = np.array(wanted)[order] - steps
    rising = (np.maximum.accumulate(loose) + np.minimum.accumulate(loose[::-1])[::-1]) / 2
    return list((rising.clip(low, high - steps[-1]) + steps)[np.argsort(order)])
