"""Builds the objects that --json prints."""

from typing import Any

Json = dict[str, Any]
