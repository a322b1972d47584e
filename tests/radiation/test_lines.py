"""The .par reader and the partition sums."""

import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scimlab import data
from scimlab.radiation import line_by_line, lines, load_lines
from scimlab.radiation.molecules import isotopologues

RECORDS = data.path("hitran_co.par").read_text().splitlines()[:5]
TEXT = "\n".join(RECORDS) + "\n"


def read(folder, content):
    path = folder / "lines.par"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_lines(path)


def edited(start, text):
    """The five records, with `text` written over the third from character `start` on."""
    third = RECORDS[2][:start] + text + RECORDS[2][start + len(text) :]
    return "\n".join([*RECORDS[:2], third, *RECORDS[3:]])


def test_fields_of_the_first_line():
    first = {name: value[0] for name, value in vars(load_lines()).items() if name != "molecule"}
    assert first == {
        "isotopologue": 2,
        "wavenumber": 2000.052539,
        "strength": 1.353e-29,
        "air_width": 0.0567,
        "self_width": 0.062,
        "lower_energy": 4448.303,
        "width_exponent": 0.74,
        "air_shift": -0.00275,
    }


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", "  \n\n"),
        TEXT.rstrip(),
        "# Mesur\xe9 \xe0 296 K\n".encode("latin-1") + TEXT.encode(),
        TEXT.replace("E-", "e-"),
        TEXT.replace("E-", "D-"),
        TEXT.replace("\n", ",0.1,#\n"),
        "\n".join(record[:67] for record in reversed(RECORDS)),
    ],
    ids=range(10),
)
def test_other_ways_to_save_a_file_give_the_same_lines(tmp_path, content):
    np.testing.assert_equal(vars(read(tmp_path, content)), vars(load_lines().select(slice(5))))


def test_three_digit_exponents_and_lettered_isotopologues(tmp_path):
    assert read(tmp_path, edited(15, " 2.700-164")).strength[2] == 2.7e-164
    carbon_dioxide = "\n".join(f" 2{code}{RECORDS[0][3:]}" for code in "90AB")
    assert list(read(tmp_path, carbon_dioxide).isotopologue) == [9, 10, 11, 12]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (edited(0, "99"), "line 3: unknown molecule 99"),
        (edited(2, "9"), "line 3: unknown isotopologue 9 of CO"),
        (edited(0, " 11"), "line 3: .* one molecule, got H2O after CO"),
        (edited(3, " 2000,420479"), "line 3: the wavenumber .* got ' 2000,420479'"),
        (edited(3, "    0.000000"), "line 3: the wavenumber"),
        (edited(15, "       nan"), "line 3: the intensity"),
        (edited(15, "-2.834E-30"), "line 3: the intensity"),
        (edited(35, "     "), r"line 3: the air-broadened width \(characters 36-40\)"),
        (TEXT + RECORDS[0][:50], "line 6: a HITRAN record has 160 characters, got 50"),
        ("CO lines\n" + TEXT, "line 1: .*'CO lines'"),
        (TEXT.replace("\n", "", 1), "line 1: .* got 320"),
        (TEXT.strip(), "line 1: characters 1-3"),
        (TEXT.encode("utf-16"), "UTF-16"),
        (gzip.compress(TEXT.encode(), mtime=0), "unpack"),
        ("\n", "got no lines"),
    ],
    ids=range(15),
)
def test_a_bad_file_is_refused_with_its_fault(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)


def test_a_huge_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_FILE_BYTES", 100)
    with pytest.raises(ValueError, match="must be at most"):
        read(tmp_path, TEXT)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 66), st.text("0123456789 .-+EDx", min_size=1, max_size=3))
def test_a_damaged_record_is_named_or_gives_finite_light(tmp_path_factory, start, text):
    try:
        found = read(tmp_path_factory.getbasetemp(), edited(start, text))
    except ValueError as error:
        assert "line 3" in str(error)
    else:
        assert np.isfinite(line_by_line([[296, 1, 0.1, 10]], [1995, 2005], lines=found)).all()


def test_partition_sums_and_masses_match_hapi_between_the_nodes():
    hapi = pytest.importorskip("hapi")
    for key, form in isotopologues().items():
        assert form.mass == hapi.molecularMass(*key)
        for temperature in (210, 296, 530, 770, 940, form.temperatures[-1] - 50):
            wanted = hapi.partitionSum(*key, temperature)
            assert form.partition_sum(temperature) == pytest.approx(wanted, rel=1e-4), key


def test_a_temperature_beyond_a_molecules_table_is_refused():
    with pytest.raises(ValueError, match=r"200 to 1000 K.*O3.*got 1500"):
        isotopologues()[3, 1].partition_sum(1500)
