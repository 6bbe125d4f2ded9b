import re

import jsonschema
import pytest

from provisioner.compat.frameworks.registry import FRAMEWORKS
from provisioner.compat.installers import toolkit_components
from provisioner.compat.platform import ARCHITECTURES
from provisioner.compat.table_schema import table_schema
from provisioner.compat.tables import shipped_rows, shipped_tables
from tools import compatibility_page

NAMES = list(table_schema()["properties"])


@pytest.mark.parametrize("table", NAMES)
def test_a_shipped_table_fits_the_schema_and_repeats_no_row(table):
    rows = shipped_rows(table)
    jsonschema.validate({table: rows}, table_schema())
    if table in FRAMEWORKS:
        merged = [build for arch in ARCHITECTURES for build in FRAMEWORKS[table].builds(shipped_tables(), arch)]
    else:
        merged = shipped_tables().rows(table)
    assert len(merged) == len(rows) > 0


def test_each_source_is_described():
    cited = {key for table in NAMES for row in shipped_rows(table) for key in row["source"].split()}
    described = {row["key"] for row in shipped_rows("sources")}
    assert {key for key in cited if not re.fullmatch(r"(tf|torch|trt)#\d+", key)} == described


def test_what_a_row_refers_to_is_in_the_tables():
    tables = shipped_tables()
    assert {build.cuda for each in FRAMEWORKS.values() for build in each.builds(tables)} <= {"", *tables.toolkits}
    assert set(FRAMEWORKS["tensorflow"].releases(tables)) == tables.keras.keys()
    assert {gpu.capability for gpu in tables.gpus} <= tables.architectures.keys()


def test_the_compatibility_page_is_current():
    assert compatibility_page.PAGE.read_text() == compatibility_page.page(), "run `make docs`"


def test_every_cuda_12_has_nvjitlink_for_its_cusparse():
    assert [("nvjitlink" in toolkit_components(shipped_tables(), each)) for each in ("11.8", "12.0", "12.1")] == [
        False,
        True,
        True,
    ]
