# Writes manifests of 1,000 files with statistics for 20 columns into OUT: as PyIceberg lays them out,
# one entry in each deflated block, and again in blocks of 64 KB, as Java's writer does.
import random, struct, uuid, zlib
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat, ManifestEntry, ManifestEntryStatus, write_manifest
from pyiceberg.table.metadata import TableMetadataUtil
from pyiceberg.typedef import Record

metadata = TableMetadataUtil.parse_raw(os.environ["METADATA"])
out, count = os.environ["OUT"], int(os.environ["COUNT"])
random.seed(1)
fields = metadata.schema().fields


def bound(field, day):
    kind = str(field.field_type)
    if kind == "date":
        return struct.pack("<i", day)
    if kind == "double":
        return struct.pack("<d", random.random() * 1e4)
    if kind == "string":
        return random.randbytes(8).hex().encode()
    return struct.pack("<q", random.randrange(1 << 32))


def data_file():
    day, rows = 19723 + random.randrange(365), random.randrange(1000, 1000000)
    return DataFile.from_args(
        content=DataFileContent.DATA, file_format=FileFormat.PARQUET, partition=Record(day),
        file_path=f"{metadata.location}/data/day={day}/00000-0-{uuid.UUID(int=random.getrandbits(128))}.parquet",
        record_count=rows, file_size_in_bytes=rows * 90, split_offsets=[4],
        column_sizes={f.field_id: random.randrange(rows * 9) for f in fields},
        value_counts={f.field_id: rows for f in fields},
        null_value_counts={f.field_id: random.choice([0, 0, random.randrange(rows)]) for f in fields},
        nan_value_counts={}, lower_bounds={f.field_id: bound(f, day) for f in fields}, upper_bounds={f.field_id: bound(f, day) for f in fields},
    )


def varint(n):
    n, encoded = n << 1, b""
    while n > 127:
        n, encoded = n >> 7, encoded + bytes([n & 127 | 128])
    return encoded + bytes([n])


def reblock(content):
    sync = content[-16:]
    header, *blocks, _ = content.split(sync)
    parts, entries = [header], []
    for i, block in enumerate(blocks):
        size_end = next(at for at in range(1, len(block)) if block[at] < 128)
        entries.append(zlib.decompress(block[size_end + 1:], -15))
        if sum(map(len, entries)) >= 64000 or i == len(blocks) - 1:
            packed = zlib.compress(b"".join(entries), 9, -15)
            parts.append(varint(len(entries)) + varint(len(packed)) + packed)
            entries = []
    return sync.join(parts) + sync


for i in range(count):
    path, rows = f"{out}/pyiceberg-{i}.avro", 0
    with write_manifest(2, metadata.spec(), metadata.schema(), PyArrowFileIO().new_output(path), int(os.environ["SNAPSHOT"]), "deflate") as writer:
        for _ in range(1000):
            file = data_file()
            rows += file.record_count
            writer.add(ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, data_file=file))
    with open(path, "rb") as written, open(f"{out}/java-{i}.avro", "wb") as packed:
        packed.write(reblock(written.read()))
    print(rows)
