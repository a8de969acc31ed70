"""Files of pretrained models from the Hugging Face Hub."""

import sys
from pathlib import Path

from buoylight.errors import InputError


def fetch_model_file(repository: str, file_name: str) -> Path:
    """Return the file's path in the Hub's cache. Only a file that is not yet there needs a connection."""
    import huggingface_hub

    cached_path = huggingface_hub.try_to_load_from_cache(repository, file_name)
    if isinstance(cached_path, str):
        return Path(cached_path)
    print(f"downloading {file_name} of {repository} from the Hugging Face Hub", file=sys.stderr)
    try:
        return Path(huggingface_hub.hf_hub_download(repository, file_name))
    except OSError as error:
        raise InputError(f"{repository}: {file_name} cannot be downloaded: {error}") from None
