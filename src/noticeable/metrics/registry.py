"""The metrics by name. A metric's module, and Numba with it, is imported when it first scores."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from math import inf

from noticeable.metrics.metric import Metric
from noticeable.metrics.signals import ROUTES, Signal
from noticeable.support.errors import InputError, unknown_name
from noticeable.support.extras import CVVDP, VIDEO

ALL = "all"

_ssimulacra2 = partial(
    Metric,
    signal=Signal.COLOUR,
    higher_is_better=True,
    lowest=-inf,
    highest=100,
    smallest_side=8,
    takes_hdr=True,
    handles_alpha=True,
    bounded_input=True,
)
_distance = partial(
    Metric,
    signal=Signal.COLOUR,
    higher_is_better=False,
    lowest=0,
    highest=inf,
    smallest_side=8,
    bounded_input=True,
)
_butteraugli = partial(_distance, takes_hdr=True, handles_alpha=True)
_decibels = partial(Metric, signal=Signal.LUMA, higher_is_better=True, lowest=-inf, highest=inf)
_similarity = partial(Metric, signal=Signal.LUMA, higher_is_better=True, lowest=-1, highest=1)
_vmaf = partial(_decibels, lowest=0, highest=100, smallest_side=33, bounded_input=True, extra=VIDEO)
_vision_model = partial(
    Metric,
    signal=Signal.LIGHT,
    higher_is_better=True,
    lowest=-inf,
    highest=10,
    smallest_side=16,
    models_viewing=True,
    takes_hdr=True,
)

_BASE = (
    _ssimulacra2("ssimulacra2", "SSIMULACRA 2", "ssimulacra2.scorer:as_libjxl"),
    _ssimulacra2("ssimulacra2-exact", "SSIMULACRA 2 (exact)", "ssimulacra2.scorer:exact"),
    _butteraugli("butteraugli", "Butteraugli (max)", "butteraugli.scorer:maximum"),
    _butteraugli("butteraugli-3norm", "Butteraugli (3-norm)", "butteraugli.scorer:three_norm"),
    _vision_model("hdr-vdp-2", "HDR-VDP-2", "hdr_vdp.scorer:version_2", highest=100),
    _vision_model("hdr-vdp-3", "HDR-VDP-3 (quality)", "hdr_vdp.scorer:quality"),
    _vision_model("hdr-vdp-3-detect", "HDR-VDP-3 (detection)", "hdr_vdp.scorer:detection"),
    _decibels("psnr-y", "PSNR-Y", "classic.psnr:Psnr", lowest=0, reads_srgb=True),
    _similarity("ssim", "SSIM", "classic.ssim:Ssim", smallest_side=11),
    _similarity("ms-ssim", "MS-SSIM", "classic.ms_ssim:MsSsim", smallest_side=161),
    _decibels("psnr-hvs", "PSNR-HVS", "classic.psnr_hvs:PsnrHvs", smallest_side=8),
    _decibels("iw-psnr", "IW-PSNR", "classic.iw:IwPsnr", smallest_side=161),
    _similarity("iw-ssim", "IW-SSIM", "classic.iw:IwSsim", smallest_side=161),
    _vmaf("vmaf", "VMAF", "vmaf.images:vmaf"),
    _vmaf("vmaf-neg", "VMAF NEG", "vmaf.images:vmaf_neg"),
    _vision_model("cvvdp", "ColorVideoVDP", "cvvdp:Cvvdp", signal=Signal.COLOUR, extra=CVVDP),
    _distance("ssimulacra1", "SSIMULACRA 1", "ssimulacra1.scorer:Ssimulacra1", highest=1),
)


def _with_routes(metric: Metric) -> list[Metric]:
    metric = replace(metric, factory=f"noticeable.metrics.{metric.factory}")
    if metric.models_viewing:
        return [metric]
    routed = (
        replace(metric, name=f"{metric.name}@{route}", title=f"{metric.title}, {how}", route=route)
        for route, how in ROUTES.items()
    )
    # PU21's values pass the peak, and so can an error.
    return [metric, *(replace(one, lowest=-inf) if one.name == "psnr-y@pu21" else one for one in routed)]


METRICS = {metric.name: metric for base in _BASE for metric in _with_routes(base)}


def select_metrics(names: Iterable[str], *, hdr: bool, side: int) -> list[Metric]:
    """Each once. "all" stands for every installed one that takes such images, with this shorter side."""
    usable = [
        name
        for name, metric in METRICS.items()
        if metric.suits(hdr=hdr) and metric.smallest_side <= side and metric.installed
    ]
    spelt_out = (one for name in names for one in (usable if name == ALL else [name]))
    return [get_metric(name) for name in dict.fromkeys(spelt_out)]


def get_metric(name: str) -> Metric:
    if name in METRICS:
        return METRICS[name]
    base, _, route = name.partition("@")
    if base in METRICS and route in ROUTES:
        raise InputError(f"{base} models the display's light itself, and takes no @{route}. Use {base}.")
    if base in METRICS:
        raise InputError(f"{name}: {unknown_name('route', route, ROUTES)}")
    raise InputError(unknown_name("metric", base, (known for known in METRICS if "@" not in known)))


def is_higher_better(name: str, way: str | None, option: str) -> bool:
    """`way` is "higher" or "lower", or empty for a known metric's own. `option` is where the user gave it."""
    if way in ("higher", "lower"):
        return way == "higher"
    if not way and name in METRICS:
        return METRICS[name].higher_is_better
    raise InputError(
        f"nothing says which way {name!r} is better, and a guess could invert the verdict. "
        f"Write {option} {name}:higher or {option} {name}:lower."
    )
