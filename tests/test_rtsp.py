"""An RTSP camera on loopback: H.264 over RTP, in the TCP connection or over UDP (RFC 2326, RFC 6184)."""

import io
import itertools
import re
import socket
import socketserver
import struct
import threading
import time

import av
import pytest
from videos import add_video_stream, make_frames

from buoylight.api import read, scan
from buoylight.io.sources import Feed

SDP = "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
DURATION_S = 12
FPS = 25
SPEED = 4
RTP_VERSION_2 = 0x80
RTP_MARKER = 0x80
PAYLOAD_TYPE = 96


def encode_frames():
    with av.open(io.BytesIO(), "w", format="h264") as container:
        stream = add_video_stream(container, "libx264", (64, 64), tune="zerolatency", crf="20")
        frames = (av.VideoFrame.from_ndarray(frame) for _, frame in make_frames(DURATION_S, side_px=64))
        return [bytes(packet) for frame in frames for packet in stream.encode(frame)]


class Camera(socketserver.StreamRequestHandler):
    """It hangs up after the last frame. At /udp/STATUS it refuses TCP transport with that status."""

    def handle(self):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as self.udp_socket:
            self.udp_socket.bind(("127.0.0.1", 0))
            self.client_port = None
            while self.answer_request() != "PLAY":
                pass
            self.send_frames()

    def answer_request(self):
        request = b"".join(itertools.takewhile(bytes.strip, self.rfile)).decode()
        method, url = request.split()[:2]
        status, headers, body = 200, "", ""
        if method == "DESCRIBE":
            headers, body = f"Content-Type: application/sdp\r\nContent-Length: {len(SDP)}\r\n", SDP
        elif method == "SETUP" and (ports := re.search(r"client_port=(\d+)-\d+", request)):
            self.client_port = int(ports[1])
            server_port = self.udp_socket.getsockname()[1]
            headers = f"Session: 1\r\nTransport: RTP/AVP;unicast;{ports[0]};server_port={server_port}-{server_port}\r\n"
        elif method == "SETUP" and (refusal := re.search(r"/udp/(\d+)", url)):
            status = refusal[1]
        elif method == "SETUP":
            headers = "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
        sequence_header = re.search(r"CSeq: \d+", request)[0]
        self.wfile.write(f"RTSP/1.0 {status} -\r\n{sequence_header}\r\n{headers}\r\n{body}".encode())
        return method

    def send_frames(self):
        sequence_numbers = itertools.count()
        for index, frame in enumerate(self.server.frames):
            units = re.split(b"\0?\0\0\1", frame)[1:]
            for unit in units:
                type_byte = PAYLOAD_TYPE | RTP_MARKER if unit is units[-1] else PAYLOAD_TYPE
                header = struct.pack(
                    ">BBHII", RTP_VERSION_2, type_byte, next(sequence_numbers), index * 90_000 // FPS, 1
                )
                if self.client_port:
                    self.udp_socket.sendto(header + unit, ("127.0.0.1", self.client_port))
                else:
                    self.wfile.write(struct.pack(">cBH", b"$", 0, len(header + unit)) + header + unit)
            time.sleep(1 / FPS / SPEED)


@pytest.fixture(scope="module")
def address():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Camera) as server:
        server.frames = encode_frames()
        server.daemon_threads = True
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"rtsp://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def test_a_light_is_read_and_the_camera_is_called_again_after_it_hangs_up(address):
    messages = []
    frames = list(itertools.takewhile(lambda item: item[0] < DURATION_S + 2, Feed(address, say=messages.append)))
    assert "reconnecting" in messages[0] and frames[-1][0] > DURATION_S
    assert [sighting.reading.character.label for sighting in scan(frames).sightings] == ["Fl(2)G.5s"]


@pytest.mark.parametrize("status", [461, 400])
def test_a_camera_that_offers_only_udp_is_read(address, status):
    frames = list(itertools.takewhile(lambda item: item[0] < DURATION_S - 1, Feed(f"{address}/udp/{status}")))
    assert read(frames).character.label == "Fl(2)G.5s"
