# A stage lists every source file that it imports, and no other, so that an edit reruns only what it
# can change. A stage over an empty list does not run. fdrd/core/ownership.py says which outputs persist.
stages:
  check:
    desc: Refuse params that cannot work, and paths that could be lost, before any other stage runs.
    cmd: python -m stages.check
    params:
      - method
      - data
      - align
      - split
      - pretrain
      - trunk
      - model
      - loss
      - augment
      - train
      - stage1
      - stage2
      - post
      - evaluate
      - compare
      - rivals
      - dvg_generator
      - dvg_sample
      - dvg_train
    deps:
      - presets/variants
      - stages/check.py
      - fdrd/alignment/aligner.py
      - fdrd/alignment/detector.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/images.py
      - fdrd/alignment/install.py
      - fdrd/alignment/landmarks.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/orientation.py
      - fdrd/alignment/retinaface.py
      - fdrd/alignment/scrfd.py
      - fdrd/alignment/search.py
      - fdrd/alignment/shading.py
      - fdrd/checking
      - fdrd/comparison/rivals.py
      - fdrd/comparison/variants.py
      - fdrd/core
      - fdrd/datasets/archives.py
      - fdrd/datasets/demo.py
      - fdrd/datasets/folder.py
      - fdrd/datasets/listing.py
      - fdrd/datasets/request.py
      - fdrd/datasets/sets
      - fdrd/datasets/table.py
      - fdrd/datasets/webcaricature_protocols.py
      - fdrd/decoding
      - fdrd/evaluation/matching.py
      - fdrd/evaluation/metrics.py
      - fdrd/evaluation/rounds.py
      - fdrd/evaluation/scorer.py
      - fdrd/evaluation/vectors.py
      - fdrd/evaluation/whitening.py
      - fdrd/losses
      - fdrd/methods/dvg/autoencoder.py
      - fdrd/methods/dvg/generator.py
      - fdrd/methods/dvg/judge.py
      - fdrd/methods/dvg/pairing.py
      - fdrd/methods/dvg/pairs.py
      - fdrd/methods/dvg/params.py
      - fdrd/methods/dvg/recogniser.py
      - fdrd/methods/fdrd/modules.py
      - fdrd/methods/fdrd/objective.py
      - fdrd/methods/fdrd/params.py
      - fdrd/methods/fdrd/phases.py
      - fdrd/methods/rivals
      - fdrd/networks
      - fdrd/pretraining/params.py
      - fdrd/protocols/drawn.py
      - fdrd/protocols/folds.py
      - fdrd/protocols/official.py
      - fdrd/tracking.py
      - fdrd/training
      - stages/dvg_embed.py
      - stages/dvg_final.py
      - stages/dvg_generator.py
      - stages/dvg_sample.py
      - stages/dvg_train.py
      - stages/embed.py
      - stages/final.py
      - stages/stage1.py
      - stages/stage2.py
    outs:
      - data/checked.json: {persist: true}  # or the run cache would answer for it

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
      - fdrd/decoding
      - fdrd/protocols/folds.py
      - fdrd/protocols/official.py
    outs:
      - data/pictures: {persist: true}
      - data/labels: {persist: true}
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
      - fdrd/alignment/detector.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/images.py
      - fdrd/alignment/install.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/orientation.py
      - fdrd/alignment/retinaface.py
      - fdrd/alignment/scrfd.py
      - fdrd/alignment/search.py
      - fdrd/alignment/shading.py
      - fdrd/core
      - fdrd/decoding
    outs:
      - models/detector: {persist: true}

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
      - fdrd/alignment/detector.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/images.py
      - fdrd/alignment/landmarks.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/orientation.py
      - fdrd/alignment/retinaface.py
      - fdrd/alignment/scrfd.py
      - fdrd/alignment/search.py
      - fdrd/alignment/shading.py
      - fdrd/alignment/sheets.py
      - fdrd/core
      - fdrd/decoding
    outs:
      - data/crops: {persist: true}
      - data/faces: {persist: true}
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
      - fdrd/alignment/detector.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/images.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/orientation.py
      - fdrd/alignment/retinaface.py
      - fdrd/alignment/scrfd.py
      - fdrd/alignment/search.py
      - fdrd/alignment/shading.py
      - fdrd/core
      - fdrd/datasets/demo.py
      - fdrd/datasets/listing.py
      - fdrd/decoding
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
      - data/untuned: {persist: true}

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
        - fdrd/methods/fdrd/modules.py
        - fdrd/methods/fdrd/objective.py
        - fdrd/methods/fdrd/params.py
        - fdrd/methods/fdrd/phases.py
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
        - fdrd/methods/fdrd/modules.py
        - fdrd/methods/fdrd/objective.py
        - fdrd/methods/fdrd/params.py
        - fdrd/methods/fdrd/phases.py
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

  views:
    foreach: ${method.fdrd}
    do:
      desc: The first round's loss curves, and features for the report's t-SNE views.
      cmd: python -m stages.views
      params: [trunk, model, loss, augment, train, stage1.lambda]
      deps:
        - data/labels
        - data/crops
        - data/untuned
        - models/backbone.safetensors
        - data/rounds.json
        - models/stage1
        - models/stage2
        - stages/views.py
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
        - data/views: {persist: true}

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
        - fdrd/methods/fdrd/modules.py
        - fdrd/methods/fdrd/objective.py
        - fdrd/methods/fdrd/params.py
        - fdrd/methods/fdrd/phases.py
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

  dvg_generator:
    foreach: ${method.dvg}
    do:
      desc: Train a dual variational autoencoder in every round.
      cmd: python -m stages.dvg_generator
      params: [train.seed, dvg_generator]
      deps:
        - data/labels
        - data/crops
        - models/backbone.safetensors
        - data/rounds.json
        - stages/dvg_generator.py
        - fdrd/core
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/generator.py
        - fdrd/methods/dvg/judge.py
        - fdrd/methods/dvg/pairing.py
        - fdrd/methods/dvg/params.py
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
        - fdrd/training/workers.py
      outs:
        - models/dvg_generator

  dvg_sample:
    foreach: ${method.dvg}
    do:
      desc: Draw new pairs from each round's generator.
      cmd: python -m stages.dvg_sample
      params: [train.seed, dvg_generator, dvg_sample]
      deps:
        - data/labels
        - data/rounds.json
        - models/dvg_generator
        - stages/dvg_sample.py
        - fdrd/core
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/pairs.py
        - fdrd/methods/dvg/params.py
        - fdrd/networks
        - fdrd/protocols/folds.py
        - fdrd/tracking.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/device.py
        - fdrd/training/loop.py
        - fdrd/training/network.py
        - fdrd/training/rounds.py
        - fdrd/training/saving.py
        - fdrd/training/workers.py
      outs:
        - data/generated

  dvg_train:
    foreach: ${method.dvg}
    do:
      desc: Tune the recogniser on real people and generated pairs, in every round.
      cmd: python -m stages.dvg_train
      params:
        - trunk
        - model.frozen
        - model.fold_norm
        - model.closed_form_start
        - model.width
        - loss.scale
        - loss.margin
        - loss.weights.distillation
        - augment
        - train
        - dvg_train
      deps:
        - data/labels
        - data/crops
        - data/untuned
        - models/backbone.safetensors
        - data/rounds.json
        - data/generated
        - stages/dvg_train.py
        - fdrd/core
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses/identity.py
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/pairs.py
        - fdrd/methods/dvg/params.py
        - fdrd/methods/dvg/recogniser.py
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
        - models/dvg_recogniser

  dvg_embed:
    foreach: ${method.dvg}
    do:
      desc: Each round's features of every picture, from DVG's recognisers.
      cmd: python -m stages.dvg_embed
      params: [trunk, model.frozen, model.fold_norm, model.closed_form_start, model.width, post.mirror]
      deps:
        - data/labels
        - data/crops
        - data/untuned
        - models/backbone.safetensors
        - data/rounds.json
        - models/dvg_recogniser
        - stages/dvg_embed.py
        - fdrd/core
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses/identity.py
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

  dvg_measure:
    foreach: ${method.dvg}
    do:
      desc: Measure each round's generator, and make sheets of its samples.
      cmd: python -m stages.dvg_measure
      deps:
        - data/labels
        - data/crops
        - models/backbone.safetensors
        - data/rounds.json
        - data/generated
        - models/dvg_generator
        - models/dvg_recogniser
        - stages/dvg_measure.py
        - fdrd/alignment/images.py
        - fdrd/alignment/sheets.py
        - fdrd/core
        - fdrd/decoding
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/metrics.py
        - fdrd/evaluation/thresholds.py
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses/identity.py
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/judge.py
        - fdrd/methods/dvg/measures.py
        - fdrd/methods/dvg/pairs.py
        - fdrd/methods/dvg/params.py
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
        - fdrd/training/workers.py
      outs:
        - data/views: {persist: true}
      metrics:
        - metrics/generator.json: {cache: false}

  dvg_final:
    foreach: ${method.dvg}
    do:
      desc: All of DVG on the final fold, for the model that is put to work.
      cmd: python -m stages.dvg_final
      params:
        - trunk
        - model.frozen
        - model.fold_norm
        - model.closed_form_start
        - model.width
        - loss.scale
        - loss.margin
        - loss.weights.distillation
        - augment
        - train
        - dvg_train
        - dvg_generator
        - dvg_sample
      deps:
        - data/labels
        - data/crops
        - data/untuned
        - models/backbone.safetensors
        - data/final_fold.json
        - stages/dvg_final.py
        - fdrd/core
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/generator.py
        - fdrd/methods/dvg/judge.py
        - fdrd/methods/dvg/pairing.py
        - fdrd/methods/dvg/pairs.py
        - fdrd/methods/dvg/params.py
        - fdrd/methods/dvg/recogniser.py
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

  compare:
    foreach: ${compare.methods}
    do:
      desc: Train and score one rival method.
      cmd: python -m stages.compare ${item}
      params:
        - trunk
        - model.frozen
        - model.fold_norm
        - model.closed_form_start
        - model.width
        - loss.within_modality
        - loss.weights.distillation
        - augment
        - train
        - stage1.epochs
        - stage2.epochs
        - post
        - evaluate
        - compare.pixel_rounds
        - rivals.${item}
      deps:
        - data/labels
        - data/crops
        - data/untuned
        - models/backbone.safetensors
        - data/rounds.json
        - fdrd/methods/rivals/${item}.py
        - stages/compare.py
        - fdrd/comparison/rivals.py
        - fdrd/comparison/rows.py
        - fdrd/core
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/metrics.py
        - fdrd/evaluation/rounds.py
        - fdrd/evaluation/scorer.py
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses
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
        - fdrd/training/rival.py
        - fdrd/training/rounds.py
        - fdrd/training/saving.py
        - fdrd/training/study.py
        - fdrd/training/tuning.py
        - fdrd/training/untuned.py
        - fdrd/training/workers.py
      outs:
        - data/scored/row-${item}.json
      metrics:
        - metrics/rows/${item}.json: {cache: false}

  variant:
    foreach: ${compare.variants}
    do:
      desc: Train and score one variant of FDRD.
      cmd: python -m stages.variant ${item}
      params: [trunk, model, loss, augment, train, stage1, stage2, post, evaluate]
      deps:
        - data/labels
        - data/crops
        - data/untuned
        - models/backbone.safetensors
        - data/rounds.json
        - models/stage1
        - data/features
        - presets/variants/${item}.yaml
        - stages/variant.py
        - fdrd/comparison/rows.py
        - fdrd/comparison/variants.py
        - fdrd/core
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/metrics.py
        - fdrd/evaluation/rounds.py
        - fdrd/evaluation/scorer.py
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/losses
        - fdrd/methods/fdrd/modules.py
        - fdrd/methods/fdrd/objective.py
        - fdrd/methods/fdrd/params.py
        - fdrd/methods/fdrd/phases.py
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
        - data/scored/row-${item}.json
      metrics:
        - metrics/rows/${item}.json: {cache: false}

  external:
    foreach: ${compare.external}
    do:
      desc: Score features that someone else's code made of these crops and rounds.
      cmd: python -m stages.external ${item}
      params: [post, evaluate, compare.external_folder]
      deps:
        - data/checked.json
        - data/labels
        - data/untuned
        - data/rounds.json
        - ${compare.external_folder}/${item}
        - ${compare.external_folder}/splits.json
        - stages/external.py
        - fdrd/comparison/exchange.py
        - fdrd/comparison/rows.py
        - fdrd/core
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/metrics.py
        - fdrd/evaluation/rounds.py
        - fdrd/evaluation/scorer.py
        - fdrd/evaluation/vectors.py
        - fdrd/evaluation/whitening.py
        - fdrd/protocols/folds.py
        - fdrd/tracking.py
        - fdrd/training/rounds.py
        - fdrd/training/workers.py
      outs:
        - data/scored/row-${item}.json
      metrics:
        - metrics/rows/${item}.json: {cache: false}

  report:
    desc: One page about the run and the rows beside it, with its tables and charts as files.
    cmd: python -m stages.report
    params:
      - method
      - data.subset
      - data.most_pictures
      - split.protocol
      - split.official
      - trunk
      - stage1.epochs
      - stage2.epochs
      - dvg_train.steps
      - compare.methods
      - compare.variants
      - compare.external
    deps:
      - data/labels
      - data/crops
      - data/faces
      - data/scores.json
      - data/scored
      - data/views
      - metrics/data.json
      - metrics/align.json
      - fdrd/reporting/page.html
      - stages/report.py
      - fdrd/core
      - fdrd/evaluation/metrics.py
      - fdrd/evaluation/statistics.py
      - fdrd/evaluation/vectors.py
      - fdrd/reporting/charts.py
      - fdrd/reporting/comparing.py
      - fdrd/reporting/formats.py
      - fdrd/reporting/published.py
      - fdrd/reporting/report.py
      - fdrd/reporting/views.py
    outs:
      - data/report: {persist: true}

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
      - fdrd/alignment/detector.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/images.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/orientation.py
      - fdrd/alignment/retinaface.py
      - fdrd/alignment/scrfd.py
      - fdrd/alignment/search.py
      - fdrd/alignment/shading.py
      - fdrd/bundling/assemble.py
      - fdrd/bundling/embedder.py
      - fdrd/bundling/trained.py
      - fdrd/core
      - fdrd/decoding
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
      - models/final: {persist: true}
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
