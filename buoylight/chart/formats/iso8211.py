"""Validate the record structure of an ISO 8211 file. GDAL can crash on an update whose directory is damaged."""

import re

_LEADER_BYTES = 24
# The record's length, the offset of its fields, and the sizes of a directory entry's length, position and tag.
_LEADER = re.compile(rb"(\d{5}).{7}(\d{5}).{3}([1-9])([1-9]).([1-9])", re.DOTALL)


def _measure_record(content: bytes, start: int) -> int | None:
    """The length of the record at `start`, or None unless its directory lists consecutive fields that fill it."""
    leader = _LEADER.match(content, start)
    if leader is None:
        return None
    stated_length, fields_offset, length_size, position_size, tag_size = map(int, leader.groups())
    directory = content[start + _LEADER_BYTES : start + fields_offset - 1]
    entry_pattern = rb"[0-9A-Z]{%d}(\d{%d})(\d{%d})" % (tag_size, length_size, position_size)
    entries = re.findall(entry_pattern, directory)
    if not entries or len(entries) * (tag_size + length_size + position_size) != len(directory):
        return None
    length = fields_offset
    for field_length, field_position in entries:
        if fields_offset + int(field_position) != length:
            return None
        length += int(field_length)
    return length if stated_length in (length, 0) else None  # 0 stands for a length of more than five digits


def has_valid_records(content: bytes) -> bool:
    start = 0
    while start < len(content) and (length := _measure_record(content, start)):
        start += length
    return start == len(content)
