"""Ordered dicts."""

from collections import defaultdict as DefaultOrderedDict

from pinch_host.values import Ordered as OrderedDict

__all__ = ["DefaultOrderedDict", "OrderedDict"]
