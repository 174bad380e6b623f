import itertools
import random

import pytest
from rules.scenes import play

from clcheck.model.transfer import Rectangle
from clcheck.rules.geometry import rectangles_meet

SET_UP = """
    cl_mem a = buffer_of(64), b = buffer_of(64), roomy = buffer_of(4096), part = part_of(roomy, 0, 128, 64);
    cl_mem image = IMAGE(IMAGE3D, 4, 3, 2), large = IMAGE(IMAGE3D, 8, 8, 8), line = IMAGE(IMAGE1D, 64);
    char *data = svm(64), *spare = svm(4096); size_t pitch; void *first;
    """
# Each touches {size} bytes from {at} of 64.
LINEAR = [
    "peek(a, {at}, {size});",
    "poke(a, {at}, {size});",
    "peek(part, {at}, {size});",
    "map(a, CL_MAP_READ, {at}, {size});",
    "clEnqueueCopyBuffer(queue, b, roomy, {at}, 0, {size}, NOW);",
    "clEnqueueCopyBuffer(queue, roomy, b, 0, {at}, {size}, NOW);",
    "clEnqueueFillBuffer(queue, b, host, 1, {at}, {size}, NOW);",
    "clEnqueueReadBufferRect(queue, b, 1, V({at}, 0, 0), ZERO, V({size}, 1, 1), 0, 0, 0, 0, host, NOW);",
    "clEnqueueWriteBufferRect(queue, b, 1, V({at}, 0, 0), ZERO, V({size}, 1, 1), 0, 0, 0, 0, host, NOW);",
    "clEnqueueCopyBufferRect(queue, b, roomy, V({at}, 0, 0), ZERO, V({size}, 1, 1), 0, 0, 0, 0, NOW);",
    "clEnqueueCopyBufferRect(queue, roomy, b, ZERO, V({at}, 0, 0), V({size}, 1, 1), 0, 0, 0, 0, NOW);",
    "clEnqueueCopyImageToBuffer(queue, line, b, ZERO, V({size} / 4, 1, 1), {at}, NOW);",
    "clEnqueueCopyBufferToImage(queue, b, line, {at}, ZERO, V({size} / 4, 1, 1), NOW);",
]
SVM = [
    "clEnqueueSVMMemcpy(queue, CL_TRUE, data + {at}, host, {size}, NOW);",
    "clEnqueueSVMMemcpy(queue, CL_TRUE, spare, data + {at}, {size}, NOW);",
    "clEnqueueSVMMemFill(queue, data + {at}, host, 1, {size}, NOW);",
    "clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, data + {at}, {size}, NOW);",
    "first = data + {at}; clEnqueueSVMMigrateMem(queue, 1, (const void **)&first, V({size}), 0, NOW);",
]
# Each touches the region {box} from {at} of an image of 4 x 3 x 2.
BOXES = [
    "clEnqueueReadImage(queue, image, CL_TRUE, {at}, {box}, 0, 0, host, NOW);",
    "clEnqueueWriteImage(queue, image, CL_TRUE, {at}, {box}, 0, 0, host, NOW);",
    "clEnqueueFillImage(queue, image, host, {at}, {box}, NOW);",
    "clEnqueueCopyImage(queue, image, large, {at}, ZERO, {box}, NOW);",
    "clEnqueueCopyImage(queue, large, image, ZERO, {at}, {box}, NOW);",
    "clEnqueueCopyImageToBuffer(queue, image, roomy, {at}, {box}, 0, NOW);",
    "clEnqueueCopyBufferToImage(queue, roomy, image, 0, {at}, {box}, NOW);",
    "clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, {at}, {box}, &pitch, &pitch, NOW, NULL);",
]


def vector(numbers):
    return f"V{tuple(numbers)}"


def test_every_entry_point_at_the_end_and_past_it(tmp_path):
    scenes = []
    for call in LINEAR + SVM:
        scenes += [call.format(at=16, size=48), call.format(at=17, size=48) + " // transfer-range 65/64"]
    scenes += [call.format(at=-8, size=16) + f" // transfer-range {2**64 + 8}/64" for call in LINEAR]
    for call in BOXES:
        scenes.append(call.format(at="V(1, 1, 1)", box="V(3, 2, 1)"))
        for at, figures in (("2, 1, 1", "5/4"), ("1, 2, 1", "4/3"), ("1, 1, 2", "3/2"), ("-1, 0, 0", f"{2**64 + 2}/4")):
            scenes.append(call.format(at=f"V({at})", box="V(3, 2, 1)") + f" // transfer-range {figures}")
        scenes.append(call.format(at="ZERO", box="V(1, 1, 0)") + " // transfer-range 0/1")
    play(tmp_path, SET_UP + "\n".join(scenes))


def test_shapes_and_pitches(tmp_path):
    play(
        tmp_path,
        SET_UP
        + """
        #define GET(image, at, box, ...) clEnqueueReadImage(queue, image, CL_TRUE, at, box, __VA_ARGS__, host, NOW)
        #define RECT(at, box, ...) clEnqueueReadBufferRect(queue, a, CL_TRUE, at, ZERO, box, __VA_ARGS__, host, NOW)
        cl_mem lines = IMAGE(IMAGE1D_ARRAY, 4, 0, 0, 3), planes = IMAGE(IMAGE2D_ARRAY, 4, 2, 0, 3);
        cl_mem flat = IMAGE(IMAGE2D, 4, 2);
        GET(lines, ZERO, V(4, 3, 1), 16, 16); GET(planes, ZERO, V(4, 2, 3), 16, 32); GET(flat, ZERO, V(4, 2, 1), 16, 0);
        GET(lines, ZERO, V(4, 4, 1), 0, 0); // transfer-range 4/3
        GET(planes, ZERO, V(4, 2, 4), 0, 0); // transfer-range 4/3
        GET(flat, V(0, 0, 1), V(1, 1, 1), 0, 0); // transfer-range 2/1
        GET(flat, ZERO, V(4, 2, 1), 15, 0); // transfer-pitch 15/16
        GET(planes, ZERO, V(4, 2, 3), 16, 31); // transfer-pitch 31/32
        GET(flat, ZERO, V(4, 2, 1), 0, 32); // warning:transfer-pitch 'without slices'
        RECT(ZERO, V(4, 2, 2), 4, 8, 4, 8);
        RECT(ZERO, V(4, 2, 2), 3, 0, 0, 0); // transfer-pitch 3/4 buffer_row_pitch
        RECT(ZERO, V(4, 2, 2), 0, 0, 0, 7); // transfer-pitch 7/8 host_slice_pitch
        RECT(ZERO, V(4, 2, 2), 4, 9, 0, 0); // transfer-pitch 'not a multiple'
        RECT(V(0, 1ul << 32, 0), V(1, 1, 1), 1ul << 32, 0, 0, 0); // transfer-range 18446744073709551617/64
        RECT(NULL, V(1, 1, 1), 0, 0, 0, 0); // invalid-pointer buffer_origin
        clEnqueueCopyBufferRect(queue, a, a, ZERO, V(32, 0, 0), V(2, 2, 1), 4, 0, 8, 0, NOW); // transfer-pitch
        map(a, CL_MAP_READ, 0, 0); // transfer-range 'the size is 0'
        clEnqueueMapImage(queue, planes, 1, CL_MAP_READ, ZERO, V(1, 1, 1), &pitch, NULL, NOW, 0); // invalid-pointer
        clEnqueueMapImage(queue, flat, CL_TRUE, CL_MAP_READ, ZERO, V(1, 1, 1), &pitch, NULL, NOW, NULL);
        """,
    )


def test_overlap(tmp_path):
    play(
        tmp_path,
        SET_UP
        + """
        clEnqueueCopyBuffer(queue, a, a, 0, 16, 16, NOW); clEnqueueCopyBuffer(queue, a, a, 16, 0, 16, NOW);
        clEnqueueCopyBuffer(queue, a, a, 0, 15, 16, NOW); // copy-overlap
        clEnqueueCopyBuffer(queue, a, a, 15, 0, 16, NOW); // copy-overlap
        clEnqueueCopyBuffer(queue, a, b, 0, 0, 16, NOW); clEnqueueCopyBuffer(queue, roomy, part, 112, 0, 16, NOW);
        clEnqueueCopyBuffer(queue, roomy, part, 113, 0, 16, NOW); // copy-overlap
        cl_mem wide = part_of(roomy, 0, 0, 256);
        clEnqueueCopyBuffer(queue, part, wide, 0, 128, 1, NOW); // copy-overlap
        clEnqueueCopyBufferRect(queue, part, wide, ZERO, V(124, 0, 0), V(2, 2, 1), 4, 0, 8, 0, NOW); // copy-overlap
        clEnqueueSVMMemcpy(queue, CL_TRUE, data, data + 16, 16, NOW);
        clEnqueueSVMMemcpy(queue, CL_TRUE, data, data + 15, 16, NOW); // copy-overlap
        clEnqueueCopyImage(queue, large, large, ZERO, V(0, 2, 0), V(2, 2, 2), NOW);
        clEnqueueCopyImage(queue, large, large, ZERO, V(1, 1, 1), V(2, 2, 2), NOW); // copy-overlap
        cl_mem view = IMAGE(IMAGE1D_BUFFER, 16, .buffer = a);
        clEnqueueCopyBufferRect(queue, a, a, ZERO, V(2, 0, 0), V(2, 4, 1), 4, 0, 4, 0, NOW);
        clEnqueueCopyImageToBuffer(queue, view, a, ZERO, V(1, 1, 1), 0, NOW); // copy-overlap
        """,
    )


def test_access_patterns_and_flags(tmp_path):
    play(
        tmp_path,
        SET_UP
        + """
        cl_mem in = flagged(CL_MEM_HOST_WRITE_ONLY), out = flagged(CL_MEM_HOST_READ_ONLY);
        cl_mem none = flagged(CL_MEM_HOST_NO_ACCESS);
        poke(in, 0, 4); peek(out, 0, 4); map(in, CL_MAP_WRITE, 0, 4); map(out, CL_MAP_READ, 0, 4);
        clEnqueueFillBuffer(queue, none, host, 4, 0, 4, NOW); clEnqueueCopyBuffer(queue, none, a, 0, 0, 4, NOW);
        peek(in, 0, 4); // host-access reads CL_MEM_HOST_WRITE_ONLY created:
        poke(out, 0, 4); // host-access writes
        peek(part_of(none, 0, 0, 4), 0, 4); // host-access
        map(in, CL_MAP_READ, 0, 4); // host-access
        map(out, CL_MAP_WRITE_INVALIDATE_REGION, 0, 4); // host-access
        clEnqueueWriteBufferRect(queue, none, 1, ZERO, ZERO, V(1, 1, 1), 0, 0, 0, 0, host, NOW); // host-access
        cl_mem view = IMAGE(IMAGE1D_BUFFER, 4, .buffer = none);
        clEnqueueReadImage(queue, view, CL_TRUE, ZERO, V(1, 1, 1), 0, 0, host, NOW); // host-access
        clEnqueueFillBuffer(queue, roomy, host, 128, 128, 256, NOW); clEnqueueSVMMemFill(queue, data, host, 4, 8, NOW);
        clEnqueueFillBuffer(queue, roomy, host, 256, 0, 256, NOW); // fill-pattern
        clEnqueueFillBuffer(queue, roomy, host, 0, 0, 4, NOW); // fill-pattern
        clEnqueueFillBuffer(queue, roomy, host, 4, 1, 4, NOW); // fill-pattern 1/4 offset
        clEnqueueFillBuffer(queue, roomy, host, 4, 0, 5, NOW); // fill-pattern 5/4
        clEnqueueSVMMemFill(queue, data + 1, host, 4, 8, NOW); // fill-pattern svm_ptr
        clEnqueueFillBuffer(queue, roomy, NULL, 4, 0, 4, NOW); // invalid-pointer pattern
        map(b, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4); // transfer-flags
        map(b, 8, 0, 4); // transfer-flags 0x8
        clEnqueueMigrateMemObjects(queue, 1, &b, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, NOW);
        clEnqueueMigrateMemObjects(queue, 1, &b, 4, NOW); // transfer-flags 0x4
        """,
    )


def bytes_of(rectangle):
    """The oracle: every byte, by the specification's formula."""
    axes = (range(start, start + length) for start, length in zip(rectangle.origin, rectangle.region, strict=True))
    return {z * rectangle.slice_pitch + y * rectangle.row_pitch + x for x, y, z in itertools.product(*axes)}


def some_rectangle(chance, region):
    row_pitch = region[0] + chance.randint(0, 6)
    origin = tuple(chance.randint(0, most) for most in (9, 3, 1))
    return Rectangle(origin, region, row_pitch, row_pitch * (region[1] + chance.randint(0, 3)))


def test_rectangles_meet_just_when_they_share_a_byte():
    chance, outcomes = random.Random(2), set()
    for _ in range(20000):
        region = tuple(chance.randint(1, 4) for _ in "xyz")
        first, second = some_rectangle(chance, region), some_rectangle(chance, region)
        if alike := chance.random() < 0.5:
            second = first._replace(origin=second.origin)
        share = bool(bytes_of(first) & bytes_of(second))
        assert rectangles_meet(first.start, first, second.start, second) == share, (first, second)
        outcomes.add((alike, share))
    assert len(outcomes) == 4


@pytest.mark.parametrize("seed", range(3))
def test_random_transfers_against_an_oracle(tmp_path, quirks, seed):
    chance, scenes = random.Random(seed), ["cl_mem a = buffer_of(200);"]
    edges = [1, 2, 99, 100, 101, 199, 200, 201, 2**32, 2**63, 2**64 - 200, 2**64 - 100, 2**64 - 1]
    for _ in range(100):
        at, size = (chance.choice([*edges, *chance.choices(range(1, 200), k=12)]) for _ in range(2))
        verdict = f"// transfer-range {at + size}/200" * (at + size > 200)
        scenes.append(f"{chance.choice(['peek', 'poke'])}(a, {at}ul, {size}ul); {verdict}")
        source = some_rectangle(chance, tuple(chance.randint(1, 3) for _ in "xyz"))
        destination = source._replace(origin=some_rectangle(chance, source.region).origin)
        touched = bytes_of(source), bytes_of(destination)
        verdicts = [f"transfer-range {max(each) + 1}/200" for each in touched if max(each) >= 200]
        verdicts += ["copy-overlap"] * bool(touched[0] & touched[1])
        places = ", ".join(map(vector, (source.origin, destination.origin, source.region)))
        pitches = f"{source.row_pitch}, {source.slice_pitch}"
        call = f"clEnqueueCopyBufferRect(queue, a, a, {places}, {pitches}, {pitches}, NOW);"
        scenes.append(f"{call} // {' + '.join(verdicts)}" if verdicts else call)
    run = play(tmp_path, "\n".join(scenes), flags=quirks, env={"DRY": "1"})
    assert set(run.rules) == {"transfer-range", "copy-overlap"}
