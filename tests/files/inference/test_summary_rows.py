"""Rows that sum up others, and measurements that only look as if they did."""

import pytest

from tests.files.tables import read_text

PEOPLE = "name,h,w\nAnn,160,55\nBob,170,70\nEve,165,58\n"


@pytest.mark.parametrize(
    ("text", "included"),
    [
        ("x,y\n1,2.5\n2,4.5\n4,8.25\n5,1.5\n12,16.75\n", 4),
        ("x,y\n1,2.5\n2,4.5\n4,8.2\n5,9.1\n3,6.075\n", 4),
        ("k,x,y\na,1,2\nb,2,4\nc,4,9\nd,5,1\nYhteensä,12,16\nMean,3,4\n", 4),
        ("k,x,y\na,1,2\nb,2,4.5\nc,4,8\nMean,2.33,4.83\nSD,1.53,3.01\n", 3),
        (PEOPLE + "Max,170,70\n", 3),
        (PEOPLE + "**Total**,495,183\n", 3),
    ],
)
def test_summary_is_skipped_and_listed(text, included):
    document = read_text(text)
    assert len(document.table) == included
    assert [line.line for line in document.source.skipped] == [
        *range(included + 2, text.count("\n") + 1)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,2\n2,4\n3,6\n4,8\n10,20\n",
        "x,y\n1,2.1\n2,3.9\n3,6.1\n4,8.0\n10,20.1\n",
        "x,y\n1,2\n5,10\n2,4\n4,8\n3,6\n",
        PEOPLE + "Max,180,82\n",
        "analyte,a,b\nNO3,1.2,2\nNH4,2.3,4\nP,0.5,1.1\nTotal N,5.1,9\n",
        "state,a,b\nND,1.2,2\nNE,2.3,4\nOH,0.5,1.1\nSD,5.1,9\n",
    ],
)
def test_measurement_that_looks_like_summary_is_kept(text):
    assert len(read_text(text).table) == text.count("\n") - 1


def test_possibly_coincidental_sum_is_kept_with_note():
    read_result = read_text("x,y\n1,2\n2,4\n3,6\n4,8\n10,20\n").source.description
    assert "line 6 kept although it equals the sum of those above" in read_result
