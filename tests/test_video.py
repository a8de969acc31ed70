"""Files and picture directories yield true time and upright pixels."""

import random
import resource

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from videos import add_video_stream, draw_lamp, encode_video, make_frames, mux_frames

from buoylight import read, scan
from buoylight.errors import InputError
from buoylight.io.encoding import write_video
from buoylight.io.frames import MAX_STEP_S, Box
from buoylight.io.video import Video, open_video

GREEN = np.full((48, 64, 3), (30, 200, 110), np.uint8)
NOISE = np.random.default_rng(0).integers(255, size=(48, 64, 3), dtype=np.uint8)


def get_times(video):
    return [time_s for time_s, _ in video]


def get_first_frame(video):
    return next(iter(video))[1]


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt", "colorspace"),
    [
        ("bøje.mp4", "libx264", "yuv420p", None),
        ("bt709.mp4", "libx264", "yuv420p", "ITU709"),
        ("ten_bit.mkv", "libx264", "yuv420p10le", None),
        ("a.mov", "libx265", "yuv420p", None),
        ("a.webm", "libvpx-vp9", "yuv420p", None),
        ("a.mkv", "mjpeg", "yuvj420p", None),
        ("a.ts", "libx264", "yuv420p", None),
    ],
)
def test_codecs_give_the_same_colours_and_times(tmp_path, name, codec, pix_fmt, colorspace):
    with av.open(tmp_path / name, "w") as container:
        stream = add_video_stream(container, codec, GREEN.shape, pix_fmt)
        if colorspace:
            stream.codec_context.colorspace = 1
        frame = av.VideoFrame.from_ndarray(GREEN, "rgb24").reformat(format=pix_fmt, dst_colorspace=colorspace)
        mux_frames(stream, [(time_s, frame) for time_s in (5, 5.04, 5.08, 5.4, 5.44, 5.48)])
    video = Video(tmp_path / name)
    times_s, frames = zip(*video, strict=True)
    assert times_s == pytest.approx([0, 0.04, 0.08, 0.4, 0.44, 0.48])
    assert np.abs(np.array(frames, int) - GREEN).max() <= 4
    assert video.warning is None


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts", "a.flv"])
def test_reordered_frames_have_even_times_and_a_known_duration(tmp_path, name):
    video = Video(encode_video(tmp_path / name, make_frames(4)))
    assert get_times(video) == pytest.approx(np.arange(100) / 25)
    assert video.duration_s == pytest.approx(4, abs=0.1)
    assert video.warning is None


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_the_display_matrix_is_applied(tmp_path, degrees, is_mirrored):
    with av.open(tmp_path / "a.mov", "w") as container:
        stream = add_video_stream(container, "png", NOISE.shape, "rgb24")
        stream.set_display_rotation(degrees, hflip=is_mirrored)
        mux_frames(stream, [(0, NOISE)])
    rotated = np.rot90(NOISE, degrees // 90)  # FFmpeg rotates anticlockwise, and then mirrors
    assert np.array_equal(get_first_frame(Video(tmp_path / "a.mov")), rotated[:, ::-1] if is_mirrored else rotated)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif"])
def test_exif_orientations_match_pillow(tmp_path, suffix):
    image = Image.fromarray(cv2.GaussianBlur(NOISE[..., :1].repeat(3, -1), (3, 3), 0))
    expected = []
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        image.save(tmp_path / f"{orientation}{suffix}", exif=exif)
        with Image.open(tmp_path / f"{orientation}{suffix}") as saved:
            expected.append(np.array(ImageOps.exif_transpose(saved), int))
    for (_, frame), upright in zip(open_video(tmp_path, fps=25), expected, strict=True):
        assert np.abs(frame - upright).mean() < 2


@pytest.mark.parametrize(
    ("name", "playback_fps", "capture_fps", "real_fps"),
    [
        ("slow.mp4", 30, "120.000000", 120),
        ("slow.mkv", 24, "240", 240),
        ("time_lapse.mp4", 30, "10.000000", 10),
        ("real_time.mp4", 120, "120.000000", 120),
        ("slowed_by_darkness.mp4", 15, "30.000000", 15),
        ("zero.mp4", 30, "0", 30),
        ("text.mp4", 30, "nan", 30),
    ],
)
def test_the_capture_rate_undoes_slow_motion(tmp_path, name, playback_fps, capture_fps, real_fps):
    frames = [(index / playback_fps, GREEN) for index in range(240)]
    metadata = {"com.android.capture.fps": capture_fps}
    video = Video(encode_video(tmp_path / name, frames, "mjpeg", playback_fps, metadata))
    assert get_times(video) == pytest.approx(np.arange(240) / real_fps, abs=1e-3)
    assert video.duration_s == pytest.approx(240 / real_fps, rel=0.01)
    assert video.warning is None


@pytest.mark.parametrize(("name", "is_attached"), [("a.mp4", True), ("a.mp4", False), ("a.mkv", False)])
def test_a_larger_thumbnail_in_the_first_stream_is_ignored(tmp_path, name, is_attached):
    with av.open(tmp_path / name, "w") as container:
        thumbnail = add_video_stream(container, "mjpeg", GREEN.shape)
        if is_attached:
            thumbnail.disposition = av.stream.Disposition.attached_pic
        main_stream = add_video_stream(container, "libx264", (32, 32))
        main_stream.codec_context.time_base = thumbnail.codec_context.time_base = 1 / main_stream.codec_context.rate
        mux_frames(thumbnail, [(0, GREEN)], thumbnail.codec_context.time_base)
        mux_frames(main_stream, make_frames(2), main_stream.codec_context.time_base)
    assert [frame.shape for _, frame in Video(tmp_path / name)] == [(32, 32, 3)] * 50


@pytest.mark.parametrize(("name", "codec"), [("a.mjpeg", "mjpeg"), ("a.h264", "libx264"), ("a.mjpg", "mjpeg")])
def test_a_file_without_timestamps_needs_fps(tmp_path, command, name, codec):
    path = encode_video(tmp_path / name, make_frames(16, fps=10), codec, 10)
    status, _, (error,) = command("read", path)
    assert status == 1 and name in error and "--fps" in error
    video = Video(path, fps=10)
    assert get_times(video) == pytest.approx(np.arange(160) / 10)
    assert video.duration_s == pytest.approx(16)
    assert command("read", path, "--fps", 10)[1][0]["character"] == "Fl(2)G.5s"


def test_fps_does_not_override_timestamps(tmp_path):
    video = Video(encode_video(tmp_path / "a.mp4", make_frames(1)), fps=10)
    assert get_times(video)[-1] == pytest.approx(0.96)
    assert "--fps was ignored" in video.warning


@pytest.mark.parametrize("codec", ["libx264", "mjpeg"])
def test_damaged_packets_are_skipped_and_counted(tmp_path, codec):
    path = encode_video(tmp_path / "a.mp4", make_frames(16), codec)
    data = bytearray(path.read_bytes())
    with av.open(path) as container:
        packets = list(container.demux())
    for packet in (packets[60], packets[190]):
        data[packet.pos : packet.pos + packet.size] = b"\x7f" * packet.size
    path.write_bytes(data)
    video = Video(path)
    assert read(video).character.label == "Fl(2)G.5s"
    assert video.warning == "damaged packets skipped: 2"
    assert get_times(video)[-1] == pytest.approx(15.96)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_random_damage_gives_rising_times_or_an_input_error(tmp_path, name):
    original = encode_video(tmp_path / name, make_frames(3)).read_bytes()
    rng = random.Random(0)
    frame_counts = []
    for _ in range(25):
        data = bytearray(original)
        for start in rng.sample(range(len(data) - 8), 3):
            data[start : start + 8] = rng.randbytes(8)
        (tmp_path / name).write_bytes(data)
        try:
            times_s = get_times(Video(tmp_path / name))
        except InputError:
            continue
        assert times_s[0] == 0 and (np.diff(times_s) > 0).all()
        frame_counts.append(len(times_s))
    assert np.median(frame_counts) > 60


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_a_truncated_file_is_read_as_far_as_it_goes(tmp_path, name):
    path = encode_video(tmp_path / name, [(index / 25, NOISE) for index in range(200)], "mjpeg")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    video = Video(path)
    assert 80 < len(list(video)) < 120
    assert "truncated" in video.warning


@pytest.mark.parametrize("first_start_s", [0, 600])
def test_a_clock_reset_is_a_break(tmp_path, first_start_s):
    """Measured across the join, the flashes would form a group of three."""
    parts = [make_frames(11.5, start_s=first_start_s), make_frames(11.5)]
    data = [encode_video(tmp_path / f"{index}.ts", part).read_bytes() for index, part in enumerate(parts)]
    (tmp_path / "joined.ts").write_bytes(b"".join(data))
    video = Video(tmp_path / "joined.ts")
    assert [light["character"] for light in scan(video).lights()] == ["Fl(2)G.5s"]
    assert video.warning == "gaps or clock resets: 1"
    assert np.count_nonzero(np.diff(get_times(video)) > MAX_STEP_S) == 1
    assert video.duration_s == pytest.approx(24, abs=0.2)


def test_a_box_crops_and_must_fit(tmp_path):
    path = encode_video(tmp_path / "a.mp4", [(0, GREEN)])
    assert get_first_frame(Video(path, Box(60, 8, 4, 40))).shape == (40, 4, 3)
    with pytest.raises(InputError, match="a.mp4: the box 60,8,5,40 leaves its 64 x 48 frame"):
        read(path, box=(60, 8, 5, 40))


@pytest.mark.parametrize(
    ("numbers", "expected_indices"),
    [([8, 9, 10, 50, 51], [0, 1, 2, 42, 43]), ([0, 5, 10], [0, 1, 2]), ([12000023, 12000024, 12000100], [0, 1, 2])],
)
def test_missing_pictures_leave_a_gap_in_a_frame_counter(tmp_path, numbers, expected_indices):
    for number in numbers:
        cv2.imwrite(str(tmp_path / f"cam2_{number}.png"), draw_lamp(True))
    assert get_times(open_video(tmp_path, fps=1)) == expected_indices


def test_unreadable_pictures_are_skipped_and_counted(tmp_path):
    (tmp_path / "1.png").write_text("not a picture")
    with pytest.raises(InputError, match="1.png"):
        list(open_video(tmp_path, fps=10))
    for name in ("2.png", "3.png", "5.png"):
        cv2.imwrite(str(tmp_path / name), GREEN)
    (tmp_path / "4.png").touch()
    video = open_video(tmp_path, fps=10)
    assert get_times(video) == pytest.approx([0, 0.1, 0.3])
    assert "unreadable pictures skipped: 2" in video.warning


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def generate_frames():
        yield 0, GREEN
        raise KeyboardInterrupt

    (tmp_path / "a.mp4").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_video(tmp_path / "a.mp4", generate_frames(), 25, overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_write_error_is_one_line(tmp_path, name):
    """A limit on the file size fails FFmpeg's writes as a full disk does."""
    frames = [(index / 25, np.roll(NOISE, index**2)) for index in range(50)]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(InputError, match=f"{name}: cannot be written: File too large$"):
            write_video(tmp_path / name, frames, 25)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())


def test_an_annotated_video_survives_a_change_of_size(tmp_path):
    scan(make_frames(1) + make_frames(1, start_s=1, side_px=65), out=tmp_path / "a.mp4")
    assert [frame.shape for _, frame in Video(tmp_path / "a.mp4")] == [(32, 32, 3)] * 50


def test_a_frame_too_small_to_encode_is_refused(tmp_path):
    with pytest.raises(InputError, match="2 x 2"):
        write_video(tmp_path / "a.mp4", [(0, GREEN[:1])])
