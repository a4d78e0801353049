"""The pages on which a researcher looks over the references before anyone judges them."""

import io

import PIL.Image

from noticeable.corpus.frames import as_shown
from noticeable.corpus.review import GUIDE, GUIDE_METRIC, review_ladders
from noticeable.imaging.image import Image
from noticeable.imaging.read import read_image
from noticeable.imaging.write import encode_png
from noticeable.report.html import data_url, render
from noticeable.report.pictures import for_any_screen
from noticeable.report.summary import title_of
from noticeable.study import answers, catalogue, curation
from noticeable.study.folder import Study
from noticeable.study.records import ConflictError, NotFoundError
from noticeable.tables.names import ORIGINAL

_THUMBNAIL, _OVERVIEW = (480, 360), (1080, 640)


def contact_sheet(study: Study) -> str:
    with study.database.transaction(write=False):
        references = study.database.table(
            """SELECT reference, listed.category, included, stimulus
               FROM listed JOIN originals USING (reference) ORDER BY reference"""
        )
        conditions = catalogue.conditions_table(study, duplicates=True, rejected=True)
        simulated = answers.holds_simulated(study)
    review = review_ladders(
        conditions[conditions["condition"] != ORIGINAL], levels_by=study.settings.levels.by
    )
    counts = references.groupby("category").agg(accepted=("included", "sum"), listed=("included", "size"))
    return render(
        "references.html",
        **_common(study, simulated),
        references=references.merge(review.drop(columns="category"), how="left").to_dict("records"),
        categories=counts.to_dict("index"),
    )


def reference_page(study: Study, reference: str) -> str:
    """One reference's ladders, and its crop within the source."""
    with study.database.transaction(write=False):
        conditions = catalogue.conditions_table(study, duplicates=True, rejected=True)
        simulated = answers.holds_simulated(study)
    rows = conditions[conditions["reference"] == reference]
    if rows.empty:
        raise NotFoundError("This study has no such reference.")
    pristine = rows["condition"] == ORIGINAL
    encodes = rows[~pristine].fillna({"codec": ""}).assign(score=rows[GUIDE])
    try:
        source, no_source = _source(study, reference), ""
    except ConflictError as error:
        source, no_source = None, str(error)
    return render(
        "reference.html",
        **_common(study, simulated),
        original=rows[pristine].to_dict("records")[0],
        ladders={codec: ladder.to_dict("records") for codec, ladder in encodes.groupby("codec")},
        metric=title_of(GUIDE_METRIC),
        source=source,
        no_source=no_source,
    )


def frame_preview(study: Study, stimulus: str, *, small: bool) -> tuple[bytes, str]:
    """The picture and its media type: a thumbnail, or else every pixel."""
    if not study.stimulus_file(stimulus).is_file():
        raise NotFoundError("This study has no such image.")
    if small:
        return _reduced(study.read_stimulus(stimulus), study, _THUMBNAIL), "image/jpeg"
    if study.settings.images.is_hdr:
        return encode_png(Image(for_any_screen(study.read_stimulus(stimulus), study))), "image/png"
    return study.stimulus_file(stimulus).read_bytes(), "image/png"


def _common(study: Study, simulated: bool | None) -> dict[str, object]:
    settings = study.settings
    return {
        "title": settings.title,
        "hdr": settings.images.is_hdr,
        "simulated": simulated,
        "locked": simulated is not None,
    }


def _source(study: Study, reference: str) -> dict[str, object]:
    images = study.settings.images
    read = read_image(curation.source_file(study, reference), luminance_scale=images.given_scale)
    picture = data_url("image/jpeg", _reduced(as_shown(read, images), study, _OVERVIEW))
    return {"picture": picture, "width": read.width, "height": read.height}


def _reduced(image: Image, study: Study, size: tuple[int, int]) -> bytes:
    picture, file = PIL.Image.fromarray(for_any_screen(image, study)), io.BytesIO()
    picture.thumbnail(size)
    picture.save(file, "JPEG", quality=90, subsampling=0)
    return file.getvalue()
