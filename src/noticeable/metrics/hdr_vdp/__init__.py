"""HDR-VDP 2.2.1 and 3.0.7, by Mantiuk and others: a model of early vision that compares two images' light.

Light passes the eye's `optics` and the `retina`, and is split into the bands of a `pyramid`. Each band's
difference is scaled by its `sensitivity` and reduced by `masking`. `version_2` and `version_3` hold what
the versions do not share, and `scorer` joins the steps.
"""
