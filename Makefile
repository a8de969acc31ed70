PYTHON ?= python$(shell cat .python-version)
METHOD ?= reader
CLIPS ?= 600
export PATH := $(CURDIR)/.venv/bin:$(PATH)
export DVC_NO_ANALYTICS := 1
READY := .venv/ready

.PHONY: repro verify score check test lint package lab handout bench publish boats surf deps lock

repro: $(READY) ## every table, figure, notebook and the report, in build/; then a sample of every evaluation again
	dvc repro summarise
	dvc repro --force --single-item summarise notebooks
	python -m lightning_modules.pipeline.check sample

verify: $(READY) ## every evaluation again, with an empty store; fails if its outcomes differ from the committed ones
	rm -rf build/verify
	BUOYLIGHT_STORE=build/verify dvc repro --force --single-item --glob 'evaluate*'
	rm -rf build/verify
	python -m lightning_modules.pipeline.check committed

score: $(READY) ## METHOD on CLIPS validation clips, from the store
	python -m lightning_modules.scoring $(METHOD) --clips $(CLIPS)

check: repro ## fail if the results moved
	python -m lightning_modules.pipeline.check committed

test: $(READY)
	pytest -q -n 2 --dist loadfile --no-loadscope-reorder

lint: $(READY)
	ruff check .
	ruff format --check .
	mypy

package: $(READY) ## a wheel and a Git install, each used outside the checkout
	.ci/package

lab: $(READY) ## the course
	jupyter lab notebooks/01_lights_and_data.ipynb --ServerApp.root_dir=.

handout: $(READY) ## the course without its solutions, as build/handout.zip
	python -m lightning_modules.course.handout

bench: $(READY) ## times and memory, into results/benchmarks.json; see docs/results.md
	python benchmarks/commands.py
	python benchmarks/read.py
	python benchmarks/scan.py
	python benchmarks/first_run.py
	python benchmarks/detectors.py

# Publishing replaces the notebooks by their executed copies, whose source is the same, so their stage need not run again.
publish: repro ## update the committed weights, notebooks, report and numbers in the docs
	python -m lightning_modules.pipeline.publish
	dvc commit --force notebooks

boats: $(READY) ## the Lipschitz study on real photographs in data/boats; see docs/detectors.md
	dvc repro --force --single-item find_data_sets
	dvc repro boats default_detector

surf: $(READY) ## the surfer detector on real frames in data/pleasure_point and data/surf; see docs/surfers.md
	dvc repro --force --single-item find_data_sets
	dvc repro real_surf

deps: $(READY) ## write each stage's imports into dvc.yaml
	python -m lightning_modules.pipeline.dependencies

# The lock file is complete, and leaves out the opencv-python wheel that imaug asks for, which needs libGL.
$(READY): requirements.lock pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --no-deps -r requirements.lock -e .
	touch $@

lock: $(READY) ## the latest versions that resolve for Linux, macOS and Windows together
	uv pip compile pyproject.toml --extra repro --extra ray --extra dev --universal --upgrade --quiet \
	  --no-emit-package opencv-python --no-annotate --no-header --output-file requirements.lock
