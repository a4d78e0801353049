"""Netflix's VMAF, computed by `libvmaf` through PyAV, on `images` and on `clips`, which `frames` decodes."""
