"""Which encoding some bytes are in."""

# cp950 is Big5 as Windows writes it.
# Left unrestricted, the detector takes Western names for Baltic or Central European text.
_CANDIDATES = ["utf_8", "utf_16", "gb18030", "cp1252", "cp950"]


def detect_encoding(sample: bytes) -> str | None:
    """Name the codec, or give None if the bytes are not text in any that we expect."""
    from charset_normalizer import from_bytes

    # Tables are full of symbols, which the usual threshold takes for a sign of bad decoding.
    matches = from_bytes(sample, cp_isolation=_CANDIDATES, threshold=1, preemptive_behaviour=False)
    ranked = [match.encoding for match in matches]
    return "utf_8" if "utf_8" in ranked else next(iter(ranked), None)
