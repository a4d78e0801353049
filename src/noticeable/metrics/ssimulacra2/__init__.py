"""SSIMULACRA 2.1, by Jon Sneyers (Cloudinary), with libjxl's rounding or as defined.

`scorer` handles alpha and depth. `pyramid` takes each image's `layer` down the scales of a `plan`, in
bands of `tiles`. A band goes through two kernels: `xyb` (`colour` and halving), then `sweep` (the blur
by `taps` or `recursion`, and the error `maps`). `pooling` turns the maps' norms into the score.
"""
