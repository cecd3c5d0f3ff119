# A stage lists every source file that it imports, and no other, so that an edit reruns only what it
# can change. tests/test_graph.py holds the lists to that. A stage over an empty list does not run.
stages:
  check:
    desc: Check the paths named in the params, before DVC fails on them with a message of its own.
    cmd: python -m stages.check
    params:
      - method
      - data.source
      - data.test_source
      - align.weights
      - align.landmarks
      - pretrain.weights
      - pretrain.source
      - pretrain.pairs
      - compare.external_folder
    deps:
      - stages/check.py
      - fdrd/core
    outs:
      - data/checked.json

  download:
    desc: Fetch, verify, clean and index a data set.
    cmd: python -m stages.download
    params: [data]
    deps:
      - data/checked.json
      - ${data.source}
      - ${data.test_source}
      - stages/download.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/images.py
      - fdrd/alignment/landmarks.py
      - fdrd/core
      - fdrd/datasets
      - fdrd/protocols/folds.py
      - fdrd/protocols/official.py
    outs:
      - data/pictures
      - data/labels
    metrics:
      - metrics/data.json: {cache: false}

  detector:
    desc: Fetch and check the face detector.
    cmd: python -m stages.detector
    params: [align.detector, align.weights, align.size, align.margin]
    deps:
      - data/checked.json
      - ${align.weights}
      - stages/detector.py
      - fdrd/alignment/aligner.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/images.py
      - fdrd/alignment/install.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/retinaface.py
      - fdrd/core
    outs:
      - models/detector

  align:
    desc: Crop every picture's main face into one packed file.
    cmd: python -m stages.align
    params: [align.detector, align.landmarks]
    deps:
      - data/pictures
      - data/labels
      - models/detector
      - ${align.landmarks}
      - stages/align.py
      - fdrd/alignment/aligner.py
      - fdrd/alignment/batch.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/images.py
      - fdrd/alignment/landmarks.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/retinaface.py
      - fdrd/alignment/sheets.py
      - fdrd/core
    outs:
      - data/crops
      - data/faces
    metrics:
      - metrics/align.json: {cache: false}

  split:
    desc: Draw or read the rounds and the final model's fold, and audit each for leaks.
    cmd: python -m stages.split
    params: [split]
    deps:
      - data/labels
      - stages/split.py
      - fdrd/core
      - fdrd/protocols
    outs:
      - data/rounds.json
      - data/final_fold.json

  pretrain:
    desc: Load a pretrained backbone, or train one.
    cmd: python -m stages.pretrain
    params: [pretrain]
    deps:
      - data/checked.json
      - models/detector
      - ${pretrain.weights}
      - ${pretrain.source}
      - ${pretrain.pairs}
      - stages/pretrain.py
      - fdrd/alignment/aligner.py
      - fdrd/alignment/batch.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/images.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/retinaface.py
      - fdrd/core
      - fdrd/datasets/demo.py
      - fdrd/datasets/listing.py
      - fdrd/evaluation/vectors.py
      - fdrd/losses/identity.py
      - fdrd/networks
      - fdrd/pretraining
      - fdrd/protocols/folds.py
      - fdrd/protocols/official.py
      - fdrd/tracking.py
      - fdrd/training/augment.py
      - fdrd/training/batches.py
      - fdrd/training/device.py
      - fdrd/training/loop.py
      - fdrd/training/workers.py
    outs:
      - models/backbone.safetensors
    metrics:
      - metrics/pretrain.json: {cache: false}

  untuned:
    desc: Run the pretrained backbone over every crop, once for all rounds.
    cmd: python -m stages.untuned
    params: [trunk]
    deps:
      - data/crops
      - models/backbone.safetensors
      - stages/untuned.py
      - fdrd/core
      - fdrd/networks
      - fdrd/training/augment.py
      - fdrd/training/batches.py
      - fdrd/training/device.py
      - fdrd/training/features.py
      - fdrd/training/untuned.py
    outs:
      - data/untuned

  stage1:
    foreach: ${method.fdrd}
    do:
      desc: Single-modality restoration (Eq. 12), for every round.
      cmd: python -m stages.stage1
      params: [trunk, model, loss, augment, train, stage1]
      deps:
        - data/labels
        - data/crops
        - data/untuned
        - models/backbone.safetensors
        - data/rounds.json
        - stages/stage1.py
        - fdrd/core
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses
        - fdrd/methods/fdrd
        - fdrd/networks
        - fdrd/protocols/folds.py
        - fdrd/tracking.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/closed_form.py
        - fdrd/training/device.py
        - fdrd/training/features.py
        - fdrd/training/loop.py
        - fdrd/training/network.py
        - fdrd/training/rounds.py
        - fdrd/training/saving.py
        - fdrd/training/study.py
        - fdrd/training/tuning.py
        - fdrd/training/untuned.py
        - fdrd/training/workers.py
      outs:
        - models/stage1

  stage2:
    foreach: ${method.fdrd}
    do:
      desc: Cross-modality recognition (Eq. 13), for every round.
      cmd: python -m stages.stage2
      params: [trunk, model, loss, augment, train, stage2]
      deps:
        - data/labels
        - data/crops
        - data/untuned
        - models/backbone.safetensors
        - data/rounds.json
        - models/stage1
        - stages/stage2.py
        - fdrd/core
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses
        - fdrd/methods/fdrd
        - fdrd/networks
        - fdrd/protocols/folds.py
        - fdrd/tracking.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/closed_form.py
        - fdrd/training/device.py
        - fdrd/training/features.py
        - fdrd/training/loop.py
        - fdrd/training/network.py
        - fdrd/training/rounds.py
        - fdrd/training/saving.py
        - fdrd/training/study.py
        - fdrd/training/tuning.py
        - fdrd/training/untuned.py
        - fdrd/training/workers.py
      outs:
        - models/stage2

  embed:
    foreach: ${method.fdrd}
    do:
      desc: Each round's features of every picture, before post-processing.
      cmd: python -m stages.embed
      params: [trunk, model, post.mirror]
      deps:
        - data/labels
        - data/crops
        - data/untuned
        - models/backbone.safetensors
        - data/rounds.json
        - models/stage2
        - stages/embed.py
        - fdrd/core
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses/identity.py
        - fdrd/methods/fdrd/modules.py
        - fdrd/methods/fdrd/params.py
        - fdrd/networks
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/closed_form.py
        - fdrd/training/device.py
        - fdrd/training/embedding.py
        - fdrd/training/features.py
        - fdrd/training/loop.py
        - fdrd/training/network.py
        - fdrd/training/saving.py
        - fdrd/training/study.py
        - fdrd/training/tuning.py
        - fdrd/training/untuned.py
        - fdrd/training/workers.py
      outs:
        - data/features

  final:
    foreach: ${method.fdrd}
    do:
      desc: Both stages on the final fold, for the model that is put to work.
      cmd: python -m stages.final
      params: [trunk, model, loss, augment, train, stage1, stage2]
      deps:
        - data/labels
        - data/crops
        - data/untuned
        - models/backbone.safetensors
        - data/final_fold.json
        - stages/final.py
        - fdrd/core
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses
        - fdrd/methods/fdrd
        - fdrd/networks
        - fdrd/protocols/folds.py
        - fdrd/tracking.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/closed_form.py
        - fdrd/training/device.py
        - fdrd/training/features.py
        - fdrd/training/loop.py
        - fdrd/training/network.py
        - fdrd/training/rounds.py
        - fdrd/training/saving.py
        - fdrd/training/study.py
        - fdrd/training/tuning.py
        - fdrd/training/untuned.py
        - fdrd/training/workers.py
      outs:
        - models/final_weights

  evaluate:
    desc: Score every round, for the model and for the untuned backbone.
    cmd: python -m stages.evaluate
    params: [post, evaluate]
    deps:
      - data/labels
      - data/rounds.json
      - data/untuned
      - data/features
      - stages/evaluate.py
      - fdrd/core
      - fdrd/evaluation/examples.py
      - fdrd/evaluation/matching.py
      - fdrd/evaluation/metrics.py
      - fdrd/evaluation/rounds.py
      - fdrd/evaluation/scorer.py
      - fdrd/evaluation/vectors.py
      - fdrd/evaluation/whitening.py
      - fdrd/protocols/folds.py
      - fdrd/tracking.py
    outs:
      - data/scores.json
      - data/scored/matches.json
      - metrics/cmc.csv: {cache: false}
    metrics:
      - metrics/summary.json: {cache: false}

  bundle:
    desc: Export the final model, with its thresholds and card.
    cmd: python -m stages.bundle
    params: [method, trunk, model, post, evaluate]
    deps:
      - data/labels
      - data/crops
      - data/untuned
      - models/backbone.safetensors
      - data/final_fold.json
      - models/detector
      - models/final_weights
      - metrics/pretrain.json
      - metrics/summary.json
      - stages/bundle.py
      - fdrd/alignment/aligner.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/images.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/retinaface.py
      - fdrd/bundling/assemble.py
      - fdrd/bundling/embedder.py
      - fdrd/bundling/trained.py
      - fdrd/core
      - fdrd/evaluation/matching.py
      - fdrd/evaluation/metrics.py
      - fdrd/evaluation/rounds.py
      - fdrd/evaluation/thresholds.py
      - fdrd/evaluation/vectors.py
      - fdrd/evaluation/whitening.py
      - fdrd/inference/bundle.py
      - fdrd/losses/identity.py
      - fdrd/methods/fdrd/modules.py
      - fdrd/methods/fdrd/params.py
      - fdrd/networks
      - fdrd/pretraining/published.py
      - fdrd/protocols/folds.py
      - fdrd/training/augment.py
      - fdrd/training/batches.py
      - fdrd/training/closed_form.py
      - fdrd/training/device.py
      - fdrd/training/features.py
      - fdrd/training/loop.py
      - fdrd/training/network.py
      - fdrd/training/saving.py
      - fdrd/training/study.py
      - fdrd/training/tuning.py
      - fdrd/training/untuned.py
      - fdrd/training/workers.py
    outs:
      - models/final
    metrics:
      - metrics/final.json: {cache: false}

plots:
  - CMC, probes sought among photos:
      x: rank
      y: {metrics/cmc.csv: [model_to_photos, untuned_to_photos]}
      y_label: percent
  - CMC, photos as probes:
      x: rank
      y: {metrics/cmc.csv: [model_from_photos, untuned_from_photos]}
      y_label: percent
