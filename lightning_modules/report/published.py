"""The figures that Schöller et al. 2022 report, to stand beside ours."""

ACCURACY = {
    ("baseline", "stand_in"): 0.705,  # the paper's are real recordings
    ("r3d", "stand_in"): 0.9545,
    ("cnn_gru", "stand_in"): 1.0,
    ("baseline", "generated"): 0.64,
    ("cnn_gru", "generated"): 0.98,
}
CLIP_COUNTS = {"generated": 2000, "stand_in": 44}
DETECTION_TIME = {"baseline": "30 s", "r3d": "30 s", "cnn_gru": "6 to 30 s"}
MEAN_PERIODS = 2.31
ROBUSTNESS = {  # Table VII
    "none": {"baseline": 0.705, "cnn_gru": 1.0},
    "motion_blur": {"baseline": 0.614, "cnn_gru": 0.959},
    "gaussian_blur": {"baseline": 0.655, "cnn_gru": 0.995},
    "white_balance_shift": {"baseline": 0.6, "cnn_gru": 0.982},
    "mean_shift": {"baseline": 0.659, "cnn_gru": 1.0},
    "frame_drop": {"baseline": 0.6, "cnn_gru": 0.991},
}
