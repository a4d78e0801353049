"""SSIMULACRA 1, by Jon Sneyers (Cloudinary), as libjxl's `ssimulacra_main` computes it.

`scorer` takes each plane of `lab` down the scales, and pools the maps made from its local `moments`.
"""
