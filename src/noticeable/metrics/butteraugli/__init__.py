"""Butteraugli, by Jyrki Alakuijala (Google), as libjxl 0.12's `butteraugli_main` has it by default.

`scorer` handles alpha and pools the map. `scales` takes the images through `tiles` at full and half size.
In a tile, `cones` gives the eye's opponent signals, `bands` splits them by frequency with a `blur`, and
`compare` weighs the differences, with those that form `lines` counting most.
"""
