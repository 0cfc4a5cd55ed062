"""The promises about text, order and lag, with the heavy frameworks' own objects as the deltas."""

from dataclasses import replace

import pytest

from tests.kit.formats import FORMATS
from tests.kit.objects import OF_FRAMEWORKS
from tests.kit.runs import both_drivers
from tests.test_every_format import SEEDS, check_promises

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace")


@both_drivers
@pytest.mark.parametrize("name", OF_FRAMEWORKS)
def test_text_and_order_are_kept_and_lag_is_bounded(run, name):
    record = replace(FORMATS[name], token=OF_FRAMEWORKS[name])
    for seed in SEEDS:
        check_promises(name, record, run, seed)
