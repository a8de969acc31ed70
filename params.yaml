# smoke: every stage from nothing in minutes. default: two cores, and what is committed. full: for a GPU.
# A value written {smoke: ..., default: ..., full: ...} depends on the size.
size: default
split: test # what the evaluation stages score; use validation while you design

vocabulary:
  colours: [R, G]
  patterns: # a label listed several times is one class with several timings
    - Fl.3s (0.3+2.7)
    - Fl.3s (0.5+2.5)
    - Fl.3s (0.7+2.3)
    - Fl.5s (0.5+4.5)
    - Fl.10s (1+9)
    - Fl(2).5s (0.5+1+0.5+3)
    - Fl(2).10s (1+1+1+7)
    - Fl(3).10s (1+1+1+1+1+5)
    - Fl(3).15s (1.5+1.5+1.5+1.5+1.5+7.5)
    - Q (0.3+0.7)
    - Iso.3s (1.5+1.5)
    - Iso.4s (2+2)

generate: # `tune` and `validation` are both validation data: thresholds are fitted on the first
  train:
    seed: 2022 train
    clips: {smoke: 64, default: 70400, full: 400000}
    waterfronts: {smoke: 4, default: 600, full: 1000}
  tune:
    seed: 2022 tune
    clips: {smoke: 20, default: 1000, full: 4000}
    waterfronts: {smoke: 2, default: 100, full: 200}
  validation:
    seed: 2022 test
    clips: {smoke: 4, default: 2000, full: 2000}
    waterfronts: {smoke: 2, default: 200, full: 200}
  test:
    seed: 2027 test
    clips: {smoke: 4, default: 2000, full: 2000}
    waterfronts: {smoke: 2, default: 200, full: 200}
  photograph_share: 0.5 # of the clips, once data/backgrounds holds a picture
  spread: # the paper gives the first three, and leaves the others open
    period: 0.1
    flash: 0.2
    noise_variance: [1, 12]
    radius_px: [0.2, 7]
    radius_exponent: 2.5 # above 1, small lamps are more common than large ones
    blur_px: [0.35, 1.5]
    saturation_factor: 0.85 # scales the lowest saturation of each colour
    peak: [0.15, 10] # linear brightness at the lamp's centre; above 1 the core burns out
    exposure: [0.05, 1.5] # of the background
    max_steady_lamps: 3
    max_background_blur_px: 1.2
  narrow_spread: # large opaque discs, which is another reading of the same paragraph
    period: 0.1
    flash: 0.2
    noise_variance: [1, 12]
    radius_px: [1.5, 7]
    blur_px: [0.5, 1.7]

train_cnn_gru:
  attention: general
  dropout: 0.1
  loss_times: 16
  pretraining_steps: {smoke: 2, default: 400, full: 1000} # in which the CNN alone learns to tell lit from dark
  fit:
    seed: 1
    epochs: {smoke: 2, default: 14, full: 100}
    steps_per_epoch: {smoke: 2, default: 100, full: 125}
    batch: {smoke: 4, default: 32, full: 32}
    learning_rate: 0.003
    noisy_copies: {smoke: 1, default: 3, full: 375} # of the dark and of the lit image
    threads: {smoke: 1, default: 1, full: 8}
    devices: 1 # more train together under DDP: GPUs if there are any, and else processes

train_r3d:
  width: {smoke: 2, default: 16, full: 64}
  pool_frames: {smoke: 10, default: 5, full: 1}
  pool_pixels: {smoke: 4, default: 2, full: 1}
  warm_up_epochs: {smoke: 1, default: 5, full: 5} # on generate.narrow_spread, which it starts to learn far sooner
  fit:
    seed: 1
    epochs: {smoke: 1, default: 10, full: 100}
    steps_per_epoch: {smoke: 2, default: 45, full: 125}
    batch: {smoke: 4, default: 16, full: 16}
    learning_rate: 0.003
    noisy_copies: {smoke: 1, default: 3, full: 375}
    threads: {smoke: 1, default: 1, full: 8}
    devices: 1

augmentations: # those of Table VII, as the ablation trains with them; each clip draws one strength from the range
  motion_blur: [3, 7] # kernel, pixels
  gaussian_blur: [0.5, 1.5] # sigma, pixels
  white_balance_shift: [3500, 10000] # kelvin
  mean_shift: [-25, 25] # added to every pixel
  frame_drop: [0.02, 0.08] # share of the frames

ablate: # each run is VARIANT-SEED, and has the settings of train_cnn_gru, whose own run is general-1
  runs: [general-2, general-3, dot-1, augmented-1, narrow-1] # `concat` is a variant too
  generated_clips: {smoke: 1, default: 400, full: 2000} # on which each run is scored, besides the stand-in
  factor_runs: [narrow-1] # these are also scored on the set `factors`

tune:
  seed: 1
  workers: 1 # more share the trials, whose order then differs from run to run
  trials: {smoke: 3, default: 300, full: 2000}
  noisy_copies: {smoke: 1, default: 16, full: 375}
  cost_per_period: 0.01 # the error rate that deciding one period earlier is worth
  ranges:
    confidence_pattern: [0.3, 0.99]
    confidence_colour: [0.5, 0.99]
    slope_pattern: [-0.3, 0.0]
    slope_colour: [-0.3, 0.0]
    mean_std: [0.002, 0.08]
    time_threshold: [0.5, 2.0]
    roll: [5, 100]

train_at_sea: # the CNN-GRU once more, on the sea simulator, as a rival for the reader
  start: cnn_gru.pt # the checkpoint that it goes on from
  seed: 1
  views: {smoke: 4, default: 2400, full: 40000}
  epochs: {smoke: 1, default: 6, full: 100}
  steps_per_epoch: {smoke: 2, default: 100, full: 100}
  batch: {smoke: 4, default: 32, full: 32}
  learning_rate: 0.002

tune_at_sea: # the other settings are those of `tune`
  clips: {smoke: 2, default: 200, full: 2000}
  cost_per_period: 0.01

tune_tracking: # any field of buoylight/tracking/config.py, or of LevelConfig, may have a range; trial 1 has the defaults
  seed: 1
  seconds: {smoke: 4, default: 24, full: 60} # of each clip
  crops:
    rough: {smoke: 1, default: 60, full: 1000}
    open: {smoke: 1, default: 20, full: 500}
  scenes: {smoke: [harbour], default: [town, passing, rough], full: [town, passing, rough, clutter, handheld, dusk]}
  scene_lights: 12
  scene_size: {smoke: [160, 90], default: [640, 360], full: [1280, 720]}
  tracking:
    trials: {smoke: 1, default: 6, full: 200}
    ranges:
      detection.min_level: [7, 13]
      detection.clutter_factor: [1, 2.5]
      detection.min_modulation: [0.22, 0.4]
      tracker.log_strength_std: [0.2, 0.4]
      tracker.modulation_std: [0.1, 0.25]
      following.on_fraction: [0.45, 0.7]
  levels:
    trials: {smoke: 2, default: 40, full: 400}
    ranges:
      levels.threshold: [0.25, 0.45]
      levels.hysteresis: [0.6, 0.95]
      levels.min_separation: [3, 5]
      levels.min_modulation: [0.18, 0.35]
      levels.baseline_time_constant_s: [0.4, 3]

train_flash_classifier:
  seed: 1
  clips:
    grid: {smoke: 3, default: 1200, full: 12000} # of nine lamps each
    single: {smoke: 3, default: 900, full: 12000}
    generated: {smoke: 3, default: 1200, full: 12000}
    scene: {smoke: 0, default: 32, full: 300}
  width: 24
  epochs: {smoke: 1, default: 40, full: 60}
  batch: 128
  learning_rate: 0.004

tune_reader:
  clips:
    paper: {smoke: 3, default: 400, full: 4000}
    open: {smoke: 3, default: 400, full: 4000}
    rough: {smoke: 1, default: 80, full: 800}
    none: {smoke: 2, default: 150, full: 1500}
    families: {smoke: 1, default: 195, full: 2600} # rare lights, without which the confidence is too high
  wrong_limit: {generated: 0.005, paper: 0.005, open: 0.015, none: 0.02} # the share of first verdicts
  budget_s: {generated: 5.87, paper: 9, open: 17.5} # mean times, which are spent on safety
  wrong_costs: 5.5 # a wrong final verdict costs as much as so many that are undecided

methods: # each entry is evaluated in stages of its own; docs/pipeline.md explains the fields
  baseline:
    title: Baseline
    factory: lightning_modules.methods.baseline.create_baseline
    code: buoylight/methods/baseline.py
    model: classes.json
    sets: [generated, stand_in, augmented, factors, paper]
  r3d:
    title: R3D-18
    factory: lightning_modules.methods.r3d.R3dMethod
    code: lightning_modules/methods/r3d.py
    model: r3d.pt
    sets: [generated, stand_in, factors, paper]
  cnn_gru:
    title: CNN-GRU, our rule
    factory: lightning_modules.methods.cnn_gru.create_with_tuned_rule
    code: buoylight/methods/cnn_gru.py
    model: cnn_gru
    sets: [generated, stand_in, augmented, factors, paper]
  cnn_gru_paper_rule:
    title: CNN-GRU, Table V rule
    factory: lightning_modules.methods.cnn_gru.create_with_paper_rule
    options: {time_threshold: 1.9} # any parameter of Table V may be changed here
    code: buoylight/methods/cnn_gru.py
    model: cnn_gru
    sets: [generated, stand_in, paper]
  cnn_gru_sea:
    title: CNN-GRU, retrained at sea
    factory: lightning_modules.methods.cnn_gru.create_with_tuned_rule
    code: buoylight/methods/cnn_gru.py
    model: at_sea
    sets: [paper]
  reader:
    title: Reader, with the list
    factory: lightning_modules.methods.reader.create_reader
    code: results/reader_code.txt
    model: reader
    sets: [generated, stand_in, augmented, factors, paper, open, rough, none, families]
  reader_open:
    title: Reader, without a list
    factory: lightning_modules.methods.reader.create_reader
    options: {candidates: []}
    code: results/reader_code.txt
    model: reader
    sets: [stand_in]
  reader_hue_rule:
    title: Reader, rule of hues
    factory: lightning_modules.methods.reader.create_with_hue_rule
    code: results/reader_code.txt
    model: reader
    sets: [open, rough, FFl]

evaluate:
  sea_clips:
    paper: {smoke: 2, default: 200, full: 2000}
    open: {smoke: 1, default: 150, full: 2000}
    rough: {smoke: 1, default: 100, full: 1000}
    none: {smoke: 1, default: 60, full: 1000}
    families: {smoke: 2, default: 650, full: 13000} # 13 families take turns

peers:
  training_clips: {smoke: 40, default: 1000, full: 10000}

evaluate_scenes:
  scenes: {smoke: 1, default: 1, full: 40} # of each kind
  lights: 10
  seconds: {smoke: 1, default: 40, full: 90}
  size: {smoke: [320, 180], default: [640, 360], full: [1280, 720]}

evaluate_charts:
  decisions: {smoke: 1, default: 60, full: 1000}
  geometries: {smoke: 9, default: 900, full: 18000}
  passages: {smoke: 1, default: 4, full: 40}
  surveys: {smoke: 1, default: 20, full: 200} # of 10 aids each
  survey_size: {smoke: [320, 64], default: [640, 128], full: [1280, 360]}
  seconds: {smoke: 1, default: 45, full: 75}
  size: {smoke: [320, 180], default: [960, 360], full: [1280, 720]}

stand_in: # for the paper's private recordings
  clips: {smoke: 1, default: 240, full: 2400}

robustness: # Table VII, which gives no strengths; ours span mild to severe, in the units of `augmentations`
  clips: {smoke: 1, default: 72, full: 2400} # the first of the stand-in
  strengths:
    motion_blur: {smoke: [3], default: [3, 7, 15], full: [3, 7, 15]}
    gaussian_blur: {smoke: [1], default: [0.5, 1.5, 3], full: [0.5, 1.5, 3]}
    white_balance_shift: {smoke: [4000], default: [2000, 4000, 10000], full: [2000, 4000, 10000]}
    mean_shift: {smoke: [25], default: [-50, -25, 25, 50], full: [-50, -25, 25, 50]}
    frame_drop: {smoke: [0.05], default: [0.02, 0.05, 0.1, 0.2], full: [0.02, 0.05, 0.1, 0.2]}

factors: # each level changes one field of `Condition` in lights/stand_in.py, whose defaults are the reference
  clips: {smoke: 1, default: 60, full: 600}
  levels:
    lamp_radius_px: {smoke: [0], default: [0, 1.5], full: [0, 1.5]}
    lamp_peak: {smoke: [], default: [0.03, 0.15, 10], full: [0.03, 0.15, 10]}
    swell: {smoke: [], default: [0.08, 0.2], full: [0.08, 0.2]}
    neighbour_count: {smoke: [], default: [3, 8], full: [3, 8]}
    crf: {smoke: [], default: [27, 35], full: [27, 35]}
    period_error: {smoke: [0.1], default: [0.05, 0.1], full: [0.05, 0.1]}
  combinations: # these change several fields at once
    point_in_swell: {lamp_radius_px: 0, swell: 0.08}
    point_in_swell_among_lights: {lamp_radius_px: 0, swell: 0.08, neighbour_count: 3}

pictures: # for the Lipschitz study
  source:
    path: generated # or, under data/pictures: YOLO's .yaml, COCO's .json, or a folder of Pascal VOC
    classes: {boat: [boat], buoy: [buoy], ignore: []} # the annotations' names under each of ours
  size: {smoke: [64, 64], default: [160, 128], full: [1440, 1080]}
  generated:
    train: {smoke: 8, default: 4000, full: 8306}
    tune: {smoke: 4, default: 150, full: 400}
    validation: {smoke: 6, default: 400, full: 923}
    test: {smoke: 6, default: 400, full: 923}

corruptions:
  levels:
    noise: [0.025, 0.05, 0.075]
    blur: [1, 1.5, 2]
    salt_and_pepper: [0.001, 0.005, 0.01]
  blur_scale: {smoke: 0.5, default: 0.5, full: 1} # our small pictures have smaller objects than the paper's

train_retinanet:
  network:
    widths: {smoke: [8, 8, 8, 8], default: [16, 24, 48, 64], full: []} # none: ResNet-50
    channels: {smoke: 8, default: 24, full: 256}
    head_depth: {smoke: 1, default: 1, full: 4}
    anchors:
      smoke: [[6], [13], [28], [60]]
      default: [[5, 8], [12, 18], [28, 41], [64, 100]]
      full: [[32, 40, 50], [64, 80, 101], [128, 161, 203], [256, 322, 406], [512, 645, 812]]
  variant: # what a run has, unless it says otherwise
    activation: relu # maxmin, groupsort4, groupsort8, fullsort
    backbone: none # spectral, parseval
    heads: none # spectral, bjorck, parseval
    noise: 0 # how many corruptions in a row a training picture may get
    fading: false # whether it trains on pictures with less colour and contrast
    start: null # the run whose weights it goes on from
    seed: 1
  fit:
    epochs: {smoke: 1, default: 12, full: 110}
    steps_per_epoch: {smoke: 2, default: 200, full: 4153}
    batch: {smoke: 2, default: 8, full: 2}
    learning_rate: {smoke: 0.003, default: 0.004, full: 0.00001}
    patience: {smoke: 2, default: 2, full: 5}
    zoom: 1.2
    threads: {smoke: 1, default: 1, full: 8}
    devices: 1

retinanet_runs:
  relu: {seed: 1}
  relu_seed2: {seed: 2}
  relu_seed3: {seed: 3}
  maxmin: {activation: maxmin, backbone: spectral, heads: spectral}
  groupsort4: {activation: groupsort4, backbone: spectral, heads: spectral}
  groupsort8: {activation: groupsort8, backbone: spectral, heads: spectral}
  bjorck: {activation: groupsort4, backbone: spectral, heads: bjorck}

retinanet_second_rounds: # each goes on from one of the runs above, for as long again
  relu_longer: {start: relu, seed: 4}
  groupsort4_noise: {start: groupsort4, seed: 4, noise: 1, activation: groupsort4, backbone: spectral, heads: spectral}
  relu_noise: {start: relu, seed: 4, noise: 2, fading: true}
  best: {start: groupsort4, seed: 4, noise: 2, fading: true, activation: groupsort4, backbone: spectral, heads: spectral}

evaluate_retinanet:
  unseen: # no run trains on these
    fog: [0.5] # the share of imgaug's fog in the picture
    rain: [1] # layers of imgaug's rain
    motion_blur: [5] # pixels
    jpeg: [30] # quality
  probes: {smoke: 1, default: 6, full: 6} # pictures at which the steepest slope is sought

boats: # real photographs, which are not part of the project
  source:
    path: data/boats/boat.yaml
    classes:
      boat: [cruise ship, ferry boat, freight boat, gondola, inflatable boat, kayak, paper boat, sailboat]
      buoy: [buoy]
  base: # the ReLU network from which every run continues
    backbone_weights: {smoke: null, default: timm/resnet18.tv_in1k, full: timm/resnet50.a1_in1k} # on Hugging Face
    network:
      block_type: {smoke: basic, default: basic, full: bottleneck}
      block_counts: {smoke: [1, 1], default: [2, 2, 2, 2], full: [3, 4, 6, 3]} # ResNet-18, ResNet-50
      strides: {smoke: [8, 16], default: [8, 16, 32, 64], full: [8, 16, 32, 64, 128]}
      channels: {smoke: 8, default: 64, full: 256}
      head_depth: {smoke: 1, default: 2, full: 4}
      anchor_scale: 5
    phases: # small crops are cheap, so the size at which the network is scored comes last
      - long_side_px: {smoke: 48, default: 352, full: 640}
        fit:
          epochs: {smoke: 1, default: 10, full: 10}
          steps_per_epoch: {smoke: 2, default: 160, full: 1000}
          batch: {smoke: 2, default: 8, full: 8}
          learning_rate: 0.002
          backbone_learning_rate: 0.0002
          final_rate_factor: 0.15
          frozen_stage_count: 1
          crop_size: {smoke: [64, 64], default: [256, 192], full: [480, 352]}
          scale_range: [0.65, 1.35]
      - long_side_px: {smoke: 64, default: 448, full: 800}
        fit:
          epochs: {smoke: 1, default: 10, full: 10}
          steps_per_epoch: {smoke: 2, default: 110, full: 1000}
          batch: {smoke: 2, default: 6, full: 8}
          learning_rate: 0.001
          backbone_learning_rate: 0.00012
          final_rate_factor: 0.2
          frozen_stage_count: 1
          crop_size: {smoke: [64, 64], default: [320, 256], full: [672, 544]}
          scale_range: [0.55, 1.3]
          max_pasted_count: 3
          seed: 3
  variant: # what a run has, unless it says otherwise
    sorted_parts: [] # where GroupSort replaces ReLU: backbone, class_head, box_head
    group_size: 4
    annealing_fraction: 0.4 # of the steps, in which ReLU turns into GroupSort
    constraint: none # spectral or bjorck, on every convolution
    noise: false # whether it trains on the corruptions of `levels`
    fit: # changes to the last phase
      epochs: {smoke: 1, default: 1, full: 20}
      steps_per_epoch: {smoke: 2, default: 110, full: 1000}
      learning_rate: 0.0007
      backbone_learning_rate: 0.00005
      final_rate_factor: 0
      seed: 2
  runs:
    relu: {noise: false}
    groupsort4: {sorted_parts: [class_head, box_head], constraint: spectral}
    relu_noise: {noise: true}
    groupsort4_noise: {sorted_parts: [class_head, box_head], constraint: spectral, noise: true}
  pairs: # [run, reference]
    - [groupsort4, relu]
    - [relu_noise, relu]
    - [groupsort4_noise, relu_noise]
  levels: # chosen on the ReLU network alone, to cost it about what the middle levels of the paper's tables do
    noise: 0.15
    blur: 2.4
    salt_and_pepper: 0.005
  threads: {smoke: 1, default: 1, full: 8}

default_detector: # scored on the `val` subset of `boats.source`
  max_images: {smoke: 2, default: 300, full: 300} # of a larger subset, a random sample is scored

surf_footage: # simulated, and cut at 2 frames a second
  size: {smoke: [128, 64], default: [256, 96], full: [1024, 384]}
  pictures: # sets 2 and the unseen ones are shared out equally among their cameras
    train1: {smoke: 8, default: 1008, full: 2022}
    train2: {smoke: 24, default: 1272, full: 2538}
    dev1: {smoke: 8, default: 400, full: 674}
    dev2: {smoke: 24, default: 792, full: 786}
    unseen: {smoke: 16, default: 656, full: 650}
    unlabelled: {smoke: 8, default: 3000, full: 10000}

pretrain_yolo:
  darknet: null # or yolov3-spp.weights under data/darknet, which is then taken as it is
  network:
    widths: {smoke: [4, 4, 4, 8, 8, 8], default: [8, 16, 32, 80, 96, 128], full: [32, 64, 128, 256, 512, 1024]}
    depths: {smoke: [0, 1, 1, 1, 1], default: [0, 1, 1, 1, 1], full: [1, 2, 8, 8, 4]}
    anchors: # three for each stride: 32, 16, 8
      smoke: [[60, 30], [30, 60], [70, 70], [32, 14], [14, 32], [30, 30], [11, 5], [5, 10], [13, 12]]
      default: [[60, 30], [30, 60], [70, 70], [32, 14], [14, 32], [30, 30], [11, 5], [5, 10], [13, 12]]
      full: [[116, 90], [156, 198], [373, 326], [30, 61], [62, 45], [59, 119], [10, 13], [16, 30], [33, 23]]
  pictures: {smoke: 8, default: 8000, full: 40000}
  steps_per_epoch: {smoke: 2, default: 300, full: 2500}
  batch: {smoke: 2, default: 16, full: 16}
  schedule:
    epochs: {smoke: 1, default: 14, full: 40}
    first_rate: {smoke: 0.006, default: 0.006, full: 0.001}
    last_rate: 0.0001
    warm_up_steps: 100
  threads: {smoke: 1, default: 1, full: 8}
  devices: 1

transfer_yolo: # only the three output layers learn
  schedule:
    epochs: {smoke: 2, default: 60, full: 200}
    first_rate: 0.01
    last_rate: 0.0005
  batch: 16
  copies: {smoke: 1, default: 3, full: 0} # augmented copies whose features are kept; 0 makes new ones in each epoch
  pseudo_confidence: 0.2
  threads: {smoke: 1, default: 1, full: 8}
  runs: # `share` of the epochs is run, as in the paper
    set1: {sets: [train1]}
    set2: {sets: [train2]}
    combined: {sets: [train1, away], start: set1, share: 0.335}
    turned: {sets: [train1], augment: turned, share: 0.52}
    pseudo: {sets: [train1, pseudo], start: set1, share: 0.135}
    slow_decay: {sets: [train1], last_rate: 0.005, share: 0.675}

free_yolo: # every layer learns, from one frame and from three
  steps_per_epoch: {smoke: 2, default: 250, full: 500}
  batch: {smoke: 2, default: 8, full: 16}
  schedule:
    epochs: {smoke: 1, default: 20, full: 40}
    first_rate: {smoke: 0.003, default: 0.003, full: 0.0005}
    last_rate: 0.00005
    warm_up_steps: 50
  threads: {smoke: 1, default: 1, full: 8}
  devices: 1

tune_yolo:
  clips: {smoke: 1, default: 80, full: 200} # from each of the three training cameras

evaluate_rides:
  videos: {smoke: 1, default: 4, full: 20} # from each camera
  seconds: {smoke: 2, default: 30, full: 120}

pleasure_point: # real frames, which are not part of the project. They train the shipped detector, alike at every size.
  source:
    path: data/pleasure_point/data.yaml
    classes: {surfer: [surfer]}
  backbone_weights: timm/resnet18.tv_in1k # on Hugging Face
  network:
    long_side_px: 464 # a tile is 376 pixels wide
    block_type: basic
    block_counts: [2, 2, 1]
    strides: [4, 8, 16]
    channels: 32
    head_depth: 2
    anchor_scale: 4
  simulated_pictures: 512
  real_repeats: 16 # so that four in five samples are real
  fit:
    epochs: 10
    steps_per_epoch: 450
    batch: 6
    learning_rate: 0.003
    backbone_learning_rate: 0.0007
    frozen_stage_count: 0
    crop_size: [128, 96]
    scale_range: [0.62, 1.2]
  threads: 1

real_surf: # another camera's frames, which are not part of the project either
  path: data/surf/data.yaml
  classes: {surfer: [surfer], ignore: [non surfer, wave]}
  size: [768, 432] # the frames are scaled to its longer side
  fit: # from the shipped detector
    epochs: 1
    steps_per_epoch: {smoke: 2, default: 200, full: 2000}
    batch: 8
    learning_rate: 0.001
    backbone_learning_rate: 0.0003
    frozen_stage_count: 1
    crop_size: [128, 96]
    scale_range: [0.75, 1.3]
  threads: 1

check:
  fraction: 0.05 # of each set of clips, which `make repro` computes again
