"""The classic metrics, on the luma plane: `psnr`, `psnr_hvs`, `ssim`, `ms_ssim` and `iw`.

`windows` is the kernel that every kind of SSIM shares. `iw` weighs the bands of a `laplacian` pyramid by
their `information`. Kernels leave a sum for each of their `rows`, so threads never change a score.
"""
