"""Typeset the report from results/summary.json and build/figures."""

import typst

from lightning_modules import paths


def main() -> None:
    typst.compile("paper/report.typ", output=str(paths.BUILD / "report.pdf"), root=".", ignore_system_fonts=True)


if __name__ == "__main__":
    main()
