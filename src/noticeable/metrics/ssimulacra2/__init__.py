"""SSIMULACRA 2.1, by Jon Sneyers (Cloudinary), with libjxl's rounding or as defined.

`scorer` handles alpha and depth, and `pyramid` walks the scales in the bands of `tiles`. Its kernels
are `xyb` (colour and halving) and `maps` (the error maps, over `blur`). `pooling` makes the score.
"""
