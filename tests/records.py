"""Writes insightface's train.rec, as MXNet does."""

import struct

MAGIC = struct.pack("<I", 0xCED7230A)


def framed(payload):
    """MXNet cuts a payload wherever the magic number stands at a multiple of four bytes."""
    cuts = [at for at in range(0, len(payload), 4) if payload[at : at + 4] == MAGIC]
    parts = [payload[start + 4 : end] for start, end in zip([-4, *cuts], [*cuts, len(payload)], strict=True)]
    flags = [1, *[2] * (len(parts) - 2), 3] if cuts else [0]
    frames = zip(flags, parts, strict=True)
    return b"".join(
        MAGIC + struct.pack("<I", flag << 29 | len(p)) + p + bytes(-len(p) % 4) for flag, p in frames
    )


def write_rec(folder, pictures, labels):
    def range_record(start, end):
        return struct.pack("<IfQQ2f", 2, 0, 0, 0, start, end)

    end = len(pictures) + 1
    payloads = [struct.pack("<IfQQ", 0, label, 0, 0) + x for x, label in zip(pictures, labels, strict=True)]
    with (folder / "train.rec").open("wb") as rec, (folder / "train.idx").open("w") as index:
        for key, payload in enumerate([range_record(end, end + 1), *payloads, range_record(1, end)]):
            print(key, rec.tell(), sep="\t", file=index)
            rec.write(framed(payload))
