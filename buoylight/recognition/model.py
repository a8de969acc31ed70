"""What the recognisers of one stream share."""

from pathlib import Path

from buoylight.methods.runtime import PACKAGED
from buoylight.recognition.candidates import Candidates
from buoylight.recognition.classifier import FlashClassifier, load_classifier
from buoylight.recognition.config import RecognitionConfig
from buoylight.recognition.thresholds import Thresholds, load_thresholds


class RecognitionModel:
    """`classifier` and `thresholds` replace those in `model_directory`."""

    def __init__(
        self,
        candidates: Candidates | None = None,
        model_directory: Path = PACKAGED,
        config: RecognitionConfig | None = None,
        classifier: FlashClassifier | None = None,
        thresholds: Thresholds | None = None,
    ) -> None:
        self.candidates = candidates or Candidates()
        self.config = config or RecognitionConfig()
        self.classifier = classifier or load_classifier(model_directory)
        self.thresholds = thresholds or load_thresholds(model_directory)
        self.is_grey = False  # whether no frame so far has had any colour
        self.start_s = 0.0  # the time of the first frame
