import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pypdf
import pypdfium2 as pdfium
import pytest
import tifffile
from PIL import ExifTags, Image, ImageOps

from exemplar.errors import InputError, UnstatedError
from exemplar.readers import images
from exemplar.readers.images import image_pages, is_image, load_image, load_levels, own_dpi, pixels, preview_image
from exemplar.records import File, Measurement

RAMP = np.add.outer(np.arange(40) * 2, np.arange(64) * 2.5).astype(np.uint8)
GREY = Image.fromarray(RAMP)


def given(path, **columns):
    return Measurement(path.name, {"file": File(path.name, path)}, columns)


def saved(path, image=GREY, **options):
    image.save(path, **options)
    return given(path)


def placed_pdf(path, matrices, *, rotation=0, page_size=(64, 40), image=GREY):
    with pdfium.PdfDocument.new() as document:
        page = document.new_page(*page_size)
        for matrix in matrices:
            placed = pdfium.PdfImage.new(document)
            placed.set_bitmap(pdfium.PdfBitmap.from_pil(image))
            placed.set_matrix(pdfium.PdfMatrix(*matrix))
            page.insert_obj(placed)
        page.gen_content()
        page.set_rotation(rotation)
        document.save(path)
    return given(path)


@pytest.mark.parametrize(
    ("form", "image"),
    [
        *[("PNG", GREY.convert(mode)) for mode in ("L", "LA", "P", "RGB", "RGBA")],
        *[(form, GREY.convert("CMYK")) for form in ("TIFF", "JPEG")],
        *[(form, Image.fromarray(RAMP.astype(np.uint16) * 257)) for form in ("PNG", "TIFF")],
        ("TIFF", Image.fromarray((RAMP.astype(np.uint16) * 257).astype(">u2"))),
        ("TIFF", Image.fromarray(RAMP.astype(np.float32) / 255)),
        ("TIFF", GREY.convert("RGB").convert("LAB")),
        ("JPEG", GREY.convert("RGB")),
        ("BMP", GREY),
        ("WEBP", GREY.convert("RGB")),
        ("AVIF", GREY.convert("RGB")),
        ("PDF", GREY),
    ],
)
def test_every_form_gives_the_same_pixels_whatever_its_name(tmp_path, form, image):
    measurement = saved(tmp_path / "scan.png", image, format=form)
    assert is_image(measurement.file)
    assert list(image_pages(measurement)) == [measurement]
    grey, colour = load_image(measurement).pixels, load_image(measurement, colour=True).pixels
    assert grey.dtype == colour.dtype == np.float32
    np.testing.assert_allclose(grey, RAMP / 255, atol=0.03)
    np.testing.assert_allclose(colour, np.dstack([RAMP / 255] * 3), atol=0.03)
    preview = preview_image(measurement, 32)
    assert (preview.size, preview.image.size) == ((64, 40), (32, 20))


def test_transparency_is_white(tmp_path):
    ink = Image.new("RGBA", (4, 4), (0, 0, 0, 0))
    ink.putpixel((1, 1), (0, 0, 0, 255))
    assert load_image(saved(tmp_path / "ink.png", ink)).pixels.sum() == 15


@pytest.mark.parametrize("ending", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pixels_come_upright_and_square(tmp_path, ending, orientation):
    image = GREY.copy()
    image.getexif()[ExifTags.Base.Orientation] = orientation
    picture = load_image(saved(tmp_path / f"a.{ending}", GREY.resize((32, 40)), exif=image.getexif(), dpi=(200, 400)))
    np.testing.assert_allclose(picture.pixels, np.asarray(ImageOps.exif_transpose(image)) / 255, atol=0.03)
    assert picture.dpi == pytest.approx((400, 400), abs=0.1)


def test_a_fax_has_the_shape_of_the_same_page_in_a_pdf(tmp_path):
    fax = Image.new("1", (408, 196), 1)
    fax.paste(0, (102, 49, 306, 147))  # a square inch
    for ending in ("tif", "pdf"):
        picture = load_image(saved(tmp_path / f"fax.{ending}", fax, dpi=(204, 98)))
        assert picture.pixels.shape == (408, 408) and picture.known_dpi() == pytest.approx(204)
        assert [(picture.pixels < 0.5).any(axis=axis).sum() for axis in (0, 1)] == pytest.approx([204, 204], abs=1)
    square = load_image(given(tmp_path / "fax.tif", region="104,51,304,145")).pixels  # in the file's own pixels
    assert square.shape == (196, 200) and square.max() < 0.1
    assert preview_image(given(tmp_path / "fax.tif"), 100).size == (408, 196)


def exif_resolution(across, down, unit):
    exif = Image.Exif()
    exif.update({282: across, 283: down} | ({296: unit} if unit else {}))
    return exif


@pytest.mark.parametrize(
    ("header", "exif", "height", "expected"),
    [
        (None, (300, 150, 2), 80, 300),
        (None, (118.11, 118.11, 3), 40, 300),
        ((300, 300), (72, 72, 2), 40, 300),
        ((96, 96), (600, 600, 2), 40, 600),
        ((150, 150), (300, 300, 2), 40, "disagree, 150 and 300 dpi"),
        (None, (300, 300, 1), 40, "no resolution"),
        (None, (300, 150, None), 80, "no resolution"),
        ((72, 72), (72, 72, 2), 40, "says 72 dpi"),
    ],
)
def test_a_resolution_is_trusted_or_asked_for(tmp_path, header, exif, height, expected):
    scan = saved(tmp_path / "a.jpg", exif=exif_resolution(*exif), dpi=header or (0, 0))
    picture = load_levels(scan)
    assert picture.pixels.shape == (height, 64)
    if isinstance(expected, str):
        with pytest.raises(UnstatedError, match=expected):
            picture.known_dpi()
    else:
        assert picture.known_dpi() == own_dpi(scan) == pytest.approx(expected, abs=0.1)
    assert load_levels(given(scan.file.path, dpi="450")).known_dpi() == 450


def rewritten(path, change):
    writer = pypdf.PdfWriter(clone_from=path)
    change(writer.pages[0], next(iter(writer.pages[0]["/Resources"]["/XObject"].values())).get_object())
    writer.write(path)
    return load_levels(given(path))


def test_a_pdfs_scan_is_what_a_viewer_shows(tmp_path):
    def scan():
        return saved(tmp_path / "a.pdf", resolution=288, quality=95).file.path  # a page of 16 by 10 points

    def numbers(*values):
        return pypdf.generic.ArrayObject(map(pypdf.generic.FloatObject, values))

    def clip(page, image):
        content = page.get_contents()
        content.set_data(b"0 0 8 5 re W n " + content.get_data())
        page.replace_contents(content)

    name = pypdf.generic.NameObject
    doubled = rewritten(scan(), lambda page, image: page.update({name("/UserUnit"): pypdf.generic.FloatObject(2)}))
    assert doubled.known_dpi() == pytest.approx(144)
    for change, expected in (
        (lambda page, image: image.update({name("/Decode"): numbers(1, 0)}), 255 - RAMP),
        (lambda page, image: page.update({name("/CropBox"): numbers(8, 5, 16, 10)}), RAMP[:20, 32:]),
        (clip, None),
    ):
        picture = rewritten(scan(), change)
        if expected is None:  # it no longer fills its page, which is then drawn
            picture, expected = load_levels(given(tmp_path / "a.pdf"), bare=True), RAMP[20:, :32]
        np.testing.assert_allclose(picture.pixels, expected, atol=4)
    path = scan()
    path.write_bytes(b"HTTP/1.1 200 OK\r\n\r\n" + path.read_bytes() + bytes(9000))
    assert load_levels(given(path)).known_dpi() == pytest.approx(288)


@pytest.mark.parametrize(
    ("name", "shape", "dpi"),
    [
        *[(name, (420, 420), 300) for name in ("plain.pdf", "userunit.pdf", "exif-unequal.jpg", "thumbnail-first.tif")],
        *[(name, (60, 90), 300) for name in ("decode.pdf", "padded.pdf")],
        ("cropbox.pdf", (60, 45), 300),
        ("jfif-vs-exif.jpg", (420, 420), None),
    ],
)
def test_files_that_were_once_misread(shared, name, shape, dpi):
    picture = load_levels(given(shared / "faults" / name))
    assert (picture.pixels.shape, picture.dpi and round(picture.dpi[0])) == (shape, dpi)
    assert name != "decode.pdf" or round(picture.pixels.mean()) == 210


def test_a_missing_tag_or_a_cameras_is_no_resolution(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FNumber] = 2.8
    assert load_image(saved(tmp_path / "photo.jpg", exif=exif, dpi=(300, 300))).dpi is None
    assert [load_image(saved(tmp_path / f"a.{ending}")).dpi for ending in ("png", "jpg", "tif")] == [None] * 3


@pytest.mark.parametrize("ending", ["tif", "pdf"])
def test_pages_come_in_order_on_many_threads(tmp_path, ending):
    first, *rest = (Image.new("L", (32, 32), 10 * page) for page in range(20))
    pages = list(image_pages(saved(tmp_path / f"a.{ending}", first, save_all=True, append_images=rest, dpi=(200, 200))))
    assert (pages[2].item, pages[2].part) == (f"a.{ending}, page 3", 3)
    with ThreadPoolExecutor(8) as pool:
        pictures = list(pool.map(load_image, pages))
    assert [round(each.pixels.mean() * 25.5) for each in pictures] == list(range(20))
    assert pictures[-1].dpi == pytest.approx((200, 200))


def test_a_tiffs_thumbnail_is_not_a_page(tmp_path):
    thumbnail = GREY.resize((8, 5))
    thumbnail.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 1}}
    assert len(list(image_pages(saved(tmp_path / "a.tif", save_all=True, append_images=[thumbnail])))) == 1
    for beneath in (0, 1):
        with tifffile.TiffWriter(tmp_path / "b.tif") as writer:
            writer.write(RAMP[::8, ::8], subfiletype=1, subifds=beneath)
            writer.write(RAMP)
        (page,) = image_pages(given(tmp_path / "b.tif"))
        np.testing.assert_array_equal(load_levels(page).pixels, RAMP)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", [(64, 0, 0, 40, 0, 0), (-64, 0, 0, 40, 64, 0)])
def test_an_embedded_scan_stands_as_a_viewer_shows_it(tmp_path, rotation, matrix):
    measurement = placed_pdf(tmp_path / "a.pdf", [matrix], rotation=rotation)
    picture = load_levels(measurement)
    with pdfium.PdfDocument(measurement.file.path) as document:
        shown = np.array(document[0].render().to_pil().convert("L"))
    assert not picture.drawn
    np.testing.assert_allclose(picture.pixels, shown, atol=3)


def test_a_page_of_several_images_is_drawn(tmp_path):
    tiles = placed_pdf(tmp_path / "tiles.pdf", [(32, 0, 0, 40, 0, 0), (32, 0, 0, 40, 32, 0)])
    assert load_levels(tiles).drawn and load_levels(tiles, bare=True).drawn
    stamped = placed_pdf(tmp_path / "stamped.pdf", [(64, 0, 0, 40, 0, 0), (8, 0, 0, 5, 50, 2)])
    assert load_levels(stamped).drawn
    np.testing.assert_array_equal(load_levels(stamped, bare=True).pixels, RAMP)


@pytest.mark.parametrize(("placed_dpi", "expected"), [(300, (300, 300)), (72, (300, 300)), (200, None)])
def test_a_scan_stretched_to_fit_its_page_has_no_resolution(tmp_path, placed_dpi, expected):
    saved(tmp_path / "a.jpg", dpi=(300, 300))
    width, height = (72 * side / placed_dpi for side in GREY.size)
    with pdfium.PdfDocument.new() as document:
        page, scan = document.new_page(width, height), pdfium.PdfImage.new(document)
        scan.load_jpeg(tmp_path / "a.jpg")
        scan.set_matrix(pdfium.PdfMatrix().scale(width, height))
        page.insert_obj(scan)
        page.gen_content()
        document.save(tmp_path / "a.pdf")
    assert load_image(given(tmp_path / "a.pdf")).dpi == pytest.approx(expected)


def test_a_region_crops_the_image_and_not_its_preview(tmp_path):
    path = saved(tmp_path / "a.png").file.path
    np.testing.assert_allclose(load_image(given(path, region="10, 5, 900, 25")).pixels, RAMP[5:25, 10:] / 255)
    assert preview_image(given(path, region="10,5,30,25"), 100).size == (64, 40)
    for region in ("1,2,3", "a,b,c,d", "70,0,90,10", "nan,0,inf,1"):
        with pytest.raises(InputError, match=r"a\.png: the region"):
            load_image(given(path, region=region))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("form", ["PNG", "JPEG", "TIFF", "BMP", "PDF"])
def test_damage_is_refused_by_name_and_never_crashes(tmp_path, form):
    random = np.random.default_rng(0)
    stream = io.BytesIO()
    Image.fromarray(random.integers(0, 255, (40, 64), dtype=np.uint8)).save(stream, form)
    whole, path = stream.getvalue(), tmp_path / "scan"
    path.write_bytes(whole[: len(whole) * 2 // 3])
    with pytest.raises(InputError, match=r"scan: .*cut short"):
        load_image(given(path))
    for _ in range(40):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[random.integers(0, 300, 3)] = random.integers(0, 256, 3)
        path.write_bytes(damaged.tobytes())
        try:
            assert all(load_levels(page).pixels.ndim == 2 for page in image_pages(given(path)))
        except InputError as error:
            assert error.file == "scan"


def test_an_encrypted_pdf_is_named(tmp_path):
    path = saved(tmp_path / "a.pdf").file.path
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >> /Root" % (b"ab" * 32, b"cd" * 32)
    path.write_bytes(path.read_bytes().replace(b"/Root", lock))
    with pytest.raises(InputError, match=r"a\.pdf: the PDF is encrypted"):
        list(image_pages(given(path)))


def test_limits_are_checked_before_decoding(tmp_path, monkeypatch):
    path = saved(tmp_path / "huge.png").file.path
    whole = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", 50_000, 50_000) + whole[24:29]
    path.write_bytes(whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:])
    with pytest.raises(InputError, match="50,000 by 50,000 pixels"):
        load_image(given(path))
    monkeypatch.setattr(pixels, "MAX_PAGES", 2)
    for ending in ("pdf", "tif"):
        with pytest.raises(InputError, match="more than 2 pages"):
            list(image_pages(saved(tmp_path / f"a.{ending}", save_all=True, append_images=[GREY.copy(), GREY.copy()])))
    monkeypatch.setattr(images, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="the limit is"):
        load_image(saved(tmp_path / "a.png"))


def test_a_table_is_not_an_image(tmp_path):
    (tmp_path / "a.png").write_text("BMI,label\n1,2\n")
    assert not is_image(given(tmp_path / "a.png").file)
    with pytest.raises(InputError, match="not an image in any format"):
        load_image(given(tmp_path / "a.png"))
    with pytest.raises(InputError, match="seems to be a GIF image, which is not read; save it as TIFF"):
        load_image(saved(tmp_path / "a.png", format="GIF"))


def test_deep_colour_is_read_unless_its_upper_bits_are_empty(tmp_path):
    levels, path = np.dstack([RAMP.astype(np.uint16)] * 3), tmp_path / "a.tif"
    cv2.imwrite(str(path), levels * 257)
    np.testing.assert_allclose(load_image(given(path)).pixels, RAMP / 255, atol=0.01)
    cv2.imwrite(str(path), levels * 16)
    with pytest.raises(InputError, match="lowest 12 bits"):
        load_image(given(path))
