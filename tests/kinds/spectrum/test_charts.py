"""Sources stay apart without colour vision."""

import re

import numpy as np
import vl_convert

from exemplar.kinds.spectrum.exhibits.charts import components_chart
from exemplar.kinds.spectrum.exhibits.species_map import middles


def test_each_source_has_a_shape_of_its_own():
    points = np.random.default_rng(0).normal(size=(3, 2))
    chart = components_chart(points, np.arange(3), "abc", range(3), real=3, domain=points)
    shapes = re.findall(r'aria-roledescription="point"[^>]* d="([^"]*)"', vl_convert.vegalite_to_svg(chart.to_dict()))
    assert len(set(shapes)) == 3


def test_a_maps_number_stands_inside_each_area():
    mask = np.zeros((12, 12), bool)
    mask[2:7, 2:7] = mask[10, 10] = True
    assert middles(mask) == [(4, 4), (10, 10)]
