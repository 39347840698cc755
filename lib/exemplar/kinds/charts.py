"""Colours that charts share. They stay apart without full colour vision, on light and dark pages."""

QUESTIONED = "#D55E00"
REFERENCE = "#0072B2"
AGREE = "#009E73"
NEUTRAL = "#8A8F98"
SERIES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A800", "#8A8F98")
