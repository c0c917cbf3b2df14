"""Small random changes to text, bytes, JSON and tensors."""

import json
import re
import struct
import zlib

import numpy as np

NUMBERS = ["0", "-1", "1e999", "1e-999", "3e38", "nan", "-inf", "1e", "0x1f", "1_0", "٣", "²", "9" * 20, "9" * 5000]
MARKS = [
    *"\"'“”()[]{}<>=!:;,|~?*+-−_#%&/\\. \t\r\n\v\f\x1b\x1e\x1f\x85\xa0\u2028\u202e\ufeffİß東😀",
    *["::", '""', "\r\n", "\n\n", "null", "true", "\\ud800", "\\u0000", "&#0;", "&#xd800;", "0000-00-00", "2024-02-30"],
]
BYTES = [b"\0", b"\xff", b"\xff\xfe", b"\xc3", b"\xed\xa0\x80", b"\x1f\x8b", b"PK\x03\x04", b"PAR1\x15"]
WORDS = [
    *(struct.pack("<i", number) for number in (0, 1, -1, 33, 10_000, 199_999_999, 2**31 - 1, -(2**31))),
    *(struct.pack("<f", number) for number in (np.nan, np.inf, 3e38)),
]
VALUES = [
    *[None, True, False, 0, 1, -1, 7, 2**31, 10**30, 0.5, -0.5, 1e308, np.nan, np.inf],
    *["", "x", "\0", "\ud800", [], [[]], [None], ["x"], [-1], [10**9], {}, {"x": 1}],
]


def _spliced(rng, data, pieces):
    start = rng.randint(0, len(data))
    end = start + rng.choice([0, 1, 1, 2, 8, 40])
    other = rng.randint(0, len(data))
    middle = rng.choice(
        [
            data[:0],
            rng.choice(pieces),
            rng.choice(pieces),
            data[other : other + rng.randint(1, 20)],
            data[start:end] * 2,
            rng.choice([data[start : end + 1], rng.choice(pieces)[:4]]) * rng.choice([3, 3, 50, 3000]),
        ]
    )
    return data[:start] + middle + data[end:]


def mutated_text(rng, text):
    for _ in range(rng.choice([1, 1, 2, 4])):
        lines, words = text.splitlines(keepends=True), list(re.finditer(r"[\w.]+", text))
        way = rng.random()
        if way < 0.3 and words:
            word = rng.choice(words)
            new = rng.choice([rng.choice(NUMBERS), rng.choice(words)[0], ""])
            text = text[: word.start()] + new + text[word.end() :]
        elif way < 0.4 and len(lines) > 1:
            text = "".join(rng.choices(lines, k=rng.randint(0, len(lines) + 1)))
        elif way < 0.45:
            text = text[: rng.randint(0, len(text))]
        else:
            text = _spliced(rng, text, MARKS)[:100_000]
    return text


def mutated_bytes(rng, data):
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randint(0, min(len(data), rng.choice([128, len(data)])))  # headers decide the most
        way = rng.random()
        if way < 0.4:
            at -= at % 4
            data = data[:at] + rng.choice(WORDS) + data[at + 4 :]
        elif way < 0.7:
            data = data[:at] + rng.randbytes(1) + data[at + 1 :]
        elif way < 0.8:
            data = data[:at]
        else:
            data = _spliced(rng, data, BYTES)
    return data


def mutated_file(rng, content):
    if isinstance(content, bytes):
        return mutated_bytes(rng, content)
    return mutated_text(rng, content).encode() if rng.random() < 0.85 else mutated_bytes(rng, content.encode())


def mutated_json(rng, value):
    if not (value and isinstance(value, dict | list)) or rng.random() < 0.05:
        return rng.choice(VALUES)
    value = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = mutated_json(rng, value[key])
    return value


_TYPES = {"F32": "<f4", "F64": "<f8", "I64": "<i8", "U32": "<u4", "U8": "|u1"}


def _mutated_tensor(rng, tensor):
    if tensor.dtype == np.uint8:
        try:
            data = json.dumps(mutated_json(rng, json.loads(tensor.tobytes()))).encode()
        except ValueError:
            data = mutated_bytes(rng, tensor.tobytes())
        return np.frombuffer(data, np.uint8)
    changed = tensor.copy()
    extremes = [0, -1, 2**62] if tensor.dtype.kind in "iu" else [0, np.nan, np.inf, 3e38]
    changed.reshape(-1)[: rng.choice([1, tensor.size])] = np.array(rng.choice(extremes)).astype(tensor.dtype)
    retyped = np.zeros(tensor.shape, rng.choice(list(_TYPES.values())))
    reshaped = rng.choice([tensor[1:], tensor[:0], tensor[..., :0], tensor[None], tensor.T, tensor.reshape(-1)])
    return rng.choice([changed, changed, retyped, reshaped])


def mutated_model(rng, data):
    """A safetensors file with one tensor changed or gone, and every checksum right."""
    from safetensors.numpy import load, save

    metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
    tensors = dict(sorted(load(data).items()))
    records = [name for name, tensor in tensors.items() if tensor.tobytes()[:2] == b'{"']
    name = rng.choice(rng.choice([records, list(tensors)]))
    if rng.random() < 0.05:
        del tensors[name]
    else:
        tensors[name] = np.ascontiguousarray(_mutated_tensor(rng, tensors[name]))
        metadata[f"crc32:{name}"] = f"{zlib.crc32(tensors[name].tobytes()):08x}"
    return save(tensors, metadata)
