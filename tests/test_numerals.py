import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exemplar.errors import InputError
from exemplar.numerals import parse_number, parse_numbers
from exemplar.options import Option

RATIO = Option("ratio", "Ratio", "float", minimum=2, maximum=1_000_000)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.integers(-(10**11), 10**11), st.integers(0, 4), st.sampled_from([".,", ",.", ". ", ",\u202f", ".'", ".", ","])
)
def test_a_cell_and_a_column_read_any_locale_alike(whole, places, marks):
    value = whole / 10**places
    text = f"{value:,.{places}f}".translate({ord("."): marks[0], ord(","): marks[1:]})
    assert parse_number(text, mark=marks[0]) == parse_numbers(pl.Series([text]), marks[0])[0] == value


@pytest.mark.parametrize(
    ("text", "value"),
    [("10,000", 10_000), ("1,000,000", 10**6), ("1.000.000", 10**6), ("10 000", 10_000), ("2,5", 2.5), ("1,200", 1200)],
)
def test_an_option_takes_thousands_and_decimals(text, value):
    assert RATIO.convert(text) == value


@pytest.mark.parametrize("text", ["2,500", "10.000"])
def test_an_option_refuses_what_could_be_either(text):
    with pytest.raises(InputError, match=r"Ratio: .* could mark decimals or thousands"):
        RATIO.convert(text)
    assert Option("step", "Step", "float", maximum=100).convert(text) == float(text.replace(",", "."))


@pytest.mark.parametrize("text", ["nan", "inf", "1_0", "1,2,3", "ten"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(InputError, match="must be a number"):
        RATIO.convert(text)


def test_an_option_may_refuse_a_future_date_or_a_text():
    with pytest.raises(InputError, match="must not be in the future, as 2999-01-01 is"):
        Option("date", "Date", "date", past=True).convert("2999-01-01")
    shoe = Option("shoe", "Shoe", check=parse_number)
    assert (shoe.convert(" 12 "), shoe.convert("")) == ("12", None)
    with pytest.raises(InputError, match="not a number"):
        shoe.convert("deep")
