"""Each system's file names lead to the right student, and to nobody when in doubt."""

import os
from datetime import datetime
from pathlib import Path

import pytest

from scimlab.classroom import intake
from scimlab.classroom.errors import CourseError

ROSTER = """id,first_name,last_name,email
aking,Ada,King,ada@uni.example
zvd,Zoë,van Dijk,zoe@uni.example
lee1,Sam,Lee,sam1@uni.example
lee2,Sam,Lee,sam2@uni.example
"""
NOBODY = dict.fromkeys(["aking", "lee1", "lee2", "zvd"], "missing")


def receipt(user, zone):
    date = f"Monday, March 1, 2027 11:58:01 PM {zone}"
    return f"Name: Ada King ({user})\nAssignment: Set_1\nDate Submitted: {date}\n".encode()


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("above", ["", "Week 1/"])
@pytest.mark.parametrize(
    "ada, zoe",
    [
        ("kingada_11_901_lines-1.ipynb", "vandijkzoë_LATE_12_902_my_1_2_work.ipynb"),
        ("king--ada_11_901_lines.ipynb", "van-dijk--zoe-late_12_902_lines.ipynb"),
        (
            "Ada King_5_assignsubmission_file/a.ipynb",
            "Zoë van Dijk_6_assignsubmission_file_/a.ipynb",
        ),
        (
            "King Ada_5_assignsubmission_file_a.ipynb",
            "Zoe van Dijk_6_assignsubmission_file_a.ipynb",
        ),
        (
            "S_1_aking_attempt_2027-03-01-10-00-00_a.ipynb",
            "S_1_zvd_attempt_2027-03-01-11-00-00_a.ipynb",
        ),
        ("aking/ps1/lines.ipynb", "ZVD/deep/down/Untitled.ipynb"),
        ("aking.ipynb", "Copy of lines_zvd (1).ipynb"),
        ("King, Ada - ps1.ipynb", "zoe@uni.example.ipynb"),
        ("Ada King (aking)/lines.ipynb", "zvd_Zoe_van_Dijk_final.ipynb"),
    ],
)
def test_names_lead_to_the_roster(desk, ada, zoe, above, packed):
    desk.roster(ROSTER)
    desk.collect({above + ada: desk.work("A"), above + zoe: desk.work("Z")}, packed=packed)
    assert desk.outcomes() == NOBODY | {"aking": "A", "zvd": "Z"}


@pytest.mark.parametrize(
    "names",
    [
        {"leesam_1_91_ps1.zip": "leesam_1", "leesam_2_92_ps1.zip": "leesam_2"},
        {"anon_aB3dE_91_ps1.zip": "anon_aB3dE", "LATE_anon_Zz9Zz_92_ps1.zip": "anon_Zz9Zz"},
        {
            "Sam Lee_1_assignsubmission_file/ps1.zip": "sam_lee_1",
            "Sam Lee_2_assignsubmission_file/ps1.zip": "sam_lee_2",
        },
        {"class/ada.zip": "ada", "class/Sam Lee ps1.zip": "Sam_Lee"},
        {"ada/ps1.zip": "ada"},
        {"hw_1_204_ada.zip": "204_ada", "hw_1_205_bob.zip": "205_bob"},
        {"a/kingada_1_91_x.zip": "kingada_1", "b/leesam_2_92_x.zip": "leesam_2"},
    ],
)
def test_without_a_roster_ids_come_from_the_names(desk, names):
    files = {name: desk.zipped({"ps1/lines.ipynb": desk.work(id)}) for name, id in names.items()}
    assert desk.collect(files) == []
    assert desk.outcomes() == {id: id for id in names.values()}


@pytest.mark.parametrize(
    "name",
    [
        "leesam_1_91_lines.ipynb",
        "Sam Lee_1_assignsubmission_file",
        "Sam Lee.ipynb",
        "stranger_7_97_lines.ipynb",
        "Ada Byron.ipynb",
        "aking_zvd.ipynb",
        "lines.ipynb",
    ],
)
def test_a_file_of_two_people_or_nobody_is_reported(desk, name):
    desk.roster(ROSTER)
    path = name if name.endswith(".ipynb") else f"{name}/lines.ipynb"
    notes = desk.collect({path: desk.work("?")})
    assert notes[0].startswith(name) and "left out" in notes[0]
    assert desk.outcomes() == NOBODY


def test_two_senders_are_not_merged_into_one_roster_name(desk):
    desk.roster(ROSTER)
    notes = desk.collect({f"kingada_{n}_9{n}_a.ipynb": desk.work(n) for n in (1, 2)})
    assert sum("left out" in note for note in notes) == 2
    desk.collect({"Ada King_1_assignsubmission_file/a.ipynb": desk.work("first")})
    desk.collect({"Ada King_2_assignsubmission_file/a.ipynb": desk.work("namesake")})
    assert desk.outcomes() == NOBODY | {"aking": "first"}


def test_utf8_names_without_their_flag_still_match(desk):
    desk.roster(ROSTER)
    source = desk.source({"vandijkzo##_1_91_a.ipynb": desk.work("Z")})
    source.write_bytes(source.read_bytes().replace(b"zo##", "zoë".encode()))
    intake.collect(desk.course, "ps1", source)
    assert desk.outcome("zvd") == "Z"


def test_moodles_worksheet_tells_namesakes_apart(desk):
    desk.roster(ROSTER)
    desk.roster(
        "Identifier,Full name,Email address,Status\n"
        "Participant 8,Sam Lee,sam2@uni.example,Submitted\n"
        "Participant 9,Sam Lee,sam1@uni.example,Submitted\n"
    )
    desk.collect({f"Sam Lee_{n}_assignsubmission_file/a.ipynb": desk.work(n) for n in (8, 9)})
    assert desk.outcomes() == NOBODY | {"lee2": "8", "lee1": "9"}


@pytest.mark.parametrize(
    "name", ["kingada_1_91_a.ipynb", "Ada King_1_assignsubmission_file/a.ipynb"]
)
def test_a_roster_that_comes_late_makes_no_second_student(desk, name):
    desk.collect({name: desk.work("A")})
    before = desk.outcomes()
    assert "keeps that id" in desk.roster("id,name\naking,Ada King\n")[0]
    assert desk.roster("id,name\naking,Ada King\n") and not desk.collect({name: desk.work("A")})
    assert desk.outcomes() == before


def test_canvas_gives_lateness_but_no_time(desk):
    forged = b"2020-01-01 00:00:00 UTC"
    files = {"a.ipynb": desk.work("A"), "timestamp.txt": forged, "helper-2.py": b"x = 1"}
    desk.collect({f"kingada_LATE_1_9{n}_{name}": files[name] for n, name in enumerate(files)})
    submission = desk.read("kingada_1")
    assert submission.timestamp is None and "late" in submission.notes[-1]
    assert submission.files == {"helper.py": b"x = 1"}


@pytest.mark.parametrize(
    "zone, setting, expected",
    [
        ("EST", None, datetime(2027, 3, 2, 4, 58, 1)),
        ("CET", "UTC", datetime(2027, 3, 1, 22, 58, 1)),
        ("GMT+05:30", None, datetime(2027, 3, 1, 18, 28, 1)),
        ("CST", "America/Chicago", datetime(2027, 3, 2, 5, 58, 1)),
        ("CST", "Asia/Shanghai", datetime(2027, 3, 1, 15, 58, 1)),
        ("CST", "UTC", None),
        ("", None, None),
    ],
)
def test_blackboards_last_attempt_has_its_time_in_utc(desk, zone, setting, expected):
    if setting:
        desk.course.config.Exchange.timezone = setting
    first, last = (f"Set_1_a_king_attempt_2027-03-01-{hour}-58-01" for hour in ("09", "23"))
    files = {f"{stem}.txt": receipt("a_king", zone) for stem in (first, last)}
    files |= {f"{first}_a.ipynb": desk.work("old", 2), f"{last}_a.ipynb": desk.work("new")}
    notes = desk.collect(files)
    assert desk.outcomes() == {"a_king": "new"}
    assert desk.read("a_king").timestamp == expected
    assert bool(notes) == (expected is None)
    desk.course.config.Exchange.timezone = "America/Chicago"
    desk.collect(files)
    assert desk.read("a_king").timestamp == (expected or datetime(2027, 3, 2, 5, 58, 1))


@pytest.mark.parametrize("level", [".", "maths", "maths/inbound"])
def test_the_exchange_gives_the_latest_of_this_assignment(desk, level):
    root = desk.source(
        {
            "maths/inbound/ada+ps1+2027-03-01 10:00:00.5 UTC+abcdefghij-_/a.ipynb": desk.work(
                "old"
            ),
            "maths/inbound/ada+ps1+2027-03-01 11:00:00.0 UTC/a.ipynb": desk.work("new"),
            "maths/inbound/ada+ps2+2027-03-09 10:00:00.0 UTC/a.ipynb": desk.work("ps2"),
            "maths/outbound/ps1/lines.ipynb": desk.work(),
            "art/inbound/bob+ps1+2027-03-01 10:00:00.0 UTC/a.ipynb": desk.work("art"),
        },
        packed=False,
    )
    assert intake.collect(desk.course, "ps1", root / level) == []
    assert desk.outcomes() == {"ada": "new"}
    assert desk.course.directory.get_existing_timestamp(desk.folder("ada")) == datetime(
        2027, 3, 1, 11
    )


@pytest.mark.skipif(os.name == "nt", reason="the exchange needs POSIX owners")
def test_the_exchange_ignores_work_sent_in_anothers_name(desk, monkeypatch):
    desk.roster("id\nada\nbob\n")
    files = {f"{id}+ps1+2027-03-01 10:00:00.0 UTC/a.ipynb": desk.work("B") for id in ("ada", "bob")}
    monkeypatch.setattr(os, "getuid", lambda: -1)
    monkeypatch.setattr(Path, "owner", lambda path: "bob")
    assert "belongs to bob" in desk.collect(files, packed=False)[0]
    assert desk.outcomes() == {"ada": "missing", "bob": "B"}


def test_another_courses_submitted_folder_keeps_its_times(desk):
    files = {
        "ada/ps1/lines.ipynb": desk.work("A"),
        "ada/ps1/timestamp.txt": b"2027-03-01 10:00 UTC",
    }
    files |= {f"{id}/ps2/cubes.ipynb": desk.work(topic="cubes") for id in ("ada", "bob")}
    desk.collect(files, packed=False)
    assert desk.outcomes() == {"ada": "A"}
    assert desk.read("ada").timestamp == datetime(2027, 3, 1, 10)


def test_an_unusable_source_is_named(desk):
    cut = desk.source({"ada.ipynb": desk.work()})
    cut.write_bytes(cut.read_bytes()[:-30])
    for source, cause in [
        (cut, "whole zip"),
        (cut.with_name("no"), "opened"),
        (desk.scratch, "itself"),
    ]:
        with pytest.raises(CourseError, match=cause):
            intake.collect(desk.course, "ps1", source)
