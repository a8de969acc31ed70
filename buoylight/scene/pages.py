"""Render the templates of reports and plots. Every value is escaped, so names from users' files stay text."""

import base64
import mimetypes
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from buoylight import __version__
from buoylight.io.pictures import encoded

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def _create_environment() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("buoylight.scene")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def render_page(template_name: str, **context: Any) -> str:
    """A file name that is not valid Unicode has surrogates, which are written as escapes."""
    page = _create_environment().get_template(template_name).render(version=__version__, **context)
    return page.encode(errors="backslashreplace").decode()


def to_data_uri(rgb: np.ndarray, suffix: str) -> str:
    """Return the 8-bit picture `rgb` as a URI, encoded as `suffix`: ".png" or ".jpg"."""
    return f"data:{mimetypes.types_map[suffix]};base64,{base64.b64encode(encoded(rgb, suffix)).decode()}"
