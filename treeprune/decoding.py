"""Which encoding some bytes are in."""

# Left unrestricted, the detector takes Western names for Baltic or Central European text.
_CANDIDATES = ["utf_8", "utf_16", "gb18030", "cp1252", "big5"]


def detect_encoding(sample: bytes) -> str | None:
    """The name of a codec, or None if the bytes are not text in any encoding that we expect."""
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_CANDIDATES, preemptive_behaviour=False).best()
    return None if match is None else match.encoding
