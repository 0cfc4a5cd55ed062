"""Times are seconds on the driver's clock. These stand before and after every real time."""

import sys
from math import inf

AT_ONCE = -inf
NEVER = inf
WHENEVER = sys.float_info.max
"""Later than everything that will ever be due, and still before `NEVER`."""
