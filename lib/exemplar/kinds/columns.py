"""Columns that several kinds of image share."""

from exemplar.options import Option

REGION = Option("region", "Region", help="The part to measure, in pixels from the top left: left,top,right,bottom.")
