"""The values in a driver's answers. An answer of None is a refusal."""


def as_number(answer: bytes | None) -> int | None:
    return int.from_bytes(answer, "little") if answer else None


def as_numbers(answer: bytes | None) -> list[int]:
    return list(memoryview(answer).cast("Q")) if answer else []


def as_text(answer: bytes | None) -> str:
    return (answer or b"").partition(b"\0")[0].decode(errors="replace")
