import pytest

from regress_gui.core.data.block import EXCLUDED
from regress_gui.files.options import AmbiguousInputError
from regress_gui.files.paste import read_pasted
from tests.files.tables import get_block_rows, to_timestamp


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("5", [[5]]),
        ("1,5\r\n", [[1.5]]),
        ("two words", [["two words"]]),
        ("\n", [[""]]),
        ("a\tb\n", [["a", "b"]]),
        ("\n1\n\n2\n\n", [[""], [1], [""], [2], [""]]),
        ("1,5\n2,25\n3\n", [[1.5], [2.25], [3]]),
        ("\t1\t\n\t\t\n\tNA\t\n", [["", 1, ""], ["", "", ""], ["", "NA", ""]]),
        ("abc\t1\n2\t3\n", [["abc", 1], [2, 3]]),
        ("1\t2\na\tb\n3\t4\n5\t6\n", [[1, 2], ["a", "b"], [3, 4], [5, 6]]),
        ("1\t2\t3\n4\t5\n", [[1, 2, 3], [4, 5, ""]]),
        ('"a\nb"\t#3\n', [["a\nb", "#3"]]),
        ("1,2\n2,4\n", [[1, 2], [2, 4]]),
        ("1,5;2\n2,5;4\n", [[1.5, 2], [2.5, 4]]),
        (" 1   2\n 3   4", [[1, 2], [3, 4]]),
        ("Jan 5, 2024", [[to_timestamp(2024, 1, 5)]]),
        ("2024-01-05 06:00\n", [[to_timestamp(2024, 1, 5, 6)]]),
    ],
)
def test_cells_keep_their_shape(text, rows):
    _, has_header, block = read_pasted(text)
    assert (has_header, get_block_rows(block), block.lines.any()) == (False, rows, False)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("Mass\n1\n2\n", ["Mass"], [[1], [2]]),
        ("x,y\n1,2\n", ["x", "y"], [[1, 2]]),
        ("Title\t\n\t\nt\tv\ns\tV\n1\t0,5\n", ["t (s)", "v (V)"], [[1, 0.5]]),
    ],
)
def test_pasted_header_is_detected(text, names, rows):
    columns, has_header, block = read_pasted(text)
    assert (has_header, [c.name for c in columns], get_block_rows(block)) == (True, names, rows)


def test_pasted_total_row_is_kept_but_excluded():
    block = read_pasted("a\t1\t2\nb\t3\t5\nTotal\t4\t7\n")[2]
    assert block.flags.tolist() == [0, 0, EXCLUDED]
    assert "total" in block.reasons[2]


def test_ambiguous_paste_raises():
    with pytest.raises(AmbiguousInputError) as caught:
        read_pasted("1,234\n2,345\n")
    assert get_block_rows(read_pasted("1,234\n", caught.value.choices[1][1])[2]) == [[1.234]]
