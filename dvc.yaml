# Each `deps` list has the stage's inputs and then, below `# imports`, its source files. `make deps` writes those.
# Every output is small and lives in Git, so a fresh clone is up to date. docs/pipeline.md describes the stages.
stages:
  # The buoy-light paper
  list_classes:
    cmd: python -m lightning_modules.stages.list_classes
    params: [size, vocabulary]
    outs:
      - results/${size}/classes.json: {cache: false}
    deps:
      # imports
      - buoylight/errors.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/list_classes.py

  train_cnn_gru:
    cmd: python -m lightning_modules.stages.train_cnn_gru
    params: [size, vocabulary, generate.spread, generate.photograph_share, generate.train, generate.tune, train_cnn_gru]
    outs:
      - results/${size}/cnn_gru.pt: {cache: false}
      - results/${size}/cnn_gru_history.csv: {cache: false}
    deps:
      - data/backgrounds
      # imports
      - buoylight/characters/character.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/errors.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/recipes.py
      - buoylight/simulate/waterfront.py
      - lightning_modules/checkpoints.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/lights/cnn_gru.py
      - lightning_modules/lights/data.py
      - lightning_modules/lights/module.py
      - lightning_modules/lights/pretraining.py
      - lightning_modules/lights/recipes.py
      - lightning_modules/lights/recurrence.py
      - lightning_modules/lights/training.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/train_cnn_gru.py

  export:
    cmd: python -m lightning_modules.stages.export
    params: [size]
    outs:
      - results/${size}/cnn_gru/cnn_gru.onnx: {cache: false}
    deps:
      - results/${size}/cnn_gru.pt
      # imports
      - buoylight/characters/schedule.py
      - buoylight/errors.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/waterfront.py
      - lightning_modules/checkpoints.py
      - lightning_modules/lights/cnn_gru.py
      - lightning_modules/lights/export.py
      - lightning_modules/lights/recurrence.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/export.py

  tune:
    cmd: python -m lightning_modules.stages.tune
    params: [size, vocabulary, generate.spread, generate.photograph_share, generate.tune, tune]
    outs:
      - results/${size}/cnn_gru/cnn_gru.json: {cache: false}
      - results/${size}/rule_trials.csv: {cache: false}
    deps:
      - data/backgrounds
      - results/${size}/cnn_gru.pt
      # imports
      - buoylight/characters/character.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/errors.py
      - buoylight/methods/decision.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/recipes.py
      - buoylight/simulate/waterfront.py
      - lightning_modules/checkpoints.py
      - lightning_modules/lights/cnn_gru.py
      - lightning_modules/lights/data.py
      - lightning_modules/lights/recipes.py
      - lightning_modules/lights/recurrence.py
      - lightning_modules/lights/rule_search.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/tune.py

  train_r3d:
    cmd: python -m lightning_modules.stages.train_r3d
    params:
      - size
      - vocabulary
      - generate.spread
      - generate.narrow_spread
      - generate.photograph_share
      - generate.train
      - generate.tune
      - train_r3d
    outs:
      - results/${size}/r3d.pt: {cache: false}
      - results/${size}/r3d_history.csv: {cache: false}
    deps:
      - data/backgrounds
      # imports
      - buoylight/characters/character.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/errors.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/recipes.py
      - buoylight/simulate/waterfront.py
      - lightning_modules/checkpoints.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/lights/data.py
      - lightning_modules/lights/module.py
      - lightning_modules/lights/r3d.py
      - lightning_modules/lights/recipes.py
      - lightning_modules/lights/training.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/train_r3d.py

  ablate:
    foreach: ${ablate.runs}
    do:
      cmd: python -m lightning_modules.stages.ablate ${item}
      params:
        - size
        - vocabulary
        - generate.spread
        - generate.narrow_spread
        - generate.photograph_share
        - generate.train
        - generate.tune
        - train_cnn_gru
        - augmentations
      outs:
        - results/${size}/ablation/${item}.pt: {cache: false}
        - results/${size}/ablation/${item}_history.csv: {cache: false}
      deps:
        - data/backgrounds
        # imports
        - buoylight/characters/character.py
        - buoylight/characters/notation.py
        - buoylight/characters/schedule.py
        - buoylight/characters/timing.py
        - buoylight/characters/vocabulary.py
        - buoylight/errors.py
        - buoylight/simulate/backgrounds.py
        - buoylight/simulate/generator.py
        - buoylight/simulate/recipes.py
        - buoylight/simulate/waterfront.py
        - lightning_modules/checkpoints.py
        - lightning_modules/fitting.py
        - lightning_modules/imports.py
        - lightning_modules/lights/augment.py
        - lightning_modules/lights/cnn_gru.py
        - lightning_modules/lights/data.py
        - lightning_modules/lights/module.py
        - lightning_modules/lights/pretraining.py
        - lightning_modules/lights/recipes.py
        - lightning_modules/lights/recurrence.py
        - lightning_modules/lights/training.py
        - lightning_modules/params.py
        - lightning_modules/paths.py
        - lightning_modules/stages/ablate.py
        - lightning_modules/stages/train_cnn_gru.py

  # The reader and its rivals
  train_at_sea:
    cmd: python -m lightning_modules.stages.train_at_sea
    params: [size, vocabulary, train_at_sea]
    outs:
      - results/${size}/at_sea/cnn_gru.onnx: {cache: false}
    deps:
      - results/${size}/${train_at_sea.start}
      - buoylight/characters/census.tsv
      # imports
      - buoylight/characters/census.py
      - buoylight/characters/character.py
      - buoylight/characters/naming.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/errors.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/methods/resample.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/waterfront.py
      - lightning_modules/checkpoints.py
      - lightning_modules/evaluation.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/lights/cnn_gru.py
      - lightning_modules/lights/export.py
      - lightning_modules/lights/module.py
      - lightning_modules/lights/recurrence.py
      - lightning_modules/lights/sea_trials.py
      - lightning_modules/lights/seeds.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/train_at_sea.py
      - lightning_modules/store.py

  tune_at_sea:
    cmd: python -m lightning_modules.stages.tune_at_sea
    params: [size, vocabulary, tune_at_sea, tune.seed, tune.workers, tune.trials, tune.ranges]
    outs:
      - results/${size}/at_sea/cnn_gru.json: {cache: false}
    deps:
      - results/${size}/at_sea/cnn_gru.onnx
      - buoylight/characters/census.tsv
      # imports
      - buoylight/characters/census.py
      - buoylight/characters/character.py
      - buoylight/characters/meaning.py
      - buoylight/characters/naming.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/errors.py
      - buoylight/io/colour.py
      - buoylight/io/decoding.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/io/tables.py
      - buoylight/io/timing.py
      - buoylight/io/video.py
      - buoylight/methods/cnn_gru.py
      - buoylight/methods/decision.py
      - buoylight/methods/protocol.py
      - buoylight/methods/resample.py
      - buoylight/methods/runtime.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/waterfront.py
      - lightning_modules/evaluation.py
      - lightning_modules/imports.py
      - lightning_modules/lights/recordings.py
      - lightning_modules/lights/rule_search.py
      - lightning_modules/lights/sea_trials.py
      - lightning_modules/lights/seeds.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/tune_at_sea.py
      - lightning_modules/store.py

  tune_tracking:
    cmd: python -m lightning_modules.stages.tune_tracking
    params: [size, vocabulary, tune_tracking]
    outs:
      - results/${size}/reader/tracking.json: {cache: false}
      - results/${size}/tracking_trials.csv: {cache: false}
    deps:
      - buoylight/characters/census.tsv
      # imports
      - buoylight/characters/census.py
      - buoylight/characters/character.py
      - buoylight/characters/naming.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/compilation.py
      - buoylight/errors.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/recognition/config.py
      - buoylight/recognition/edges.py
      - buoylight/recognition/levels.py
      - buoylight/recognition/periodicity.py
      - buoylight/recognition/segmentation.py
      - buoylight/recognition/settings.py
      - buoylight/recognition/transitions.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/clutter.py
      - buoylight/simulate/foreground.py
      - buoylight/simulate/harbour.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/layers.py
      - buoylight/simulate/optics.py
      - buoylight/simulate/pose.py
      - buoylight/simulate/scenery.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/signals.py
      - buoylight/simulate/smooth_noise.py
      - buoylight/simulate/truth.py
      - buoylight/simulate/voyages.py
      - buoylight/simulate/waterfront.py
      - buoylight/tracking/association.py
      - buoylight/tracking/camera_path.py
      - buoylight/tracking/config.py
      - buoylight/tracking/detection.py
      - buoylight/tracking/following.py
      - buoylight/tracking/homography.py
      - buoylight/tracking/images.py
      - buoylight/tracking/landmarks.py
      - buoylight/tracking/motion.py
      - buoylight/tracking/photometry.py
      - buoylight/tracking/pipeline.py
      - buoylight/tracking/sample.py
      - buoylight/tracking/sources.py
      - buoylight/tracking/tracker.py
      - buoylight/tracking/tracks.py
      - lightning_modules/evaluation.py
      - lightning_modules/imports.py
      - lightning_modules/lights/sea_trials.py
      - lightning_modules/lights/seeds.py
      - lightning_modules/lights/tracks.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/tune_tracking.py
      - lightning_modules/store.py

  train_flash_classifier:
    cmd: python -m lightning_modules.stages.train_flash_classifier
    params: [size, generate.spread, train_flash_classifier]
    outs:
      - results/${size}/reader/eye.onnx: {cache: false}
      - results/${size}/flash_classifier_history.csv: {cache: false}
    deps:
      - results/${size}/reader/tracking.json
      # imports
      - buoylight/characters/character.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/compilation.py
      - buoylight/errors.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/methods/runtime.py
      - buoylight/recognition/classifier.py
      - buoylight/recognition/config.py
      - buoylight/recognition/edges.py
      - buoylight/recognition/flashes.py
      - buoylight/recognition/levels.py
      - buoylight/recognition/periodicity.py
      - buoylight/recognition/segmentation.py
      - buoylight/recognition/settings.py
      - buoylight/recognition/transitions.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/clutter.py
      - buoylight/simulate/foreground.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/harbour.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/layers.py
      - buoylight/simulate/optics.py
      - buoylight/simulate/pose.py
      - buoylight/simulate/recipes.py
      - buoylight/simulate/scenery.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/signals.py
      - buoylight/simulate/smooth_noise.py
      - buoylight/simulate/truth.py
      - buoylight/simulate/voyages.py
      - buoylight/simulate/waterfront.py
      - buoylight/tracking/association.py
      - buoylight/tracking/camera_path.py
      - buoylight/tracking/config.py
      - buoylight/tracking/detection.py
      - buoylight/tracking/following.py
      - buoylight/tracking/homography.py
      - buoylight/tracking/images.py
      - buoylight/tracking/landmarks.py
      - buoylight/tracking/motion.py
      - buoylight/tracking/photometry.py
      - buoylight/tracking/pipeline.py
      - buoylight/tracking/sample.py
      - buoylight/tracking/sources.py
      - buoylight/tracking/tracker.py
      - buoylight/tracking/tracks.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/lights/augment.py
      - lightning_modules/lights/cnn_gru.py
      - lightning_modules/lights/export.py
      - lightning_modules/lights/flash_classifier.py
      - lightning_modules/lights/flash_examples.py
      - lightning_modules/lights/patch_augment.py
      - lightning_modules/lights/recurrence.py
      - lightning_modules/lights/seeds.py
      - lightning_modules/lights/tracks.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/train_flash_classifier.py
      - lightning_modules/store.py

  tune_reader:
    cmd: python -m lightning_modules.stages.tune_reader
    params: [size, vocabulary, generate.narrow_spread, generate.photograph_share, generate.tune, tune_reader]
    outs:
      - results/${size}/reader/reader.json: {cache: false}
      - results/${size}/reader_sweep.csv: {cache: false}
    deps:
      - data/backgrounds
      - results/${size}/reader/eye.onnx
      - results/${size}/reader/tracking.json
      - buoylight/characters/census.tsv
      # imports
      - buoylight/characters/census.py
      - buoylight/characters/character.py
      - buoylight/characters/meaning.py
      - buoylight/characters/naming.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/compilation.py
      - buoylight/errors.py
      - buoylight/io/colour.py
      - buoylight/io/decoding.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/io/pictures.py
      - buoylight/io/tables.py
      - buoylight/io/timing.py
      - buoylight/io/video.py
      - buoylight/methods/protocol.py
      - buoylight/methods/reader.py
      - buoylight/methods/resample.py
      - buoylight/methods/runtime.py
      - buoylight/recognition
      - buoylight/scene/artefacts.py
      - buoylight/scene/lights.py
      - buoylight/scene/pages.py
      - buoylight/scene/registry.py
      - buoylight/scene/screening.py
      - buoylight/scene/sighting.py
      - buoylight/scene/trace_plot.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/recipes.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/waterfront.py
      - buoylight/tracking/association.py
      - buoylight/tracking/camera_path.py
      - buoylight/tracking/config.py
      - buoylight/tracking/detection.py
      - buoylight/tracking/following.py
      - buoylight/tracking/homography.py
      - buoylight/tracking/images.py
      - buoylight/tracking/landmarks.py
      - buoylight/tracking/motion.py
      - buoylight/tracking/photometry.py
      - buoylight/tracking/pipeline.py
      - buoylight/tracking/sample.py
      - buoylight/tracking/sources.py
      - buoylight/tracking/tracker.py
      - buoylight/tracking/tracks.py
      - lightning_modules/evaluation.py
      - lightning_modules/imports.py
      - lightning_modules/lights/augment.py
      - lightning_modules/lights/clips.py
      - lightning_modules/lights/recipes.py
      - lightning_modules/lights/recordings.py
      - lightning_modules/lights/sea_trials.py
      - lightning_modules/lights/seeds.py
      - lightning_modules/lights/stand_in.py
      - lightning_modules/lights/verdicts.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/tune_reader.py
      - lightning_modules/store.py

  hash_reader: # the reader's code spans several directories, and a method's `code` is one path
    cmd: python -m lightning_modules.stages.hash_reader
    outs:
      - results/reader_code.txt: {cache: false}
    deps:
      # imports
      - buoylight/characters/census.py
      - buoylight/characters/character.py
      - buoylight/characters/meaning.py
      - buoylight/characters/naming.py
      - buoylight/characters/notation.py
      - buoylight/characters/timing.py
      - buoylight/compilation.py
      - buoylight/errors.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/io/pictures.py
      - buoylight/methods/protocol.py
      - buoylight/methods/reader.py
      - buoylight/methods/runtime.py
      - buoylight/recognition
      - buoylight/scene/artefacts.py
      - buoylight/scene/lights.py
      - buoylight/scene/pages.py
      - buoylight/scene/registry.py
      - buoylight/scene/screening.py
      - buoylight/scene/sighting.py
      - buoylight/scene/trace_plot.py
      - buoylight/simulate/waterfront.py
      - buoylight/tracking/association.py
      - buoylight/tracking/camera_path.py
      - buoylight/tracking/config.py
      - buoylight/tracking/detection.py
      - buoylight/tracking/following.py
      - buoylight/tracking/homography.py
      - buoylight/tracking/images.py
      - buoylight/tracking/landmarks.py
      - buoylight/tracking/motion.py
      - buoylight/tracking/photometry.py
      - buoylight/tracking/pipeline.py
      - buoylight/tracking/sample.py
      - buoylight/tracking/sources.py
      - buoylight/tracking/tracker.py
      - buoylight/tracking/tracks.py
      - lightning_modules/imports.py
      - lightning_modules/lights/hue_rule.py
      - lightning_modules/methods/reader.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/hash_reader.py

  peers:
    cmd: python -m lightning_modules.stages.peers
    params: [size, vocabulary, split, peers, evaluate.sea_clips.paper]
    outs:
      - results/peers.csv: {cache: false, persist: true}
    deps:
      - buoylight/characters/census.tsv
      # imports
      - buoylight/characters/census.py
      - buoylight/characters/character.py
      - buoylight/characters/meaning.py
      - buoylight/characters/naming.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/errors.py
      - buoylight/io/colour.py
      - buoylight/io/decoding.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/io/tables.py
      - buoylight/io/timing.py
      - buoylight/io/video.py
      - buoylight/methods/protocol.py
      - buoylight/methods/resample.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/waterfront.py
      - lightning_modules/evaluation.py
      - lightning_modules/imports.py
      - lightning_modules/lights/recordings.py
      - lightning_modules/lights/sea_trials.py
      - lightning_modules/lights/seeds.py
      - lightning_modules/lights/verdicts.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/peers.py
      - lightning_modules/store.py

  # Evaluations of the methods that read lights
  evaluate:
    foreach: ${methods}
    do:
      cmd: python -m lightning_modules.stages.evaluate paper ${key}
      params:
        - size
        - vocabulary
        - split
        - generate.spread
        - generate.photograph_share
        - generate.validation
        - generate.test
        - stand_in
        - robustness
        - factors
        - methods.${key}
      outs:
        - results/${size}/outcomes/paper/${key}.csv: {cache: false}
      deps:
        - ${item.code}
        - results/${size}/${item.model}
        - data/backgrounds
        - buoylight/characters/census.tsv
        # imports
        - buoylight/characters/census.py
        - buoylight/characters/character.py
        - buoylight/characters/meaning.py
        - buoylight/characters/naming.py
        - buoylight/characters/notation.py
        - buoylight/characters/schedule.py
        - buoylight/characters/timing.py
        - buoylight/characters/vocabulary.py
        - buoylight/errors.py
        - buoylight/io/colour.py
        - buoylight/io/decoding.py
        - buoylight/io/encoding.py
        - buoylight/io/frames.py
        - buoylight/io/outputs.py
        - buoylight/io/tables.py
        - buoylight/io/timing.py
        - buoylight/io/video.py
        - buoylight/methods/decision.py
        - buoylight/methods/protocol.py
        - buoylight/methods/resample.py
        - buoylight/methods/runtime.py
        - buoylight/simulate/backgrounds.py
        - buoylight/simulate/camera.py
        - buoylight/simulate/generator.py
        - buoylight/simulate/lamp.py
        - buoylight/simulate/recipes.py
        - buoylight/simulate/sea.py
        - buoylight/simulate/waterfront.py
        - lightning_modules/checkpoints.py
        - lightning_modules/evaluation.py
        - lightning_modules/imports.py
        - lightning_modules/lights/augment.py
        - lightning_modules/lights/clips.py
        - lightning_modules/lights/evaluation.py
        - lightning_modules/lights/r3d.py
        - lightning_modules/lights/recipes.py
        - lightning_modules/lights/recordings.py
        - lightning_modules/lights/sea_trials.py
        - lightning_modules/lights/seeds.py
        - lightning_modules/lights/stand_in.py
        - lightning_modules/lights/verdicts.py
        - lightning_modules/methods/baseline.py
        - lightning_modules/methods/cnn_gru.py
        - lightning_modules/parallel.py
        - lightning_modules/params.py
        - lightning_modules/paths.py
        - lightning_modules/stages/evaluate.py
        - lightning_modules/store.py

  evaluate_ablation:
    cmd: python -m lightning_modules.stages.evaluate_ablation
    params:
      - size
      - vocabulary
      - split
      - generate.spread
      - generate.photograph_share
      - generate.validation
      - generate.test
      - stand_in
      - factors
      - ablate
    outs:
      - results/${size}/outcomes/ablation.csv: {cache: false}
    deps:
      - results/${size}/cnn_gru.pt
      - results/${size}/cnn_gru/cnn_gru.json
      - results/${size}/ablation
      - data/backgrounds
      # imports
      - buoylight/characters/census.py
      - buoylight/characters/character.py
      - buoylight/characters/meaning.py
      - buoylight/characters/naming.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/errors.py
      - buoylight/io/colour.py
      - buoylight/io/decoding.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/io/tables.py
      - buoylight/io/timing.py
      - buoylight/io/video.py
      - buoylight/methods/cnn_gru.py
      - buoylight/methods/decision.py
      - buoylight/methods/protocol.py
      - buoylight/methods/resample.py
      - buoylight/methods/runtime.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/recipes.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/waterfront.py
      - lightning_modules/checkpoints.py
      - lightning_modules/evaluation.py
      - lightning_modules/imports.py
      - lightning_modules/lights/augment.py
      - lightning_modules/lights/clips.py
      - lightning_modules/lights/cnn_gru.py
      - lightning_modules/lights/data.py
      - lightning_modules/lights/recipes.py
      - lightning_modules/lights/recordings.py
      - lightning_modules/lights/recurrence.py
      - lightning_modules/lights/rule_search.py
      - lightning_modules/lights/runs.py
      - lightning_modules/lights/sea_trials.py
      - lightning_modules/lights/seeds.py
      - lightning_modules/lights/stand_in.py
      - lightning_modules/lights/verdicts.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/evaluate_ablation.py
      - lightning_modules/store.py

  evaluate_at_sea:
    foreach: ${methods}
    do:
      cmd: python -m lightning_modules.stages.evaluate at_sea ${key}
      params: [size, vocabulary, split, evaluate, "methods.${key}"]
      outs:
        - results/${size}/outcomes/at_sea/${key}.csv: {cache: false}
      deps:
        - ${item.code}
        - results/${size}/${item.model}
        - buoylight/characters/census.tsv
        # imports
        - buoylight/characters/census.py
        - buoylight/characters/character.py
        - buoylight/characters/meaning.py
        - buoylight/characters/naming.py
        - buoylight/characters/notation.py
        - buoylight/characters/schedule.py
        - buoylight/characters/timing.py
        - buoylight/characters/vocabulary.py
        - buoylight/errors.py
        - buoylight/io/colour.py
        - buoylight/io/decoding.py
        - buoylight/io/encoding.py
        - buoylight/io/frames.py
        - buoylight/io/outputs.py
        - buoylight/io/tables.py
        - buoylight/io/timing.py
        - buoylight/io/video.py
        - buoylight/methods/decision.py
        - buoylight/methods/protocol.py
        - buoylight/methods/resample.py
        - buoylight/methods/runtime.py
        - buoylight/simulate/backgrounds.py
        - buoylight/simulate/camera.py
        - buoylight/simulate/generator.py
        - buoylight/simulate/lamp.py
        - buoylight/simulate/recipes.py
        - buoylight/simulate/sea.py
        - buoylight/simulate/waterfront.py
        - lightning_modules/checkpoints.py
        - lightning_modules/evaluation.py
        - lightning_modules/imports.py
        - lightning_modules/lights/augment.py
        - lightning_modules/lights/clips.py
        - lightning_modules/lights/evaluation.py
        - lightning_modules/lights/r3d.py
        - lightning_modules/lights/recipes.py
        - lightning_modules/lights/recordings.py
        - lightning_modules/lights/sea_trials.py
        - lightning_modules/lights/seeds.py
        - lightning_modules/lights/stand_in.py
        - lightning_modules/lights/verdicts.py
        - lightning_modules/methods/baseline.py
        - lightning_modules/methods/cnn_gru.py
        - lightning_modules/parallel.py
        - lightning_modules/params.py
        - lightning_modules/paths.py
        - lightning_modules/stages/evaluate.py
        - lightning_modules/store.py

  evaluate_recordings:
    foreach: ${methods}
    do:
      cmd: python -m lightning_modules.stages.evaluate_recordings ${key}
      params: [size, vocabulary, "methods.${key}"]
      outs:
        - results/${size}/outcomes/recordings/${key}.csv: {cache: false}
      deps:
        - ${item.code}
        - results/${size}/${item.model}
        - data/recordings
        - buoylight/characters/census.tsv
        # imports
        - buoylight/characters/census.py
        - buoylight/characters/character.py
        - buoylight/characters/meaning.py
        - buoylight/characters/naming.py
        - buoylight/characters/notation.py
        - buoylight/characters/schedule.py
        - buoylight/characters/timing.py
        - buoylight/characters/vocabulary.py
        - buoylight/errors.py
        - buoylight/io/colour.py
        - buoylight/io/decoding.py
        - buoylight/io/encoding.py
        - buoylight/io/frames.py
        - buoylight/io/outputs.py
        - buoylight/io/tables.py
        - buoylight/io/timing.py
        - buoylight/io/video.py
        - buoylight/methods/decision.py
        - buoylight/methods/protocol.py
        - buoylight/methods/resample.py
        - buoylight/methods/runtime.py
        - buoylight/simulate/backgrounds.py
        - buoylight/simulate/camera.py
        - buoylight/simulate/generator.py
        - buoylight/simulate/lamp.py
        - buoylight/simulate/recipes.py
        - buoylight/simulate/sea.py
        - buoylight/simulate/waterfront.py
        - lightning_modules/checkpoints.py
        - lightning_modules/evaluation.py
        - lightning_modules/imports.py
        - lightning_modules/lights/augment.py
        - lightning_modules/lights/clips.py
        - lightning_modules/lights/evaluation.py
        - lightning_modules/lights/r3d.py
        - lightning_modules/lights/recipes.py
        - lightning_modules/lights/recordings.py
        - lightning_modules/lights/sea_trials.py
        - lightning_modules/lights/seeds.py
        - lightning_modules/lights/stand_in.py
        - lightning_modules/lights/verdicts.py
        - lightning_modules/methods/baseline.py
        - lightning_modules/methods/cnn_gru.py
        - lightning_modules/parallel.py
        - lightning_modules/params.py
        - lightning_modules/paths.py
        - lightning_modules/stages/evaluate_recordings.py
        - lightning_modules/store.py

  evaluate_scenes:
    cmd: python -m lightning_modules.stages.evaluate_scenes
    params: [size, split, evaluate_scenes]
    outs:
      - results/${size}/outcomes/scenes.csv: {cache: false}
    deps:
      - results/${size}/reader
      - buoylight/characters/census.tsv
      # imports
      - buoylight/api.py
      - buoylight/characters
      - buoylight/chart/snapshot.py
      - buoylight/compilation.py
      - buoylight/errors.py
      - buoylight/io
      - buoylight/methods
      - buoylight/recognition
      - buoylight/scene
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/clutter.py
      - buoylight/simulate/foreground.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/harbour.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/layers.py
      - buoylight/simulate/optics.py
      - buoylight/simulate/pose.py
      - buoylight/simulate/scenery.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/signals.py
      - buoylight/simulate/smooth_noise.py
      - buoylight/simulate/truth.py
      - buoylight/simulate/voyages.py
      - buoylight/simulate/waterfront.py
      - buoylight/tracking
      - lightning_modules/evaluation.py
      - lightning_modules/imports.py
      - lightning_modules/lights/matching.py
      - lightning_modules/lights/scenes.py
      - lightning_modules/lights/verdicts.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/evaluate_scenes.py
      - lightning_modules/store.py

  evaluate_charts:
    cmd: python -m lightning_modules.stages.evaluate_charts
    params: [size, split, evaluate_charts]
    outs:
      - results/${size}/outcomes/chart_decisions.csv: {cache: false}
      - results/${size}/outcomes/chart_geometries.csv: {cache: false}
      - results/${size}/outcomes/chart_passages.csv: {cache: false}
      - results/${size}/outcomes/chart_surveys.csv: {cache: false}
    deps:
      - results/${size}/reader
      - data/harbour.csv
      - buoylight/characters/census.tsv
      # imports
      - buoylight/api.py
      - buoylight/characters
      - buoylight/chart/association.py
      - buoylight/chart/calibration.py
      - buoylight/chart/camera.py
      - buoylight/chart/entry.py
      - buoylight/chart/findings.py
      - buoylight/chart/fix.py
      - buoylight/chart/formats
      - buoylight/chart/geo.py
      - buoylight/chart/grid_search.py
      - buoylight/chart/identification.py
      - buoylight/chart/identities.py
      - buoylight/chart/in_view.py
      - buoylight/chart/inspection/clip.py
      - buoylight/chart/inspection/evidence.py
      - buoylight/chart/inspection/flashes.py
      - buoylight/chart/inspection/judging.py
      - buoylight/chart/inspection/observations.py
      - buoylight/chart/inspection/pixels.py
      - buoylight/chart/inspection/reports.py
      - buoylight/chart/inspection/visibility.py
      - buoylight/chart/lens.py
      - buoylight/chart/lights.py
      - buoylight/chart/load.py
      - buoylight/chart/log.py
      - buoylight/chart/matching.py
      - buoylight/chart/merging.py
      - buoylight/chart/naming.py
      - buoylight/chart/navigation/addresses.py
      - buoylight/chart/navigation/gpx.py
      - buoylight/chart/navigation/headings.py
      - buoylight/chart/navigation/live.py
      - buoylight/chart/navigation/nmea.py
      - buoylight/chart/navigation/receivers.py
      - buoylight/chart/navigation/records.py
      - buoylight/chart/navigation/table.py
      - buoylight/chart/navigation/timeline.py
      - buoylight/chart/navigation/times.py
      - buoylight/chart/overdue.py
      - buoylight/chart/pilot.py
      - buoylight/chart/prediction.py
      - buoylight/chart/remarks.py
      - buoylight/chart/resection.py
      - buoylight/chart/sectors.py
      - buoylight/chart/sequences.py
      - buoylight/chart/snapshot.py
      - buoylight/chart/structures.py
      - buoylight/chart/view.py
      - buoylight/compilation.py
      - buoylight/errors.py
      - buoylight/io
      - buoylight/methods
      - buoylight/recognition
      - buoylight/scene
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/clutter.py
      - buoylight/simulate/foreground.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/harbour.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/layers.py
      - buoylight/simulate/optics.py
      - buoylight/simulate/passage.py
      - buoylight/simulate/pose.py
      - buoylight/simulate/scenery.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/signals.py
      - buoylight/simulate/smooth_noise.py
      - buoylight/simulate/survey.py
      - buoylight/simulate/truth.py
      - buoylight/simulate/voyages.py
      - buoylight/simulate/waterfront.py
      - buoylight/tracking
      - lightning_modules/evaluation.py
      - lightning_modules/imports.py
      - lightning_modules/lights/geometries.py
      - lightning_modules/lights/sea_trials.py
      - lightning_modules/lights/seeds.py
      - lightning_modules/lights/surveys.py
      - lightning_modules/lights/verdicts.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/evaluate_charts.py
      - lightning_modules/store.py

  # The Lipschitz paper
  train_retinanet:
    foreach: ${retinanet_runs}
    do:
      cmd: python -m lightning_modules.stages.train_retinanet ${key}
      params:
        - size
        - pictures.source
        - pictures.size
        - pictures.generated.train
        - pictures.generated.tune
        - corruptions
        - train_retinanet
        - retinanet_runs.${key}
      outs:
        - results/${size}/retinanet/${key}.pt: {cache: false}
        - results/${size}/retinanet/${key}.csv: {cache: false}
      deps:
        - data/pictures
        # imports
        - buoylight/errors.py
        - buoylight/io/tables.py
        - lightning_modules/checkpoints.py
        - lightning_modules/detection/annotations.py
        - lightning_modules/detection/data.py
        - lightning_modules/detection/formats
        - lightning_modules/detection/frame_names.py
        - lightning_modules/detection/inference.py
        - lightning_modules/detection/module.py
        - lightning_modules/detection/pictures.py
        - lightning_modules/detection/scores.py
        - lightning_modules/detection/splits.py
        - lightning_modules/detection/sprites.py
        - lightning_modules/fitting.py
        - lightning_modules/imports.py
        - lightning_modules/lipschitz/constraints.py
        - lightning_modules/lipschitz/corruptions.py
        - lightning_modules/lipschitz/craft.py
        - lightning_modules/lipschitz/group_sort.py
        - lightning_modules/lipschitz/retinanet.py
        - lightning_modules/lipschitz/sea_by_day.py
        - lightning_modules/lipschitz/study.py
        - lightning_modules/params.py
        - lightning_modules/paths.py
        - lightning_modules/stages/train_retinanet.py

  train_retinanet_on:
    foreach: ${retinanet_second_rounds}
    do:
      cmd: python -m lightning_modules.stages.train_retinanet ${key}
      params:
        - size
        - pictures.source
        - pictures.size
        - pictures.generated.train
        - pictures.generated.tune
        - corruptions
        - train_retinanet
        - retinanet_second_rounds.${key}
      outs:
        - results/${size}/retinanet/${key}.pt: {cache: false}
        - results/${size}/retinanet/${key}.csv: {cache: false}
      deps:
        - data/pictures
        - results/${size}/retinanet/${item.start}.pt
        # imports
        - buoylight/errors.py
        - buoylight/io/tables.py
        - lightning_modules/checkpoints.py
        - lightning_modules/detection/annotations.py
        - lightning_modules/detection/data.py
        - lightning_modules/detection/formats
        - lightning_modules/detection/frame_names.py
        - lightning_modules/detection/inference.py
        - lightning_modules/detection/module.py
        - lightning_modules/detection/pictures.py
        - lightning_modules/detection/scores.py
        - lightning_modules/detection/splits.py
        - lightning_modules/detection/sprites.py
        - lightning_modules/fitting.py
        - lightning_modules/imports.py
        - lightning_modules/lipschitz/constraints.py
        - lightning_modules/lipschitz/corruptions.py
        - lightning_modules/lipschitz/craft.py
        - lightning_modules/lipschitz/group_sort.py
        - lightning_modules/lipschitz/retinanet.py
        - lightning_modules/lipschitz/sea_by_day.py
        - lightning_modules/lipschitz/study.py
        - lightning_modules/params.py
        - lightning_modules/paths.py
        - lightning_modules/stages/train_retinanet.py

  evaluate_retinanet:
    cmd: python -m lightning_modules.stages.evaluate_retinanet
    params: [size, split, pictures, corruptions, evaluate_retinanet, retinanet_runs, retinanet_second_rounds]
    outs:
      - results/${size}/outcomes/lipschitz_pictures.csv: {cache: false}
      - results/${size}/outcomes/lipschitz_scores.csv: {cache: false}
      - results/${size}/outcomes/lipschitz_retention.csv: {cache: false}
      - results/${size}/outcomes/lipschitz_curves.csv: {cache: false}
      - results/${size}/outcomes/lipschitz_areas.csv: {cache: false}
      - results/${size}/outcomes/lipschitz_bounds.csv: {cache: false}
    deps:
      - data/pictures
      - results/${size}/retinanet
      # imports
      - buoylight/errors.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/io/tables.py
      - lightning_modules/checkpoints.py
      - lightning_modules/detection/annotations.py
      - lightning_modules/detection/data.py
      - lightning_modules/detection/formats
      - lightning_modules/detection/frame_names.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/module.py
      - lightning_modules/detection/outcomes.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/scores.py
      - lightning_modules/detection/splits.py
      - lightning_modules/detection/sprites.py
      - lightning_modules/evaluation.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/lipschitz/bounds.py
      - lightning_modules/lipschitz/constraints.py
      - lightning_modules/lipschitz/corruptions.py
      - lightning_modules/lipschitz/craft.py
      - lightning_modules/lipschitz/evaluation.py
      - lightning_modules/lipschitz/group_sort.py
      - lightning_modules/lipschitz/retinanet.py
      - lightning_modules/lipschitz/sea_by_day.py
      - lightning_modules/lipschitz/study.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/evaluate_retinanet.py

  # The surfer paper
  pretrain_yolo:
    cmd: python -m lightning_modules.stages.pretrain_yolo
    params: [size, surf_footage.size, pretrain_yolo]
    outs:
      - results/${size}/surf/pretrained.pt: {cache: false}
      - results/${size}/surf/pretrained.csv: {cache: false}
    deps:
      - data/darknet
      # imports
      - buoylight/errors.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - lightning_modules/checkpoints.py
      - lightning_modules/detection/data.py
      - lightning_modules/detection/formats/records.py
      - lightning_modules/detection/frame_names.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/module.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/scores.py
      - lightning_modules/detection/splits.py
      - lightning_modules/detection/sprites.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/lipschitz/craft.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/pretrain_yolo.py
      - lightning_modules/surf/augment.py
      - lightning_modules/surf/cameras.py
      - lightning_modules/surf/darknet.py
      - lightning_modules/surf/features.py
      - lightning_modules/surf/footage.py
      - lightning_modules/surf/frames.py
      - lightning_modules/surf/heads.py
      - lightning_modules/surf/module.py
      - lightning_modules/surf/people.py
      - lightning_modules/surf/playground.py
      - lightning_modules/surf/pretraining.py
      - lightning_modules/surf/scene.py
      - lightning_modules/surf/study.py
      - lightning_modules/surf/waves.py
      - lightning_modules/surf/yolo.py

  transfer_yolo:
    cmd: python -m lightning_modules.stages.transfer_yolo
    params: [size, surf_footage, transfer_yolo]
    outs:
      - results/${size}/surf/frozen: {cache: false}
    deps:
      - results/${size}/surf/pretrained.pt
      # imports
      - buoylight/errors.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - lightning_modules/checkpoints.py
      - lightning_modules/detection/data.py
      - lightning_modules/detection/formats/records.py
      - lightning_modules/detection/frame_names.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/module.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/scores.py
      - lightning_modules/detection/splits.py
      - lightning_modules/detection/sprites.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/transfer_yolo.py
      - lightning_modules/surf/augment.py
      - lightning_modules/surf/cameras.py
      - lightning_modules/surf/features.py
      - lightning_modules/surf/footage.py
      - lightning_modules/surf/frames.py
      - lightning_modules/surf/heads.py
      - lightning_modules/surf/module.py
      - lightning_modules/surf/people.py
      - lightning_modules/surf/scene.py
      - lightning_modules/surf/study.py
      - lightning_modules/surf/waves.py
      - lightning_modules/surf/yolo.py

  free_yolo:
    foreach: [still, temporal]
    do:
      cmd: python -m lightning_modules.stages.free_yolo ${item}
      params: [size, surf_footage, free_yolo]
      outs:
        - results/${size}/surf/${item}.pt: {cache: false}
        - results/${size}/surf/${item}.csv: {cache: false}
      deps:
        - results/${size}/surf/pretrained.pt
        # imports
        - buoylight/errors.py
        - buoylight/io/encoding.py
        - buoylight/io/frames.py
        - buoylight/io/outputs.py
        - lightning_modules/checkpoints.py
        - lightning_modules/detection/data.py
        - lightning_modules/detection/formats/records.py
        - lightning_modules/detection/frame_names.py
        - lightning_modules/detection/inference.py
        - lightning_modules/detection/module.py
        - lightning_modules/detection/pictures.py
        - lightning_modules/detection/scores.py
        - lightning_modules/detection/splits.py
        - lightning_modules/detection/sprites.py
        - lightning_modules/fitting.py
        - lightning_modules/imports.py
        - lightning_modules/parallel.py
        - lightning_modules/params.py
        - lightning_modules/paths.py
        - lightning_modules/stages/free_yolo.py
        - lightning_modules/surf/augment.py
        - lightning_modules/surf/cameras.py
        - lightning_modules/surf/features.py
        - lightning_modules/surf/footage.py
        - lightning_modules/surf/frames.py
        - lightning_modules/surf/heads.py
        - lightning_modules/surf/module.py
        - lightning_modules/surf/people.py
        - lightning_modules/surf/scene.py
        - lightning_modules/surf/study.py
        - lightning_modules/surf/waves.py
        - lightning_modules/surf/yolo.py

  tune_yolo:
    cmd: python -m lightning_modules.stages.tune_yolo
    params: [size, surf_footage.size, tune_yolo]
    outs:
      - results/${size}/surf/confidence.json: {cache: false}
    deps:
      - results/${size}/surf/still.pt
      - results/${size}/surf/temporal.pt
      # imports
      - buoylight/errors.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - lightning_modules/checkpoints.py
      - lightning_modules/detection/data.py
      - lightning_modules/detection/formats/records.py
      - lightning_modules/detection/frame_names.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/module.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/scores.py
      - lightning_modules/detection/splits.py
      - lightning_modules/detection/sprites.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/tune_yolo.py
      - lightning_modules/surf/augment.py
      - lightning_modules/surf/cameras.py
      - lightning_modules/surf/features.py
      - lightning_modules/surf/footage.py
      - lightning_modules/surf/frames.py
      - lightning_modules/surf/heads.py
      - lightning_modules/surf/module.py
      - lightning_modules/surf/people.py
      - lightning_modules/surf/scene.py
      - lightning_modules/surf/study.py
      - lightning_modules/surf/waves.py
      - lightning_modules/surf/yolo.py

  evaluate_surf:
    cmd: python -m lightning_modules.stages.evaluate_surf
    params: [size, surf_footage, split, transfer_yolo.runs]
    outs:
      - results/${size}/outcomes/surf_pictures.csv: {cache: false}
      - results/${size}/outcomes/surf_scores.csv: {cache: false}
    deps:
      - results/${size}/surf
      # imports
      - buoylight/errors.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - lightning_modules/checkpoints.py
      - lightning_modules/detection/data.py
      - lightning_modules/detection/formats/records.py
      - lightning_modules/detection/frame_names.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/module.py
      - lightning_modules/detection/outcomes.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/scores.py
      - lightning_modules/detection/splits.py
      - lightning_modules/detection/sprites.py
      - lightning_modules/evaluation.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/evaluate_surf.py
      - lightning_modules/surf/augment.py
      - lightning_modules/surf/cameras.py
      - lightning_modules/surf/evaluation.py
      - lightning_modules/surf/features.py
      - lightning_modules/surf/footage.py
      - lightning_modules/surf/frames.py
      - lightning_modules/surf/heads.py
      - lightning_modules/surf/module.py
      - lightning_modules/surf/people.py
      - lightning_modules/surf/scene.py
      - lightning_modules/surf/scores.py
      - lightning_modules/surf/study.py
      - lightning_modules/surf/waves.py
      - lightning_modules/surf/yolo.py

  # Studies on outside data sets. Without its set, each keeps the published figures.
  find_data_sets:
    cmd: python -m lightning_modules.stages.find_data_sets
    params: [boats.source.path, pleasure_point.source.path, real_surf.path]
    outs:
      - results/data_sets/boats.json: {cache: false}
      - results/data_sets/pleasure_point.json: {cache: false}
      - results/data_sets/surf.json: {cache: false}
    deps:
      - data
      # imports
      - buoylight/errors.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/find_data_sets.py

  boats:
    cmd: python -m lightning_modules.stages.boats
    params: [size, split, boats]
    outs:
      - results/boats: {cache: false, persist: true}
    deps:
      - results/data_sets/boats.json
      # imports
      - buoylight/errors.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/io/tables.py
      - lightning_modules/checkpoints.py
      - lightning_modules/detection/annotations.py
      - lightning_modules/detection/backbone.py
      - lightning_modules/detection/crops.py
      - lightning_modules/detection/data.py
      - lightning_modules/detection/fine_tuning.py
      - lightning_modules/detection/folding.py
      - lightning_modules/detection/formats
      - lightning_modules/detection/frame_names.py
      - lightning_modules/detection/hub.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/losses.py
      - lightning_modules/detection/module.py
      - lightning_modules/detection/outcomes.py
      - lightning_modules/detection/pasting.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/resnet_detector.py
      - lightning_modules/detection/scores.py
      - lightning_modules/detection/splits.py
      - lightning_modules/detection/subsets.py
      - lightning_modules/detection/views.py
      - lightning_modules/evaluation.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/lipschitz/annealing.py
      - lightning_modules/lipschitz/comparisons.py
      - lightning_modules/lipschitz/constraints.py
      - lightning_modules/lipschitz/corruptions.py
      - lightning_modules/lipschitz/evaluation.py
      - lightning_modules/lipschitz/group_sort.py
      - lightning_modules/lipschitz/group_sort_detector.py
      - lightning_modules/lipschitz/real_base.py
      - lightning_modules/lipschitz/real_study.py
      - lightning_modules/lipschitz/retinanet.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/boats.py
      - lightning_modules/store.py

  default_detector:
    cmd: python -m lightning_modules.stages.default_detector
    params: [size, boats.source, default_detector]
    outs:
      - results/default_detector.csv: {cache: false, persist: true}
    deps:
      - results/data_sets/boats.json
      # imports
      - buoylight/errors.py
      - buoylight/io/tables.py
      - lightning_modules/detection/annotations.py
      - lightning_modules/detection/backbone.py
      - lightning_modules/detection/detr.py
      - lightning_modules/detection/formats
      - lightning_modules/detection/frame_names.py
      - lightning_modules/detection/hub.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/scores.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/default_detector.py

  pleasure_point:
    cmd: python -m lightning_modules.stages.pleasure_point
    params: [split, pleasure_point]
    outs:
      - results/pleasure_point/surfers.pt: {cache: false, persist: true}
      - results/pleasure_point/scores.csv: {cache: false, persist: true}
    deps:
      - results/data_sets/pleasure_point.json
      # imports
      - buoylight/errors.py
      - buoylight/io/tables.py
      - lightning_modules/checkpoints.py
      - lightning_modules/detection/annotations.py
      - lightning_modules/detection/backbone.py
      - lightning_modules/detection/crops.py
      - lightning_modules/detection/data.py
      - lightning_modules/detection/fine_tuning.py
      - lightning_modules/detection/formats
      - lightning_modules/detection/frame_names.py
      - lightning_modules/detection/hub.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/losses.py
      - lightning_modules/detection/module.py
      - lightning_modules/detection/pasting.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/resnet_detector.py
      - lightning_modules/detection/scores.py
      - lightning_modules/detection/splits.py
      - lightning_modules/detection/sprites.py
      - lightning_modules/detection/subsets.py
      - lightning_modules/detection/views.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/pleasure_point.py
      - lightning_modules/surf/cameras.py
      - lightning_modules/surf/people.py
      - lightning_modules/surf/scene.py
      - lightning_modules/surf/scores.py
      - lightning_modules/surf/shipped.py
      - lightning_modules/surf/simulated_pictures.py
      - lightning_modules/surf/waves.py

  evaluate_rides:
    cmd: python -m lightning_modules.stages.evaluate_rides
    params: [size, split, surf_footage.size, evaluate_rides]
    outs:
      - results/${size}/outcomes/surf_rides.csv: {cache: false}
    deps:
      - results/pleasure_point/surfers.pt
      # imports
      - buoylight/errors.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - lightning_modules/checkpoints.py
      - lightning_modules/detection/backbone.py
      - lightning_modules/detection/folding.py
      - lightning_modules/detection/hub.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/losses.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/resnet_detector.py
      - lightning_modules/detection/sprites.py
      - lightning_modules/detection/subsampling.py
      - lightning_modules/detection/views.py
      - lightning_modules/evaluation.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/evaluate_rides.py
      - lightning_modules/surf/augment.py
      - lightning_modules/surf/cameras.py
      - lightning_modules/surf/footage.py
      - lightning_modules/surf/frames.py
      - lightning_modules/surf/heads.py
      - lightning_modules/surf/people.py
      - lightning_modules/surf/ride_evaluation.py
      - lightning_modules/surf/ride_rule.py
      - lightning_modules/surf/rides.py
      - lightning_modules/surf/scene.py
      - lightning_modules/surf/search.py
      - lightning_modules/surf/shipped.py
      - lightning_modules/surf/tracks.py
      - lightning_modules/surf/waves.py
      - lightning_modules/surf/yolo.py

  real_surf:
    cmd: python -m lightning_modules.stages.real_surf
    params: [size, real_surf]
    outs:
      - results/real_surf.csv: {cache: false, persist: true}
    deps:
      - results/data_sets/surf.json
      - results/pleasure_point/surfers.pt
      # imports
      - buoylight/errors.py
      - buoylight/io/tables.py
      - lightning_modules/checkpoints.py
      - lightning_modules/detection/annotations.py
      - lightning_modules/detection/backbone.py
      - lightning_modules/detection/crops.py
      - lightning_modules/detection/data.py
      - lightning_modules/detection/fine_tuning.py
      - lightning_modules/detection/formats
      - lightning_modules/detection/frame_names.py
      - lightning_modules/detection/hub.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/losses.py
      - lightning_modules/detection/module.py
      - lightning_modules/detection/pasting.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/resnet_detector.py
      - lightning_modules/detection/scores.py
      - lightning_modules/detection/splits.py
      - lightning_modules/detection/subsets.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/stages/real_surf.py
      - lightning_modules/surf/scores.py
      - lightning_modules/surf/shipped.py

  # Queries on the outcomes
  summarise:
    cmd: python -m lightning_modules.stages.summarise
    params: [size, split, vocabulary, methods, evaluate]
    outs:
      - results/summary.json: {cache: false}
      - results/plots: {cache: false}
    metrics:
      - results/metrics.json: {cache: false}
    deps:
      - results/${size}
      - results/boats
      - results/default_detector.csv
      - results/pleasure_point
      - results/real_surf.csv
      - buoylight/characters/census.tsv
      # imports
      - buoylight/characters/census.py
      - buoylight/characters/character.py
      - buoylight/characters/naming.py
      - buoylight/characters/notation.py
      - buoylight/characters/schedule.py
      - buoylight/characters/timing.py
      - buoylight/characters/vocabulary.py
      - buoylight/errors.py
      - buoylight/io/colour.py
      - buoylight/io/decoding.py
      - buoylight/io/encoding.py
      - buoylight/io/frames.py
      - buoylight/io/outputs.py
      - buoylight/io/tables.py
      - buoylight/io/timing.py
      - buoylight/io/video.py
      - buoylight/methods/decision.py
      - buoylight/methods/resample.py
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/recipes.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/waterfront.py
      - lightning_modules/evaluation.py
      - lightning_modules/imports.py
      - lightning_modules/lights/augment.py
      - lightning_modules/lights/clips.py
      - lightning_modules/lights/cnn_gru.py
      - lightning_modules/lights/recipes.py
      - lightning_modules/lights/recordings.py
      - lightning_modules/lights/recurrence.py
      - lightning_modules/lights/runs.py
      - lightning_modules/lights/sea_trials.py
      - lightning_modules/lights/seeds.py
      - lightning_modules/lights/stand_in.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/report/claims.py
      - lightning_modules/report/detector_tables.py
      - lightning_modules/report/differences.py
      - lightning_modules/report/lipschitz_tables.py
      - lightning_modules/report/published.py
      - lightning_modules/report/reader_tables.py
      - lightning_modules/report/results.py
      - lightning_modules/report/sensitivity.py
      - lightning_modules/report/style.py
      - lightning_modules/report/surf_tables.py
      - lightning_modules/report/tables.py
      - lightning_modules/report/timing_split.py
      - lightning_modules/stages/summarise.py
      - lightning_modules/store.py
      - lightning_modules/surf/shipped.py

  notebooks: # also writes the executed notebooks, their figures and the report into build/
    cmd:
      - python -m lightning_modules.stages.notebooks
      - python -m lightning_modules.stages.paper
    outs:
      - results/tables.md: {cache: false}
    deps:
      - params.yaml
      - notebooks
      - paper/report.typ
      - paper/parts
      - results/${size}
      - results/boats
      - results/default_detector.csv
      - results/pleasure_point
      - results/real_surf.csv
      - results/peers.csv
      - results/summary.json
      - results/benchmarks.json
      - data/harbour.csv
      - buoylight/weights
      - buoylight/characters/census.tsv
      # imports
      - buoylight/api.py
      - buoylight/characters
      - buoylight/chart/association.py
      - buoylight/chart/calibration.py
      - buoylight/chart/camera.py
      - buoylight/chart/entry.py
      - buoylight/chart/findings.py
      - buoylight/chart/fix.py
      - buoylight/chart/formats
      - buoylight/chart/geo.py
      - buoylight/chart/grid_search.py
      - buoylight/chart/identification.py
      - buoylight/chart/identities.py
      - buoylight/chart/in_view.py
      - buoylight/chart/inspection/clip.py
      - buoylight/chart/inspection/evidence.py
      - buoylight/chart/inspection/flashes.py
      - buoylight/chart/inspection/judging.py
      - buoylight/chart/inspection/observations.py
      - buoylight/chart/inspection/pixels.py
      - buoylight/chart/inspection/reports.py
      - buoylight/chart/inspection/visibility.py
      - buoylight/chart/lens.py
      - buoylight/chart/lights.py
      - buoylight/chart/load.py
      - buoylight/chart/log.py
      - buoylight/chart/matching.py
      - buoylight/chart/merging.py
      - buoylight/chart/naming.py
      - buoylight/chart/navigation/addresses.py
      - buoylight/chart/navigation/gpx.py
      - buoylight/chart/navigation/headings.py
      - buoylight/chart/navigation/live.py
      - buoylight/chart/navigation/nmea.py
      - buoylight/chart/navigation/receivers.py
      - buoylight/chart/navigation/records.py
      - buoylight/chart/navigation/table.py
      - buoylight/chart/navigation/timeline.py
      - buoylight/chart/navigation/times.py
      - buoylight/chart/overdue.py
      - buoylight/chart/pilot.py
      - buoylight/chart/prediction.py
      - buoylight/chart/remarks.py
      - buoylight/chart/resection.py
      - buoylight/chart/sectors.py
      - buoylight/chart/sequences.py
      - buoylight/chart/snapshot.py
      - buoylight/chart/structures.py
      - buoylight/chart/view.py
      - buoylight/compilation.py
      - buoylight/errors.py
      - buoylight/io
      - buoylight/methods
      - buoylight/recognition
      - buoylight/scene
      - buoylight/simulate/backgrounds.py
      - buoylight/simulate/camera.py
      - buoylight/simulate/clutter.py
      - buoylight/simulate/foreground.py
      - buoylight/simulate/generator.py
      - buoylight/simulate/harbour.py
      - buoylight/simulate/lamp.py
      - buoylight/simulate/layers.py
      - buoylight/simulate/optics.py
      - buoylight/simulate/passage.py
      - buoylight/simulate/pose.py
      - buoylight/simulate/recipes.py
      - buoylight/simulate/scenery.py
      - buoylight/simulate/sea.py
      - buoylight/simulate/signals.py
      - buoylight/simulate/smooth_noise.py
      - buoylight/simulate/survey.py
      - buoylight/simulate/truth.py
      - buoylight/simulate/voyages.py
      - buoylight/simulate/waterfront.py
      - buoylight/tracking
      - lightning_modules/checkpoints.py
      - lightning_modules/course/checks.py
      - lightning_modules/course/exercises_01.py
      - lightning_modules/course/exercises_02.py
      - lightning_modules/course/exercises_03.py
      - lightning_modules/course/exercises_04.py
      - lightning_modules/course/exercises_05.py
      - lightning_modules/course/exercises_06.py
      - lightning_modules/course/exercises_07.py
      - lightning_modules/course/exercises_08.py
      - lightning_modules/course/exercises_09.py
      - lightning_modules/course/exercises_10.py
      - lightning_modules/course/exercises_11.py
      - lightning_modules/course/exercises_12.py
      - lightning_modules/course/light_animation.py
      - lightning_modules/course/method_comparison.py
      - lightning_modules/course/widgets.py
      - lightning_modules/detection/annotations.py
      - lightning_modules/detection/data.py
      - lightning_modules/detection/drawing.py
      - lightning_modules/detection/formats
      - lightning_modules/detection/frame_names.py
      - lightning_modules/detection/inference.py
      - lightning_modules/detection/module.py
      - lightning_modules/detection/pictures.py
      - lightning_modules/detection/scores.py
      - lightning_modules/detection/splits.py
      - lightning_modules/detection/sprites.py
      - lightning_modules/evaluation.py
      - lightning_modules/fitting.py
      - lightning_modules/imports.py
      - lightning_modules/lights/augment.py
      - lightning_modules/lights/clips.py
      - lightning_modules/lights/cnn_gru.py
      - lightning_modules/lights/evaluation.py
      - lightning_modules/lights/examples.py
      - lightning_modules/lights/geometries.py
      - lightning_modules/lights/matching.py
      - lightning_modules/lights/recipes.py
      - lightning_modules/lights/recordings.py
      - lightning_modules/lights/recurrence.py
      - lightning_modules/lights/rule_search.py
      - lightning_modules/lights/runs.py
      - lightning_modules/lights/sea_trials.py
      - lightning_modules/lights/seeds.py
      - lightning_modules/lights/stand_in.py
      - lightning_modules/lights/surveys.py
      - lightning_modules/lights/verdicts.py
      - lightning_modules/lipschitz/bounds.py
      - lightning_modules/lipschitz/constraints.py
      - lightning_modules/lipschitz/corruptions.py
      - lightning_modules/lipschitz/craft.py
      - lightning_modules/lipschitz/group_sort.py
      - lightning_modules/lipschitz/retinanet.py
      - lightning_modules/lipschitz/sea_by_day.py
      - lightning_modules/lipschitz/study.py
      - lightning_modules/parallel.py
      - lightning_modules/params.py
      - lightning_modules/paths.py
      - lightning_modules/pipeline/comparison.py
      - lightning_modules/report/chart_results.py
      - lightning_modules/report/claims.py
      - lightning_modules/report/data_figures.py
      - lightning_modules/report/detector_tables.py
      - lightning_modules/report/differences.py
      - lightning_modules/report/display.py
      - lightning_modules/report/lipschitz_figures.py
      - lightning_modules/report/lipschitz_tables.py
      - lightning_modules/report/method_figures.py
      - lightning_modules/report/published.py
      - lightning_modules/report/reader_figures.py
      - lightning_modules/report/reader_tables.py
      - lightning_modules/report/result_figures.py
      - lightning_modules/report/results.py
      - lightning_modules/report/scene_figures.py
      - lightning_modules/report/sensitivity.py
      - lightning_modules/report/style.py
      - lightning_modules/report/surf_figures.py
      - lightning_modules/report/surf_tables.py
      - lightning_modules/report/tables.py
      - lightning_modules/report/timing_split.py
      - lightning_modules/scoring.py
      - lightning_modules/stages/evaluate_charts.py
      - lightning_modules/stages/notebooks.py
      - lightning_modules/stages/paper.py
      - lightning_modules/store.py
      - lightning_modules/surf/cameras.py
      - lightning_modules/surf/heads.py
      - lightning_modules/surf/people.py
      - lightning_modules/surf/playground.py
      - lightning_modules/surf/scene.py
      - lightning_modules/surf/shipped.py
      - lightning_modules/surf/waves.py
      - lightning_modules/surf/yolo.py

plots:
  - training:
      x: epoch
      y: {results/plots/training.csv: [loss, accuracy]}
  - tuning:
      template: scatter
      x: mean_periods
      y: {results/plots/tuning.csv: accuracy}
  - confusion:
      template: confusion
      x: label
      y: {results/plots/confusion.csv: verdict}
