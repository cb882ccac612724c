"""Where modules from the days of Python 2 get ipaddress."""

import ipaddress

__all__ = ["ipaddress"]
