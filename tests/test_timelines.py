"""The timelines that hemhaw cut writes for editors."""

import io
import struct
from fractions import Fraction
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

import av
import numpy as np
import opentimelineio as otio
import pycmx
import pytest
import rpp

import hemhaw
from hemhaw import HemhawError
from hemhaw.api.cut import Edit
from media_tools import NTSC, RATE, film, write

CUTS = [Edit(1.01, 2.0, "cut"), Edit(2.5, 2.51, "cut"), Edit(3.0, 3.5, "cut"), Edit(4, 5, "keep")]
KEPT = [(0, 26), (50, 75), (87, 150)]  # the frames that CUTS leave of 6 s at 25 a second
SUFFIXES = (".edl", ".fcpxml", ".xml", ".rpp")


def edl_clips(path, fps):
    """As OpenTimelineIO reads them, for each kind of track."""
    timeline = otio.adapters.read_from_file(str(path), rate=float(fps))
    return {
        track.kind: [(one.source_range.start_time.value, one.source_range.end_time_exclusive().value) for one in track]
        for track in timeline.tracks
    }


def fcpxml_clips(path):
    root = ElementTree.parse(path).getroot()
    frame, at, clips = Fraction(root.find("resources/format").get("frameDuration")[:-1]), 0, []
    for clip in root.iter("asset-clip"):
        offset, start, length = (Fraction(clip.get(key)[:-1]) / frame for key in ("offset", "start", "duration"))
        assert offset == at
        clips.append((start, start + length))
        at += length
    return clips


def timeline(paths, suffix, cuts=CUTS, **options):
    """The path of the timeline of one file, or of a list of them."""
    is_production = isinstance(paths, list)
    path = (paths[0] if is_production else paths).with_name(f"out{suffix}")
    hemhaw.cut(paths, path, cuts=cuts, force=True, **options, **({"together": True} if is_production else {}))
    return path


def silence(path, seconds=6, channels=1, rate=RATE, **options):
    return write(path, np.zeros((channels, round(seconds * rate))), rate, **options)


def stamped_film(path, timecode, fps=25, seconds=6):
    return film(path, seconds, fps, prepare=lambda output, _: output.metadata.update(timecode=timecode))


def broadcast_wav(path, time_reference):
    def prepare(output):
        output.container_options["write_bext"] = "1"
        output.metadata["time_reference"] = str(time_reference)

    return silence(path, rate=48000, prepare=prepare)


def shaped_film(path, width, height, pixel_aspect=1, degrees=0, fields=""):
    with av.open(str(path), "w") as output:
        options = {"preset": "ultrafast"} | ({"x264-params": f"{fields}=1", "flags": "+ildct"} if fields else {})
        video = output.add_stream("libx264", 25, options, width=width, height=height)
        video.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        video.codec_context.field_order = {"": 1, "tff": 2, "bff": 3}[fields]
        video.set_display_rotation(degrees)
        audio = output.add_stream("pcm_s16le", RATE, layout="mono")
        picture = av.VideoFrame.from_ndarray(np.zeros((height * 3 // 2, width), np.uint8), "yuv420p")
        for picture.pts in range(2):
            output.mux(video.encode(picture))
        output.mux(video.encode(None) + silent_packets(audio, 0.08))
    return path


def silent_packets(stream, seconds):
    samples = np.zeros((1, round(seconds * RATE) * stream.channels), np.int16)
    frame = av.AudioFrame.from_ndarray(samples, "s16", stream.layout.name)
    frame.rate, frame.pts = RATE, 0
    return stream.encode(frame) + stream.encode(None)


def several_tracks(path, *layouts):
    with av.open(str(path), "w") as output:
        for stream in [output.add_stream("pcm_s16le", RATE, layout=layout) for layout in layouts]:
            output.mux(silent_packets(stream, 6))
    return path


def seconds(element, key):
    return Fraction(element.get(key)[:-1])


def edl_edits(path):
    """As pycmx reads them, by their columns."""
    edl = pycmx.parse_cmx3600(io.StringIO(path.read_text("utf-8")))
    assert not any(line.content for line in edl.unrecognized_statements)
    return [edit for event in edl.events for edit in event.edits]


# Each of the next four gives, for each track, the (position, source start, length) in frames of what is seen or heard.


def edl_tracks(path, fps=25):
    tracks = {}
    for edit in edl_edits(path):
        stamps = edit.record_in, edit.record_out, edit.source_in, edit.source_out
        position, end, start, stop = (otio.opentime.from_timecode(one, float(fps)).value for one in stamps)
        assert end - position == stop - start > 0
        for channel in ["V"] * edit.channels.video + [f"A{number}" for number in edit.channels.channels]:
            tracks.setdefault((edit.clip_name, channel), []).append((position, start, stop - start))
    return tracks


def otio_tracks(path, fps=25):
    read = otio.adapters.read_from_file(str(path), "fcp_xml" if path.suffix == ".xml" else "fcpx_xml")
    tracks = []
    for track in (read if path.suffix == ".xml" else read[0]).tracks:
        clips = [one for one in track.find_clips() if one.metadata.get("fcp_xml", {}).get("enabled") != "FALSE"]
        times = [(one.range_in_parent().start_time, one.source_range.start_time, one.duration()) for one in clips]
        tracks.append((clips[0].name, [tuple(round(time.value_rescaled_to(fps)) for time in row) for row in times]))
    return tracks


def fcpxml_tracks(path, fps=25):
    """By name and lane. OpenTimelineIO takes no notice of disabled clips."""
    tracks = {}
    for parent in ElementTree.parse(path).find(".//spine"):
        shift = seconds(parent, "offset") - seconds(parent, "start")
        for clip in [parent, *parent.iterfind("*[@lane]")]:
            if clip.tag != "gap" and clip.get("enabled") != "0":
                position = seconds(clip, "offset") + (0 if clip is parent else shift)
                times = tuple(time * fps for time in (position, seconds(clip, "start"), seconds(clip, "duration")))
                tracks.setdefault((clip.get("name"), int(clip.get("lane", 0))), []).append(times)
    return tracks


def reaper_tracks(path, rate=25):
    """By name, with each join at the middle of its crossfade."""
    tracks = {}
    for track in rpp.loads(path.read_text("utf-8")).findall("TRACK"):
        clips = []
        for item in track.findall("ITEM"):
            position, start, length = (float(item.find(key)[1]) for key in ("POSITION", "SOFFS", "LENGTH"))
            overlap = max(0, clips[-1][0] + clips[-1][2] - position) if clips else 0
            if overlap:
                clips[-1][2] -= overlap / 2
            if item.find("MUTE")[1] == "0":
                clips.append([position + overlap / 2, start + overlap / 2, length - overlap / 2])
        tracks[track.find("NAME")[1]] = [tuple(round(time * rate, 4) for time in clip) for clip in clips]
    return tracks


def sequence_formats(source, **options):
    """The FCPXML's and the xmeml's."""
    fcpxml, xmeml = (ElementTree.parse(timeline(source, suffix, [], **options)) for suffix in (".fcpxml", ".xml"))
    format = fcpxml.find(f"resources/format[@id='{fcpxml.find('.//sequence').get('format')}']")
    return format, xmeml.find("sequence/media/video/format/samplecharacteristics")


def sequence_rate(source, **options):
    fcpxml, xmeml = sequence_formats(source, **options)
    rate = (
        int(xmeml.findtext("rate/timebase")) * {"TRUE": Fraction(1000, 1001), "FALSE": 1}[xmeml.findtext("rate/ntsc")]
    )
    assert rate == 1 / seconds(fcpxml, "frameDuration")
    return rate


def end_to_end(spans, first=0):
    positions = np.cumsum([0, *(stop - start for start, stop in spans)]).tolist()
    return [(position, first + start, stop - start) for position, (start, stop) in zip(positions, spans, strict=False)]


@pytest.mark.parametrize(
    ("fps", "timecode", "clips"),
    [
        (25, "", [(0, 26), (50, 75), (87, 150)]),
        (25, "10:00:00:00", [(0, 26), (50, 75), (87, 150)]),
        (NTSC, "", [(0, 31), (59, 90), (104, 179)]),
        (NTSC, "01:08:58;00", [(0, 31), (59, 90), (104, 179)]),
        (NTSC, "01:09:58;00", [(0, 31), (59, 90), (104, 179)]),
    ],
)
def test_timelines_cut_on_whole_frames_from_the_medias_timecode(tmp_path, fps, timecode, clips):
    tags = {"timecode": timecode} if timecode else {}
    source = film(tmp_path / "in.mov", 6, fps, prepare=lambda output, _: output.metadata.update(tags))
    first = otio.opentime.from_timecode(timecode or "00:00:00:00", float(fps)).value
    clips = [(first + start, first + stop) for start, stop in clips]
    for name in ("out.edl", "out.fcpxml"):
        hemhaw.cut(source, tmp_path / name, cuts=CUTS)
    assert edl_clips(tmp_path / "out.edl", fps) == {"Video": clips, "Audio": clips}
    assert fcpxml_clips(tmp_path / "out.fcpxml") == clips


def test_timelines_of_sound_alone_with_an_awkward_name(tmp_path):
    hemhaw.cut(film(tmp_path / "in.mov", 6), source := tmp_path / 'a <b> & "c"\né.wav', cuts=[])
    hemhaw.cut(source, tmp_path / "out.edl", cuts=CUTS)
    hemhaw.cut(source, tmp_path / "out.fcpxml", cuts=CUTS, frame_rate=29.97)
    assert edl_clips(tmp_path / "out.edl", 30) == {"Audio": [(0, 31), (60, 90), (105, 180)]}
    assert fcpxml_clips(tmp_path / "out.fcpxml") == [(0, 31), (59, 90), (104, 179)]
    asset = ElementTree.parse(tmp_path / "out.fcpxml").find("resources/asset")
    assert (asset.get("src"), asset.get("hasVideo")) == (source.as_uri(), "0")


def test_opentimelineio_reads_the_fcpxml(tmp_path):
    hemhaw.cut(film(tmp_path / "in.mov", 6, 25), tmp_path / "out.fcpxml", cuts=CUTS)
    clips = otio.adapters.read_from_file(str(tmp_path / "out.fcpxml")).find_clips()
    assert [(one.source_range.start_time.value, one.duration().value) for one in clips] == [(0, 26), (50, 25), (87, 63)]


def test_opentimelineio_reads_premieres_xml(tmp_path):
    path = timeline(stamped_film(tmp_path / "in.mov", "10:00:00:00"), ".xml")
    assert otio_tracks(path) == [("in.mov", end_to_end(KEPT, 900000))] * 2
    picture, sound = ElementTree.parse(path).iter("track")
    assert picture.find("transitionitem") is None
    fades = [[one.findtext(key) for key in ("start", "end", "alignment")] for one in sound.iter("transitionitem")]
    assert fades == [["25", "27", "center"], ["50", "52", "center"]]
    for one, other in zip(picture.iter("clipitem"), sound.iter("clipitem"), strict=True):
        links = [[link.text for link in item.iter("linkclipref")] for item in (one, other)]
        assert links == [[one.get("id"), other.get("id")]] * 2


def test_reaper_cuts_to_the_sample_with_crossfades_that_keep_the_length(tmp_path):
    cuts = [Edit(0, 0.25, "cut"), Edit(1.0001, 2.0003, "cut"), Edit(2.5, 2.51, "cut"), Edit(5.5, 6, "cut")]
    path = timeline(silence(tmp_path / "in.wav", rate=44100), ".rpp", cuts)
    assert reaper_tracks(path, 44100) == {"in.wav": end_to_end([(11025, 44104), (88213, 110250), (110691, 242550)])}
    items = rpp.loads(path.read_text()).findall(".//ITEM")
    fades = [[float(item.find(key)[2]) for key in ("FADEIN", "FADEOUT")] for item in items]
    assert fades == [[0.01, 0.02], [0.02, 0.02], [0.02, 0.01]]


@pytest.mark.parametrize(
    ("name", "codec", "kind"),
    [("a.flac", "flac", "FLAC"), ("a.ogg", "libopus", "OPUS"), ("a.mp3", "mp3", "MP3"), ("a.m4a", "aac", "VIDEO")],
)
def test_reaper_is_told_the_kind_of_file(tmp_path, name, codec, kind):
    path = timeline(silence(tmp_path / name, 1, codec=codec), ".rpp", [])
    assert rpp.loads(path.read_text()).find(".//SOURCE").attrib == [kind]


def test_a_production_stays_in_step_and_a_mute_reaches_one_file(tmp_path, caplog):
    files = [silence(tmp_path / "host.wav", 8), silence(tmp_path / "guest.wav", 4), film(tmp_path / "cam.mov", 6, 25)]
    cuts = [Edit(1, 2, "cut"), Edit(2.6, 3, "mute", recording="guest"), Edit(6.4, 7, "cut")]
    host, cam = end_to_end([(0, 25), (50, 160), (175, 200)]), end_to_end([(0, 25), (50, 150)])
    guest = [(0, 0, 25), (25, 50, 15), (50, 75, 25)]
    edl, fcpxml, xmeml, reaper = (timeline(files, suffix, cuts) for suffix in SUFFIXES)
    expected = {("host.wav", "A1"): host, ("guest.wav", "A2"): guest, ("cam.mov", "V"): cam, ("cam.mov", "A3"): cam}
    assert edl_tracks(edl) == expected
    assert {edit.source for edit in edl_edits(edl)} == {"HOST", "GUEST", "CAM"}
    assert fcpxml_tracks(fcpxml) == {("cam.mov", 0): cam, ("host.wav", -1): host, ("guest.wav", -2): guest}
    assert dict(otio_tracks(fcpxml)) == {"cam.mov": cam, "host.wav": host, "guest.wav": sorted([*guest, (40, 65, 10)])}
    assert otio_tracks(xmeml) == [("cam.mov", cam), ("host.wav", host), ("guest.wav", guest), ("cam.mov", cam)]
    assert reaper_tracks(reaper) == {"host.wav": host, "guest.wav": guest, "cam.mov": cam}
    assert not caplog.text


def test_muting_leaves_the_picture_whole_and_fades_the_sound(tmp_path):
    source, picture, sound = film(tmp_path / "in.mov", 6, 25), [(0, 0, 150)], [(0, 0, 25), (50, 50, 100)]
    edl, fcpxml, xmeml, reaper = (timeline(source, suffix, [Edit(1, 2, "cut")], mute=True) for suffix in SUFFIXES)
    assert edl_tracks(edl) == {("in.mov", "V"): picture, ("in.mov", "A1"): sound}
    assert fcpxml_tracks(fcpxml) == {("in.mov", 0): picture, ("in.mov", -1): sound}
    assert otio_tracks(xmeml) == [("in.mov", picture), ("in.mov", sound)]
    assert reaper_tracks(reaper) == {"in.mov (picture)": picture, "in.mov": sound}
    assert rpp.loads(reaper.read_text()).find("TRACK/ITEM/SOURCE").find("AUDIO") == ["AUDIO", "0"]
    assert [one.text for one in ElementTree.parse(xmeml).iter("alignment")] == ["end-black", "start-black"]
    lane = ElementTree.parse(fcpxml).findall(".//clip[audio]")
    assert [[fade.tag for fade in clip.iterfind("adjust-volume/param/*")] for clip in lane] == [
        ["fadeOut"],
        [],
        ["fadeIn"],
    ]


def test_a_mute_reaches_one_channel_of_one_track(tmp_path):
    source = several_tracks(tmp_path / "in.mov", "stereo", "stereo")
    whole, muted = [(0, 0, 180)], [(0, 0, 30), (60, 60, 120)]
    edl, fcpxml, xmeml, reaper = (timeline(source, suffix, [Edit(1, 2, "mute", channels=(4,))]) for suffix in SUFFIXES)
    assert edl_tracks(edl, 30) == {("in.mov", f"A{n}"): muted if n == 4 else whole for n in (1, 2, 3, 4)}

    assert fcpxml_tracks(fcpxml, 30) == {("in.mov", 0): whole, ("in.mov", -1): whole, ("in.mov", -2): muted}
    components = {tuple(map(one.get, ("srcID", "srcCh", "outCh"))) for one in ElementTree.parse(fcpxml).iter("audio")}
    assert components == {("1", "1, 2", None), ("2", "1", "L"), ("2", "2", "R")}

    assert [clips for _, clips in otio_tracks(xmeml, 30)] == [whole, whole, muted]  # it reads a stereo pair as one
    items = [track.find("clipitem") for track in ElementTree.parse(xmeml).iter("track")]
    channels = [(item.findtext("sourcetrack/trackindex"), item.findtext(".//parameter/value")) for item in items]
    assert channels == [("1", "-1"), ("2", "1"), ("3", "-1"), ("4", "1")]

    names = [f"in.mov (channel {number})" for number in ("1+2", "3", "4")]
    assert reaper_tracks(reaper, 30) == dict(zip(names, [whole, whole, muted], strict=True))
    tracks = rpp.loads(reaper.read_text()).findall("TRACK")
    channels = [(track.find("ITEM").find("CHANMODE")[1], track.find("VOLPAN")[2]) for track in tracks]
    assert channels == [("0", "0"), ("3", "-1"), ("4", "1")]
    assert [track.find("ITEM/SOURCE").find("AUDIO") for track in tracks] == [None, ["AUDIO", "2"], ["AUDIO", "2"]]


def test_an_edl_names_what_it_cannot_hold_and_the_others_hold_it(tmp_path, caplog):
    files = [film(tmp_path / f"camera_one_{take}.mov", 6, 25) for take in "ab"] + [silence(tmp_path / "bl.wav", 6, 3)]
    edits = edl_edits(timeline(files, ".edl", []))
    channels = [(edit.source, edit.channels.video, sorted(edit.channels.channels)) for edit in edits]
    assert channels == [("CAMERAON", True, [1]), ("CAMERAO2", False, [2]), ("BL2", False, [3, 4])]
    assert "leaves out the picture of camera_one_b.mov, channel 3 of bl.wav" in caplog.text
    assert [lane for _, lane in fcpxml_tracks(timeline(files, ".fcpxml"))] == [0, 1, -1]
    assert len(otio_tracks(timeline(files, ".xml"))) == 2 + 5
    assert len(reaper_tracks(timeline(files, ".rpp"))) == 2 + 3


def test_cameras_of_two_rates_keep_their_own_timecode_and_speed(tmp_path, caplog):
    files = [stamped_film(tmp_path / "a.mov", "01:00:00:00"), stamped_film(tmp_path / "b.mov", "02:00:00:12", 24)]
    fcpxml, xmeml = (timeline(files, suffix) for suffix in (".fcpxml", ".xml"))
    second = end_to_end(KEPT, Fraction(14401, 2) * 25)
    assert fcpxml_tracks(fcpxml) == {("a.mov", 0): end_to_end(KEPT, 90000), ("b.mov", 1): second}
    assert [one.get("scaleEnabled") for one in ElementTree.parse(fcpxml).iter("conform-rate")] == ["0"] * 3
    stamps = ElementTree.parse(xmeml).findall(".//file/timecode")
    assert [(one.findtext("string"), one.findtext("rate/timebase")) for one in stamps] == [
        ("01:00:00:00", "25"),
        ("02:00:00:12", "24"),
    ]
    assert sequence_rate(files, frame_rate=24) == 24
    timeline(files, ".edl")
    assert "b.mov: an EDL has one frame rate" in caplog.text


def test_late_sound_moves_nothing(tmp_path):
    source = film(tmp_path / "in.mov", 5, 25, sound_start=1, numbers=range(150))
    assert edl_tracks(timeline(source, ".edl")) == {("in.mov", track): end_to_end(KEPT) for track in ("V", "A1")}


def test_a_late_picture_is_counted_from_its_first_frame_and_stays_in_step(tmp_path, caplog):
    files = [film(tmp_path / "cam.mkv", 6, 25, numbers=range(50, 150)), silence(tmp_path / "host.wav")]
    cuts = [Edit(0.4, 1, "cut"), Edit(3, 4, "cut")]
    cam, host = [(35, 0, 25), (60, 50, 50)], end_to_end([(0, 10), (25, 75), (100, 150)])
    assert fcpxml_tracks(timeline(files, ".fcpxml", cuts)) == {("cam.mkv", 0): cam, ("host.wav", -1): host}
    assert otio_tracks(timeline(files, ".xml", cuts)) == [("cam.mkv", cam), ("cam.mkv", cam), ("host.wav", host)]
    assert edl_tracks(timeline(files[0], ".edl", cuts))["cam.mkv", "V"] == end_to_end([(0, 25), (50, 100)])
    assert "leaves out the 2.00 s before its first picture" in caplog.text


@pytest.mark.parametrize(
    ("shape", "fcpxml", "xmeml"),
    [
        ((64, 32, 1, 90), "32 64 - - -", "32 64 square FALSE none"),
        ((64, 32, 1, -90), "32 64 - - -", "32 64 square FALSE none"),
        ((64, 32, 1, 180), "64 32 - - -", "64 32 square FALSE none"),
        ((1440, 1080, "4/3", 0, "tff"), "1440 1080 4 3 upper first", "1440 1080 HD-(1440x1080) FALSE upper"),
        ((720, 480, "8/9", 0, "bff"), "720 480 8 9 lower first", "720 480 NTSC-601 FALSE lower"),
        ((720, 576, "64/45"), "720 576 64 45 -", "720 576 PAL-601 TRUE none"),
        ((64, 32, 2), "64 32 2 1 -", "128 32 square FALSE none"),
        ((64, 32, "1/2", 90), "32 64 2 1 -", "64 64 square FALSE none"),
    ],
)
def test_the_sequence_has_the_pictures_shape(tmp_path, shape, fcpxml, xmeml):
    one, other = sequence_formats(shaped_film(tmp_path / "in.mov", *shape))
    assert " ".join(one.get(key, "-") for key in ("width", "height", "paspH", "paspV", "fieldOrder")) == fcpxml
    assert (
        " ".join(map(other.findtext, ("width", "height", "pixelaspectratio", "anamorphic", "fielddominance"))) == xmeml
    )


def test_dv_is_interlaced_though_its_container_does_not_say_so(tmp_path):
    with av.open(str(source := tmp_path / "in.avi"), "w") as output:
        video = output.add_stream("dvvideo", 25, width=720, height=576, pix_fmt="yuv420p")
        audio = output.add_stream("pcm_s16le", RATE, layout="mono")
        output.mux(video.encode(av.VideoFrame(720, 576, "yuv420p")) + video.encode(None) + silent_packets(audio, 0.04))
    assert sequence_formats(source)[0].get("fieldOrder") == "lower first"


@pytest.mark.parametrize(
    ("samples", "fps", "timecode"),
    [
        (1728000000, 25, "10:00:00:00"),
        (1728000000 + 1920 * 3 + 1500, 25, "10:00:00:03"),
        (1729728000, 29.97, "10:00:00:00"),  # as a recorder that is set to 29.97 stamps it
        (1729728000 + 3203, 29.97, "10:00:00:02"),
        (1729728000, 23.976, "10:00:00:00"),
    ],
)
def test_a_broadcast_wav_starts_at_its_time_reference(tmp_path, samples, fps, timecode):
    source = broadcast_wav(tmp_path / "in.wav", samples)
    edl, fcpxml, xmeml = (timeline(source, suffix, frame_rate=fps) for suffix in SUFFIXES[:3])
    assert edl_edits(edl)[0].source_in == ElementTree.parse(xmeml).findtext(".//file/timecode/string") == timecode
    starts = [seconds(ElementTree.parse(fcpxml).find(f".//{tag}"), "start") for tag in ("asset", "asset-clip")]
    assert starts == [Fraction(samples, 48000)] * 2


@pytest.mark.parametrize(("fps", "rate", "source_in"), [(30, NTSC, "01:01:00;03"), (60, 2 * NTSC, "01:01:00;05")])
def test_drop_frame_timecode_means_an_ntsc_rate(tmp_path, fps, rate, source_in):
    source = stamped_film(tmp_path / "in.mov", "01:00:58;02", fps, seconds=3)
    assert sequence_rate(source) == sequence_rate(source, frame_rate=fps) == rate
    path = timeline(source, ".edl", [Edit(0, 2, "cut")])
    assert "FCM: DROP FRAME" in path.read_text()
    assert edl_edits(path)[0].source_in == source_in


def test_an_edl_says_where_its_sources_count_differently(tmp_path):
    files = [stamped_film(tmp_path / f"{n}.mov", one, NTSC, 1) for n, one in enumerate(["01:00:00;00", "01:00:00:00"])]
    lines = timeline(files, ".edl", []).read_text().splitlines()
    modes = [line if line.startswith("FCM") else line.split()[4] for line in lines if line.startswith(("FCM", "00"))]
    assert modes == ["FCM: DROP FRAME", "01:00:00;00", "FCM: NON-DROP FRAME", "01:00:00:00"]


def test_final_cut_counts_from_0_where_only_sonys_track_has_the_timecode(tmp_path, caplog):
    source = stamped_film(tmp_path / "in.mov", "01:00:00:00")
    data = bytearray(source.read_bytes().replace(b"tmcd", b"rtmd"))
    # The track's one sample moves to the end of the file, and grows to hold hours, minutes, seconds, a flag and frames.
    struct.pack_into(">I", data, data.rindex(b"stco") + 12, len(data) + 8)
    source.write_bytes(data + struct.pack(">I4s13x5B", 26, b"free", 10, 20, 30, 0, 5))
    first = ((10 * 60 + 20) * 60 + 30) * 25 + 5
    assert edl_tracks(timeline(source, ".edl"))["in.mov", "V"] == end_to_end(KEPT, first)
    assert otio_tracks(timeline(source, ".xml"))[0][1] == end_to_end(KEPT, first)
    assert fcpxml_clips(path := timeline(source, ".fcpxml")) == KEPT
    assert seconds(ElementTree.parse(path).find(".//asset"), "start") == 0
    assert "Final Cut Pro can't see its timecode" in caplog.text


@pytest.mark.parametrize(
    ("name", "fps", "numbers", "rate"),
    [
        ("dropped.mov", 30, [n for n in range(120) if n != 70], 30),
        ("dropped.mkv", NTSC, [n for n in range(120) if n % 50 != 7], NTSC),
        ("jitter.mov", 600, [24 * n + (0, 7, 3)[n % 3] for n in range(100)], 25),
        ("slides.mov", 2, [0, 1, 4, 7], 30),
        ("slow.mov", 2, None, 30),
        ("fast.mov", 100, None, 50),
        ("still.mov", 25, [0], 30),
    ],
)
def test_odd_and_variable_frame_rates_give_a_standard_sequence(tmp_path, name, fps, numbers, rate):
    source = film(tmp_path / name, 4, fps, numbers=numbers)
    assert sequence_rate(source) == rate
    assert edl_tracks(timeline(source, ".edl", [Edit(1, 2, "cut")], frame_rate=24), 24)[name, "A1"][1][:2] == (24, 48)


def test_a_steady_rate_is_known_through_rounded_timestamps_and_cannot_be_changed(tmp_path):
    source = film(tmp_path / "in.mkv", 2, Fraction(24000, 1001))
    assert sequence_rate(source) == Fraction(24000, 1001)
    with pytest.raises(HemhawError, match=r"frame rate of its own, 23\.976"):
        timeline(source, ".edl", [], frame_rate=25)


def test_thousands_of_events_keep_their_columns(tmp_path, caplog):
    source, cuts = silence(tmp_path / "in.wav", 101), [Edit(n / 10, n / 10 + 0.04, "cut") for n in range(1, 1010)]
    path = timeline(source, ".edl", cuts, frame_rate=50)
    events = [line for line in path.read_text().splitlines() if line[:1].isdigit()]
    assert {(line.index("IN"), len(line)) for line in events} == {(5, 76)}
    assert [line[:3] for line in events[997:1001]] == ["998", "999", "001", "002"]
    assert edl_clips(path, 50) == {"Audio": [(0, 5), *((5 * n + 2, 5 * n + 5) for n in range(1, 1010))]}
    assert "numbers of these 1010 start again" in caplog.text


def test_timecode_past_midnight(tmp_path):
    source, cuts = stamped_film(tmp_path / "in.mov", "23:59:58:00"), [Edit(3, 4, "cut")]
    day = 24 * 3600 * 25
    assert edl_clips(timeline(source, ".edl", cuts), 25)["Video"] == [(day - 50, day), (0, 25), (50, 100)]
    assert fcpxml_clips(timeline(source, ".fcpxml", cuts)) == [(day - 50, day + 25), (day + 50, day + 100)]
    assert otio_tracks(timeline(source, ".xml", cuts))[0][1] == end_to_end([(0, 75), (100, 150)], day - 50)


@pytest.mark.parametrize(
    ("name", "shown", "is_spelled"),
    [
        ('é 100% #1 <a> & "b"?\u202f.wav', 'é 100% #1 <a> & "b"?\u202f.wav', True),
        ('"it\'s".wav', '"it\'s".wav', True),
        ("a\n002  AX\r>\x01\u2028.wav", "a_002  AX_>__.wav", False),
        ("a \"'`.wav", "a \"'`.wav", False),
    ],
)
def test_odd_names_stay_text(tmp_path, caplog, name, shown, is_spelled):
    source = silence(tmp_path / "in.wav").rename(tmp_path / name)
    edl, fcpxml, xmeml, reaper = (timeline(source, suffix, []) for suffix in SUFFIXES)
    assert [edit.clip_name for edit in edl_edits(edl)] == [shown]
    assert [one for one, _ in otio_tracks(fcpxml) + otio_tracks(xmeml)] == [shown] * 2
    urls = ElementTree.parse(fcpxml).find(".//asset").get("src"), ElementTree.parse(xmeml).findtext(".//pathurl")
    assert [(url.netloc, unquote(url.path)) for url in map(urlparse, urls)] == [
        ("", str(source)),
        ("localhost", str(source)),
    ]
    _, file = rpp.loads(reaper.read_text("utf-8")).find("TRACK/ITEM/SOURCE").find("FILE")
    assert (file == str(source)) == is_spelled == ("can't spell this path" not in caplog.text)


def test_cuts_shorter_than_a_frame_are_counted_in_a_warning(tmp_path, caplog):
    timeline(silence(tmp_path / "in.wav"), ".xml")
    assert "leaves out 1 of the cuts and mutes" in caplog.text


@pytest.mark.parametrize(
    ("suffix", "cuts", "fps", "message"),
    [
        (".edl", [], 12.5, "no timecode for 12.5 frames"),
        (".edl", [], 120, "no timecode for 120 frames"),
        (".xml", [], 12.5, "can't hold 12.5 frames"),
        (".edl", [Edit(0, 1.01, "mute")], 25, "all of the sound is muted"),
        (".fcpxml", [Edit(0, 1, "cut")], 25, "not even a frame"),
    ],
)
def test_what_a_format_cannot_say_is_refused(tmp_path, suffix, cuts, fps, message):
    with pytest.raises(HemhawError, match=message):
        timeline(silence(tmp_path / "in.wav", 1.01), suffix, cuts, frame_rate=fps)
