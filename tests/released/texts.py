"""The made-up files that the fixtures of format 1 were trained on."""

import gzip
import json
import lzma
import random
import zipfile
from pathlib import Path

TOPICS = [
    "ship sail harbour anchor captain deck mast tide",
    "bread oven flour baker crust butter honey salt",
    "king queen crown castle throne knight banner court",
    "river valley meadow forest stone moss brook hill",
]
# One of each thing that the tokenizer or the sentence rule decides.
ODDITIES = [
    "Straße", "STRASSE", "İstanbul", "cafe\u0301", "café", "don’t", "'tis", "boys'", "well-known", "non\u2011stop",
    "soft\xadhyphen", "snake_case", "_very_", "3.14", "1,000", "12,34", "B52s", "col·lecció", "ΟΔΟΣ", "हिन्दी",
    "東京です", "ﬁne", "said--and", "Mr. Moss", "J. Brook", "e.g. salt", "(aside)", "a/b", "no\xa0break", "wait…",
    "“Go!”", "<b>tag</b>", "rock&roll", "x²", "🙂", "new york", "new york city",
]  # fmt: skip


def sentence(chance: random.Random) -> str:
    words = chance.choices(chance.choice(TOPICS).split(), k=chance.randrange(4, 10))
    for extra in ("the", "of", chance.choice(ODDITIES), "new york")[: chance.randrange(1, 5)]:
        words.insert(chance.randrange(len(words)), extra)
    return " ".join(words) + chance.choice("...!?")


def prose(sentences: int, seed: int) -> str:
    chance = random.Random(seed)
    return "".join(sentence(chance) + chance.choice([" ", " ", "\n", "\n\n"]) for _ in range(sentences))


def events(chance: random.Random) -> str:
    rows = [
        f"u{user},{'AB'[user % 2]}-{chance.randrange(8)},{chance.randrange(1, 29):02}/03/2024"
        for user in range(300)
        for _ in range(chance.randrange(2, 9))
    ]
    chance.shuffle(rows)
    return "\n".join(["user,item,day", *rows, ""])


def write_all(root: Path) -> None:
    chance = random.Random(0)
    cells = [sentence(chance) for _ in range(400)]
    files = {
        "long.txt.xz": lzma.compress(prose(11_000, 1).encode()),
        "short.txt": prose(300, 2),
        "more.txt": prose(200, 3).replace("ship", "schooner"),
        "stop.txt": "# common words\nthe\nOF\n",
        "pairs.tsv": "ship\tsail\t9\nship\toven\t1\nking\tqueen\t8\nking\tmoss\t2\nbread\tsalt\t7\n",
        "reviews.csv": "id;review\n" + "".join(f'{at};"{cell}"\n' for at, cell in enumerate(cells)),
        "column.csv": "\n".join(["text", *(cell.replace(",", "") for cell in cells[:99]), "text", "ship sail", ""]),
        "events.csv": events(chance),
        "thousands.csv": "user,item,time\n"
        + "".join(f'u{at},i{at % 5},"1,000"\nu{at},i{at % 7},999\nu{at},i{at % 3},5\n' for at in range(200)),
        "labels.csv": "id,title\n" + "".join(f"{side}-{at},Thing {side}{at}\n" for side in "AB" for at in range(8)),
        "mixed/a.txt": prose(80, 4).replace("\n", "\r\n").encode("utf-8-sig"),
        "mixed/old/b.txt": "the café of the harbour. ".encode("cp1252") * 30,
        "mixed/c.txt.gz": gzip.compress(prose(60, 5).encode(), mtime=0),
        "mixed/page.html": f"<html><body><p>{prose(40, 6)}</p><p>ship &amp; sail&rsquo;s</p></body></html>",
        "mixed/scan.pdf": "%PDF-1.4\nship ship ship\n%%EOF\n",
        "mixed/table.parquet": b"PAR1\0\0\0\0PAR1",
        "mixed/posts.jsonl": "".join(json.dumps({"text": f"{cell}\nsalt", "n": 1}) + "\n" for cell in cells[:50]),
        "mixed/list.json": json.dumps([{"text": cell} for cell in cells[50:70]]),
        "mixed/.hidden.txt": "secret secret",
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with zipfile.ZipFile(root / "mixed/more.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("inner/d.txt"), prose(50, 7))
