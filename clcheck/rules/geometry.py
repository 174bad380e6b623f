"""Whether two stretches of linear memory share a byte."""

from bisect import bisect_right

from clcheck.model.transfer import Rectangle

MOST_ROWS = 1 << 20  # that are compared one by one


def intervals_meet(first: int, first_size: int, second: int, second_size: int) -> bool:
    return bool(first_size and second_size and first < second + second_size and second < first + first_size)


def _meets_own_copy(distance: int, rectangle: Rectangle) -> bool:
    """Rows and slices do not overlap among themselves, so only the nearest one on either side can be met."""
    (width, height, depth), row_pitch, slice_pitch = rectangle.region, rectangle.row_pitch, rectangle.slice_pitch
    slices, within = distance // slice_pitch, distance % slice_pitch
    for slice_count, rest in ((slices, within), (slices + 1, slice_pitch - within)):
        rows, columns = rest // row_pitch, rest % row_pitch
        nearest = ((rows, columns), (rows + 1, row_pitch - columns))
        if slice_count < depth and any(row_count < height and apart < width for row_count, apart in nearest):
            return True
    return False


def _row_starts(start: int, rectangle: Rectangle) -> list[int]:
    start, _, height, depth, row_pitch, slice_pitch = map(int, (start, *rectangle.region, *rectangle[2:]))
    return [start + z * slice_pitch + y * row_pitch for z in range(depth) for y in range(height)]


def rectangles_meet(first_start: int, first: Rectangle, second_start: int, second: Rectangle) -> bool:
    """The two have one region. Those with a bad pitch have a finding of their own."""
    if not first.is_well_formed or not second.is_well_formed:
        return False
    if (first.row_pitch, first.slice_pitch) == (second.row_pitch, second.slice_pitch):
        distance = first_start - second_start if first_start > second_start else second_start - first_start
        return _meets_own_copy(distance, first)
    width, height, depth = map(int, first.region)
    if height * depth > MOST_ROWS:
        return False  # left to the driver
    others = _row_starts(second_start, second)
    return any(
        bisect_right(others, start - width) < bisect_right(others, start + width - 1)
        for start in _row_starts(first_start, first)
    )
