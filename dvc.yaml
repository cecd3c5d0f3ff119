# A stage lists the source files that can change what it writes, so that an edit reruns nothing else.
# `python -m tools.stage_sources` writes each list, from the stage's own module on.
# A stage over an empty list does not run. fdrd/core/ownership.py says which outputs persist.
stages:
  check:
    desc: Refuse params that cannot work, and paths that could be lost, before any other stage runs.
    cmd: python -m stages.check
    params: [method, data, align, split, pretrain, experts, trunk, model, loss, augment, train, stage1,
      stage2, post, evaluate, bundle, ready, compare, rivals, dvg_photos, dvg_generator, dvg_translator, dvg_sample,
      dvg_train]
    deps:
      - presets/variants
      - stages/check.py
      - fdrd/alignment/aligner.py
      - fdrd/alignment/crops.py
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
      - fdrd/bundling/assemble.py
      - fdrd/bundling/calibration.py
      - fdrd/bundling/detector.py
      - fdrd/bundling/naming_fit.py
      - fdrd/bundling/ready.py
      - fdrd/bundling/ready_adapter.py
      - fdrd/bundling/ready_fit.py
      - fdrd/bundling/searches.py
      - fdrd/bundling/trained.py
      - fdrd/checking
      - fdrd/comparison/variants.py
      - fdrd/core/arrays.py
      - fdrd/core/downloads.py
      - fdrd/core/errors.py
      - fdrd/core/files.py
      - fdrd/core/graph.py
      - fdrd/core/layout.py
      - fdrd/core/machine.py
      - fdrd/core/manifest.py
      - fdrd/core/names.py
      - fdrd/core/onnx_session.py
      - fdrd/core/outputs.py
      - fdrd/core/ownership.py
      - fdrd/core/packed.py
      - fdrd/core/params.py
      - fdrd/core/plugins.py
      - fdrd/core/progress.py
      - fdrd/core/stage.py
      - fdrd/core/threads.py
      - fdrd/core/weight_files.py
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
      - fdrd/evaluation/thresholds.py
      - fdrd/evaluation/vectors.py
      - fdrd/inference/bundle.py
      - fdrd/inference/models.py
      - fdrd/inference/naming.py
      - fdrd/inference/ranking.py
      - fdrd/inference/ready.py
      - fdrd/losses
      - fdrd/methods/dvg/autoencoder.py
      - fdrd/methods/dvg/generator.py
      - fdrd/methods/dvg/identity_network.py
      - fdrd/methods/dvg/pair_features.py
      - fdrd/methods/dvg/pair_inputs.py
      - fdrd/methods/dvg/pairing.py
      - fdrd/methods/dvg/pairs.py
      - fdrd/methods/dvg/params.py
      - fdrd/methods/dvg/photos.py
      - fdrd/methods/dvg/recogniser.py
      - fdrd/methods/dvg/sampling.py
      - fdrd/methods/dvg/translator.py
      - fdrd/methods/fdrd/at_last_map.py
      - fdrd/methods/fdrd/by_style.py
      - fdrd/methods/fdrd/modules.py
      - fdrd/methods/fdrd/objective.py
      - fdrd/methods/fdrd/params.py
      - fdrd/methods/fdrd/phases.py
      - fdrd/methods/rivals
      - fdrd/model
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
      - stages/rival_embed.py
      - stages/rival_final.py
      - stages/rival_train.py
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
      - fdrd/alignment/crops.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/images.py
      - fdrd/alignment/landmarks.py
      - fdrd/core/arrays.py
      - fdrd/core/files.py
      - fdrd/core/manifest.py
      - fdrd/core/names.py
      - fdrd/core/packed.py
      - fdrd/core/params.py
      - fdrd/datasets
      - fdrd/decoding
      - fdrd/protocols/folds.py
      - fdrd/protocols/official.py
    outs:
      - data/pictures: {persist: true}
      - data/labels: {persist: true}
      - metrics/data.json: {cache: false}

  detector:
    desc: Fetch and check the face detector.
    cmd: python -m stages.detector
    params: [align.detector, align.weights, align.size, align.margin, align.template]
    deps:
      - data/checked.json
      - ${align.weights}
      - stages/detector.py
      - fdrd/alignment/aligner.py
      - fdrd/alignment/crops.py
      - fdrd/alignment/detector.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/install.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/orientation.py
      - fdrd/alignment/retinaface.py
      - fdrd/alignment/scrfd.py
      - fdrd/alignment/search.py
      - fdrd/alignment/shading.py
      - fdrd/core/arrays.py
      - fdrd/core/files.py
      - fdrd/core/onnx_session.py
      - fdrd/core/params.py
    outs:
      - models/detector: {persist: true}

  expert:
    foreach: ${experts.joined}
    do:
      desc: Fetch and check one frozen expert, and record its source, hash, crop and terms.
      cmd: python -m stages.expert ${item}
      params: [experts.onnx, experts.timm, experts.transformers]
      deps:
        - data/checked.json
        - ${experts.onnx}
        - fdrd/networks/experts/${item}.py
        - stages/expert.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/networks/backbone.py
        - fdrd/networks/backbones/insightface.py
        - fdrd/networks/expert.py
        - fdrd/networks/hub.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/int8.py
        - fdrd/networks/joined.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
      outs:
        - models/experts/${item}.json

  align:
    desc: Find every picture's main face, and pack the backbone's crops into one file.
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
      - fdrd/alignment/crops.py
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
      - fdrd/core/arrays.py
      - fdrd/core/files.py
      - fdrd/core/manifest.py
      - fdrd/core/names.py
      - fdrd/core/onnx_session.py
      - fdrd/core/packed.py
      - fdrd/core/params.py
      - fdrd/decoding
    outs:
      - data/crops: {persist: true}
      - data/faces: {persist: true}
      - metrics/align.json: {cache: false}

  split:
    desc: Draw or read the rounds and the final model's fold, and audit each for leaks.
    cmd: python -m stages.split
    params: [split]
    deps:
      - data/labels
      - stages/split.py
      - fdrd/core/files.py
      - fdrd/core/manifest.py
      - fdrd/core/names.py
      - fdrd/core/params.py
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
      - fdrd/networks/backbones/${pretrain.backbone}.py
      - stages/pretrain.py
      - fdrd/alignment/aligner.py
      - fdrd/alignment/batch.py
      - fdrd/alignment/crops.py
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
      - fdrd/core/arrays.py
      - fdrd/core/files.py
      - fdrd/core/manifest.py
      - fdrd/core/onnx_session.py
      - fdrd/core/params.py
      - fdrd/datasets/demo.py
      - fdrd/datasets/listing.py
      - fdrd/decoding
      - fdrd/evaluation/vectors.py
      - fdrd/losses/identity.py
      - fdrd/networks/backbone.py
      - fdrd/networks/expert.py
      - fdrd/networks/fused.py
      - fdrd/networks/instance_norm.py
      - fdrd/networks/lightcnn.py
      - fdrd/networks/onnx_layers.py
      - fdrd/networks/state.py
      - fdrd/networks/torch_files.py
      - fdrd/networks/weights.py
      - fdrd/pretraining
      - fdrd/protocols/folds.py
      - fdrd/protocols/official.py
      - fdrd/training/augment.py
      - fdrd/training/batches.py
      - fdrd/training/device.py
      - fdrd/training/loop.py
      - fdrd/training/replay.py
      - fdrd/training/workers.py
    outs:
      - models/backbone.safetensors
      - metrics/pretrain.json: {cache: false}

  untuned:
    desc: Run the pretrained backbone over every crop, once for all rounds and rows.
    cmd: python -m stages.untuned
    params: [trunk]
    deps:
      - data/crops
      - models/backbone.safetensors
      - fdrd/networks/backbones/${pretrain.backbone}.py
      - stages/untuned.py
      - fdrd/alignment/crops.py
      - fdrd/alignment/faces.py
      - fdrd/core/arrays.py
      - fdrd/core/files.py
      - fdrd/core/manifest.py
      - fdrd/core/onnx_session.py
      - fdrd/core/params.py
      - fdrd/model/network.py
      - fdrd/networks/backbone.py
      - fdrd/networks/expert.py
      - fdrd/networks/fused.py
      - fdrd/networks/instance_norm.py
      - fdrd/networks/lightcnn.py
      - fdrd/networks/onnx_layers.py
      - fdrd/networks/state.py
      - fdrd/networks/torch_files.py
      - fdrd/networks/weights.py
      - fdrd/training/augment.py
      - fdrd/training/batches.py
      - fdrd/training/data.py
      - fdrd/training/device.py
      - fdrd/training/parts.py
      - fdrd/training/workers.py
    outs:
      - data/untuned/backbone.safetensors
      - data/trunk.npy

  features:
    foreach: ${experts.joined}
    do:
      desc: Run one frozen expert over its own crop of every picture, once for all rounds and rows.
      cmd: python -m stages.features ${item}
      deps:
        - data/pictures
        - data/faces/faces.json
        - models/experts/${item}.json
        - fdrd/networks/experts/${item}.py
        - stages/features.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/alignment/images.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/packed.py
        - fdrd/core/params.py
        - fdrd/decoding
        - fdrd/networks/backbone.py
        - fdrd/networks/backbones/insightface.py
        - fdrd/networks/expert.py
        - fdrd/networks/hub.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/int8.py
        - fdrd/networks/joined.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/training/device.py
        - fdrd/training/parts.py
        - fdrd/training/workers.py
      outs:
        - data/untuned/${item}.safetensors

  baselines:
    desc: Score each network as it comes, and the closed form of them all.
    cmd: python -m stages.baselines
    params: [experts.joined, post, evaluate]
    deps:
      - data/labels
      - data/rounds.json
      - data/untuned
      - stages/baselines.py
      - fdrd/alignment/crops.py
      - fdrd/alignment/faces.py
      - fdrd/core/arrays.py
      - fdrd/core/files.py
      - fdrd/core/manifest.py
      - fdrd/core/params.py
      - fdrd/evaluation/matching.py
      - fdrd/evaluation/metrics.py
      - fdrd/evaluation/rounds.py
      - fdrd/evaluation/vectors.py
      - fdrd/model/adapter.py
      - fdrd/model/features.py
      - fdrd/model/scoring.py
      - fdrd/model/whitening.py
      - fdrd/networks/expert.py
      - fdrd/protocols/folds.py
    outs:
      - data/baselines.json

  stage1:
    foreach: ${method.fdrd}
    do:
      desc: Single-modality restoration (Eq. 12), for every round.
      cmd: python -m stages.stage1
      params: [trunk, model, loss, augment, train, stage1]
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - data/untuned/backbone.safetensors
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - stages/stage1.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/vectors.py
        - fdrd/losses
        - fdrd/methods/fdrd/at_last_map.py
        - fdrd/methods/fdrd/by_style.py
        - fdrd/methods/fdrd/modules.py
        - fdrd/methods/fdrd/objective.py
        - fdrd/methods/fdrd/params.py
        - fdrd/methods/fdrd/phases.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/driver.py
        - fdrd/training/embedding.py
        - fdrd/training/learning_curve.py
        - fdrd/training/loop.py
        - fdrd/training/parts.py
        - fdrd/training/replay.py
        - fdrd/training/start.py
        - fdrd/training/task.py
        - fdrd/training/tuning.py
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
        - data/trunk.npy
        - data/untuned/backbone.safetensors
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - models/stage1
        - stages/stage2.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/vectors.py
        - fdrd/losses
        - fdrd/methods/fdrd/at_last_map.py
        - fdrd/methods/fdrd/by_style.py
        - fdrd/methods/fdrd/modules.py
        - fdrd/methods/fdrd/objective.py
        - fdrd/methods/fdrd/params.py
        - fdrd/methods/fdrd/phases.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/driver.py
        - fdrd/training/embedding.py
        - fdrd/training/learning_curve.py
        - fdrd/training/loop.py
        - fdrd/training/parts.py
        - fdrd/training/replay.py
        - fdrd/training/start.py
        - fdrd/training/task.py
        - fdrd/training/tuning.py
        - fdrd/training/workers.py
      outs:
        - models/stage2

  embed:
    foreach: ${method.fdrd}
    do:
      desc: Each round's features of every picture, from FDRD's network.
      cmd: python -m stages.embed
      params: [trunk, post.mirror]
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - models/stage2
        - fdrd/methods/fdrd/modules.py
        - stages/embed.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/embedding.py
        - fdrd/training/parts.py
        - fdrd/training/workers.py
      outs:
        - data/features

  views:
    foreach: ${method.fdrd}
    do:
      desc: Learning curves, and the first round's losses, decomposition and features for t-SNE.
      cmd: python -m stages.views
      params: [trunk, model, loss, augment, train, stage1, stage2]
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - data/untuned/backbone.safetensors
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - models/stage1
        - models/stage2
        - stages/views.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/vectors.py
        - fdrd/losses
        - fdrd/methods/fdrd
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/driver.py
        - fdrd/training/embedding.py
        - fdrd/training/learning_curve.py
        - fdrd/training/loop.py
        - fdrd/training/parts.py
        - fdrd/training/replay.py
        - fdrd/training/start.py
        - fdrd/training/task.py
        - fdrd/training/tuning.py
        - fdrd/training/workers.py
      outs:
        - data/views: {persist: true}
        - metrics/training.json: {cache: false}

  final:
    foreach: ${method.fdrd}
    do:
      desc: Both stages on the final fold, for the model that is put to work.
      cmd: python -m stages.final
      params: [trunk, model, loss, augment, train, stage1, stage2]
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - data/untuned/backbone.safetensors
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/final_fold.json
        - stages/final.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/vectors.py
        - fdrd/losses
        - fdrd/methods/fdrd/at_last_map.py
        - fdrd/methods/fdrd/by_style.py
        - fdrd/methods/fdrd/modules.py
        - fdrd/methods/fdrd/objective.py
        - fdrd/methods/fdrd/params.py
        - fdrd/methods/fdrd/phases.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/driver.py
        - fdrd/training/embedding.py
        - fdrd/training/learning_curve.py
        - fdrd/training/loop.py
        - fdrd/training/parts.py
        - fdrd/training/replay.py
        - fdrd/training/start.py
        - fdrd/training/task.py
        - fdrd/training/tuning.py
        - fdrd/training/workers.py
      outs:
        - models/final_weights

  dvg_photos:
    foreach: ${method.dvg}
    do:
      desc: Crop the unpaired photos that give DVG new people.
      cmd: python -m stages.dvg_photos
      params: [dvg_photos]
      deps:
        - data/labels
        - models/detector
        - ${dvg_photos.source}
        - stages/dvg_photos.py
        - fdrd/alignment/aligner.py
        - fdrd/alignment/crops.py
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
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/datasets/demo.py
        - fdrd/datasets/listing.py
        - fdrd/decoding
        - fdrd/methods/dvg/photos.py
        - fdrd/protocols/folds.py
        - fdrd/protocols/official.py
      outs:
        - data/photos.npy

  dvg_generator:
    foreach: ${method.dvg}
    do:
      desc: Train a generator of pairs in every round.
      cmd: python -m stages.dvg_generator
      params: [train.seed, dvg_photos.count, dvg_generator, dvg_translator]
      deps:
        - data/labels
        - data/crops
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - stages/dvg_generator.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/evaluation/vectors.py
        - fdrd/losses/distributions.py
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/generator.py
        - fdrd/methods/dvg/identity_network.py
        - fdrd/methods/dvg/pairing.py
        - fdrd/methods/dvg/params.py
        - fdrd/methods/dvg/translator.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/driver.py
        - fdrd/training/loop.py
        - fdrd/training/replay.py
        - fdrd/training/workers.py
      outs:
        - models/dvg_generator

  dvg_sample:
    foreach: ${method.dvg}
    do:
      desc: Draw new pairs from each round's generator.
      cmd: python -m stages.dvg_sample
      params: [trunk, train.seed, dvg_photos.count, dvg_generator, dvg_translator, dvg_sample]
      deps:
        - data/crops
        - models/backbone.safetensors
        - data/photos.npy
        - data/labels
        - data/rounds.json
        - models/dvg_generator
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - stages/dvg_sample.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/packed.py
        - fdrd/core/params.py
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/pair_inputs.py
        - fdrd/methods/dvg/pairs.py
        - fdrd/methods/dvg/params.py
        - fdrd/methods/dvg/sampling.py
        - fdrd/methods/dvg/translator.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/driver.py
        - fdrd/training/loop.py
        - fdrd/training/parts.py
        - fdrd/training/replay.py
        - fdrd/training/workers.py
      outs:
        - data/generated

  dvg_train:
    foreach: ${method.dvg}
    do:
      desc: Tune the recogniser on real people and generated pairs, in every round.
      cmd: python -m stages.dvg_train
      params: [trunk, model.frozen, model.fold_norm, model.closed_form_start, model.width, loss.scale,
        loss.margin, loss.weights.distillation, augment, train, dvg_train]
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - data/untuned/backbone.safetensors
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - data/generated
        - stages/dvg_train.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/packed.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/vectors.py
        - fdrd/losses/identity.py
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/pair_features.py
        - fdrd/methods/dvg/pair_inputs.py
        - fdrd/methods/dvg/pairs.py
        - fdrd/methods/dvg/params.py
        - fdrd/methods/dvg/recogniser.py
        - fdrd/model/adapter.py
        - fdrd/model/features.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/driver.py
        - fdrd/training/embedding.py
        - fdrd/training/learning_curve.py
        - fdrd/training/loop.py
        - fdrd/training/parts.py
        - fdrd/training/replay.py
        - fdrd/training/start.py
        - fdrd/training/task.py
        - fdrd/training/tuning.py
        - fdrd/training/workers.py
      outs:
        - models/dvg_recogniser

  dvg_embed:
    foreach: ${method.dvg}
    do:
      desc: Each round's features of every picture, from DVG's recogniser.
      cmd: python -m stages.dvg_embed
      params: [trunk, post.mirror]
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - models/dvg_recogniser
        - stages/dvg_embed.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/model/adapter.py
        - fdrd/model/features.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/embedding.py
        - fdrd/training/parts.py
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
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - data/generated
        - models/dvg_generator
        - models/dvg_recogniser
        - stages/dvg_measure.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/alignment/sheets.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/packed.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/metrics.py
        - fdrd/evaluation/thresholds.py
        - fdrd/evaluation/vectors.py
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/identity_network.py
        - fdrd/methods/dvg/measures.py
        - fdrd/methods/dvg/pairs.py
        - fdrd/methods/dvg/params.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
      outs:
        - data/views: {persist: true}
        - metrics/generator.json: {cache: false}

  dvg_final:
    foreach: ${method.dvg}
    do:
      desc: All of DVG on the final fold, for the model that is put to work.
      cmd: python -m stages.dvg_final
      params: [trunk, model.frozen, model.fold_norm, model.closed_form_start, model.width, loss.scale,
        loss.margin, loss.weights.distillation, augment, train, dvg_train, dvg_photos.count, dvg_generator,
        dvg_translator, dvg_sample]
      deps:
        - data/photos.npy
        - data/labels
        - data/crops
        - data/trunk.npy
        - data/untuned/backbone.safetensors
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/final_fold.json
        - stages/dvg_final.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/packed.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/vectors.py
        - fdrd/losses
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/generator.py
        - fdrd/methods/dvg/identity_network.py
        - fdrd/methods/dvg/pair_features.py
        - fdrd/methods/dvg/pair_inputs.py
        - fdrd/methods/dvg/pairing.py
        - fdrd/methods/dvg/pairs.py
        - fdrd/methods/dvg/params.py
        - fdrd/methods/dvg/recogniser.py
        - fdrd/methods/dvg/sampling.py
        - fdrd/methods/dvg/translator.py
        - fdrd/model/adapter.py
        - fdrd/model/features.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/driver.py
        - fdrd/training/embedding.py
        - fdrd/training/learning_curve.py
        - fdrd/training/loop.py
        - fdrd/training/parts.py
        - fdrd/training/replay.py
        - fdrd/training/start.py
        - fdrd/training/task.py
        - fdrd/training/tuning.py
        - fdrd/training/workers.py
      outs:
        - models/final_weights

  rival_train:
    foreach: ${method.rivals}
    do:
      desc: Train a rival method in every round.
      cmd: python -m stages.rival_train ${item}
      params: [trunk, model.frozen, model.fold_norm, model.closed_form_start, model.width,
        loss.within_modality, loss.weights.distillation, augment, train, stage1.epochs, stage2.epochs,
        'rivals.${item}']
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - data/untuned/backbone.safetensors
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - fdrd/methods/rivals/${item}.py
        - stages/rival_train.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/vectors.py
        - fdrd/losses
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training
      outs:
        - models/rival

  rival_embed:
    foreach: ${method.rivals}
    do:
      desc: Each round's features of every picture, from a rival's network.
      cmd: python -m stages.rival_embed ${item}
      params: [trunk, post.mirror]
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - models/rival
        - fdrd/methods/rivals/${item}.py
        - stages/rival_embed.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training/augment.py
        - fdrd/training/batches.py
        - fdrd/training/data.py
        - fdrd/training/device.py
        - fdrd/training/embedding.py
        - fdrd/training/parts.py
        - fdrd/training/workers.py
      outs:
        - data/features

  rival_views:
    foreach: ${method.rivals}
    do:
      desc: A rival's loss curves in the first round.
      cmd: python -m stages.rival_views ${item}
      deps:
        - data/rounds.json
        - models/rival
        - stages/rival_views.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/params.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/protocols/folds.py
      outs:
        - data/views: {persist: true}

  rival_final:
    foreach: ${method.rivals}
    do:
      desc: Train a rival method on the final fold, for the model that is put to work.
      cmd: python -m stages.rival_final ${item}
      params: [trunk, model.frozen, model.fold_norm, model.closed_form_start, model.width,
        loss.within_modality, loss.weights.distillation, augment, train, stage1.epochs, stage2.epochs,
        'rivals.${item}']
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - data/untuned/backbone.safetensors
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/final_fold.json
        - fdrd/methods/rivals/${item}.py
        - stages/rival_final.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/vectors.py
        - fdrd/losses
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training
      outs:
        - models/final_weights

  evaluate:
    desc: Score every round, and set the model beside the baselines.
    cmd: python -m stages.evaluate
    params: [experts.joined, post, evaluate]
    deps:
      - data/labels
      - data/rounds.json
      - data/untuned
      - data/features
      - data/baselines.json
      - stages/evaluate.py
      - fdrd/alignment/crops.py
      - fdrd/alignment/faces.py
      - fdrd/core/arrays.py
      - fdrd/core/files.py
      - fdrd/core/manifest.py
      - fdrd/core/params.py
      - fdrd/evaluation/examples.py
      - fdrd/evaluation/matching.py
      - fdrd/evaluation/metrics.py
      - fdrd/evaluation/rounds.py
      - fdrd/evaluation/vectors.py
      - fdrd/model/adapter.py
      - fdrd/model/features.py
      - fdrd/model/scoring.py
      - fdrd/model/whitening.py
      - fdrd/networks/expert.py
      - fdrd/protocols/folds.py
    outs:
      - data/scores.json
      - data/scored/matches.json
      - metrics/cmc.csv: {cache: false}
      - metrics/summary.json: {cache: false}
    metrics:  # only these few, so that `dvc metrics diff` and `dvc exp show` fit on a screen
      - metrics/headline.json: {cache: false}

  compare:
    foreach: ${compare.methods}
    do:
      desc: Train and score one rival method.
      cmd: python -m stages.compare ${item}
      meta: {method: rivals}
      params: [trunk, model.frozen, model.fold_norm, model.closed_form_start, model.width,
        loss.within_modality, loss.weights.distillation, augment, train, stage1.epochs, stage2.epochs,
        'rivals.${item}', experts.joined, post, evaluate, compare.pixel_rounds]
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - data/untuned
        - data/baselines.json
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - data/rounds.json
        - fdrd/methods/rivals/${item}.py
        - stages/compare.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/comparison/rerun.py
        - fdrd/comparison/rivals.py
        - fdrd/comparison/rows.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/core/weights_used.py
        - fdrd/evaluation/examples.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/metrics.py
        - fdrd/evaluation/rounds.py
        - fdrd/evaluation/vectors.py
        - fdrd/losses
        - fdrd/model/adapter.py
        - fdrd/model/features.py
        - fdrd/model/network.py
        - fdrd/model/network_files.py
        - fdrd/model/scoring.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/expert.py
        - fdrd/networks/fused.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
        - fdrd/training
        - stages/evaluate.py
        - stages/rival_embed.py
        - stages/rival_train.py
      outs:
        - data/scored/row-${item}.json
        - metrics/rows/${item}.json: {cache: false}

  variant:
    foreach: ${compare.variants}
    do:
      desc: Score the pipeline with some params changed.
      cmd: python -m stages.variant ${item}
      meta: {method: fdrd, changes_inputs: true}
      params: [align, pretrain, experts, trunk, model, loss, augment, train, stage1, stage2, post, evaluate]
      deps:
        - data/labels
        - data/crops
        - data/trunk.npy
        - data/untuned
        - data/baselines.json
        - models/backbone.safetensors
        - data/rounds.json
        - data/features
        - presets/variants/${item}.yaml
        - stages/variant.py
        - fdrd/alignment
        - fdrd/bundling/assemble.py
        - fdrd/bundling/calibration.py
        - fdrd/bundling/detector.py
        - fdrd/bundling/naming_fit.py
        - fdrd/bundling/ready.py
        - fdrd/bundling/ready_adapter.py
        - fdrd/bundling/ready_fit.py
        - fdrd/bundling/searches.py
        - fdrd/bundling/trained.py
        - fdrd/checking
        - fdrd/comparison/rerun.py
        - fdrd/comparison/rows.py
        - fdrd/comparison/variants.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/names.py
        - fdrd/core/onnx_session.py
        - fdrd/core/outputs.py
        - fdrd/core/packed.py
        - fdrd/core/params.py
        - fdrd/core/weights_used.py
        - fdrd/datasets
        - fdrd/decoding
        - fdrd/evaluation/examples.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/metrics.py
        - fdrd/evaluation/rounds.py
        - fdrd/evaluation/thresholds.py
        - fdrd/evaluation/vectors.py
        - fdrd/inference/bundle.py
        - fdrd/inference/models.py
        - fdrd/inference/naming.py
        - fdrd/inference/ranking.py
        - fdrd/inference/ready.py
        - fdrd/losses
        - fdrd/methods/dvg/autoencoder.py
        - fdrd/methods/dvg/pair_inputs.py
        - fdrd/methods/dvg/pairs.py
        - fdrd/methods/dvg/params.py
        - fdrd/methods/dvg/photos.py
        - fdrd/methods/dvg/recogniser.py
        - fdrd/methods/dvg/sampling.py
        - fdrd/methods/dvg/translator.py
        - fdrd/methods/fdrd/at_last_map.py
        - fdrd/methods/fdrd/by_style.py
        - fdrd/methods/fdrd/modules.py
        - fdrd/methods/fdrd/objective.py
        - fdrd/methods/fdrd/params.py
        - fdrd/methods/fdrd/phases.py
        - fdrd/methods/rivals
        - fdrd/model
        - fdrd/networks
        - fdrd/pretraining
        - fdrd/protocols
        - fdrd/training
        - stages/align.py
        - stages/baselines.py
        - stages/check.py
        - stages/detector.py
        - stages/download.py
        - stages/embed.py
        - stages/evaluate.py
        - stages/expert.py
        - stages/features.py
        - stages/pretrain.py
        - stages/split.py
        - stages/stage1.py
        - stages/stage2.py
        - stages/untuned.py
      outs:
        - data/scored/row-${item}.json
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
        - data/rounds.json
        - data/baselines.json
        - ${compare.external_folder}/${item}
        - ${compare.external_folder}/splits.json
        - stages/external.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/faces.py
        - fdrd/comparison/exchange.py
        - fdrd/comparison/rows.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/metrics.py
        - fdrd/evaluation/rounds.py
        - fdrd/evaluation/vectors.py
        - fdrd/model/adapter.py
        - fdrd/model/scoring.py
        - fdrd/model/whitening.py
        - fdrd/networks/expert.py
        - fdrd/protocols/folds.py
      outs:
        - data/scored/row-${item}.json
        - metrics/rows/${item}.json: {cache: false}

  report:
    desc: One page about the run and the rows beside it, with its tables and charts as files.
    cmd: python -m stages.report
    params: [method, data.subset, data.most_pictures, split.protocol, split.official, experts.joined,
      trunk, compare.methods, compare.variants, compare.external]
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
      - fdrd/core/arrays.py
      - fdrd/core/files.py
      - fdrd/core/manifest.py
      - fdrd/core/params.py
      - fdrd/evaluation/matching.py
      - fdrd/evaluation/metrics.py
      - fdrd/evaluation/rounds.py
      - fdrd/evaluation/statistics.py
      - fdrd/evaluation/vectors.py
      - fdrd/protocols/folds.py
      - fdrd/reporting/charts.py
      - fdrd/reporting/comparing.py
      - fdrd/reporting/formats.py
      - fdrd/reporting/published.py
      - fdrd/reporting/report.py
      - fdrd/reporting/training.py
      - fdrd/reporting/tsne.py
    outs:
      - data/report: {persist: true}

  bundle:
    desc: Export the final model, with its thresholds and card.
    cmd: python -m stages.bundle
    params: [experts.joined, trunk, post, evaluate, bundle]
    deps:
      - data/labels
      - data/crops
      - data/trunk.npy
      - data/untuned
      - models/backbone.safetensors
      - fdrd/networks/backbones/${pretrain.backbone}.py
      - data/final_fold.json
      - models/detector
      - models/final_weights
      - metrics/pretrain.json
      - metrics/summary.json
      - fdrd/methods
      - fdrd/inference/ready.safetensors
      - stages/bundle.py
      - fdrd/alignment/aligner.py
      - fdrd/alignment/crops.py
      - fdrd/alignment/detector.py
      - fdrd/alignment/faces.py
      - fdrd/alignment/foreground.py
      - fdrd/alignment/install.py
      - fdrd/alignment/mtcnn.py
      - fdrd/alignment/orientation.py
      - fdrd/alignment/retinaface.py
      - fdrd/alignment/scrfd.py
      - fdrd/alignment/search.py
      - fdrd/alignment/shading.py
      - fdrd/bundling/assemble.py
      - fdrd/bundling/calibration.py
      - fdrd/bundling/detector.py
      - fdrd/bundling/searches.py
      - fdrd/bundling/trained.py
      - fdrd/core/arrays.py
      - fdrd/core/files.py
      - fdrd/core/manifest.py
      - fdrd/core/onnx_session.py
      - fdrd/core/outputs.py
      - fdrd/core/params.py
      - fdrd/evaluation/matching.py
      - fdrd/evaluation/metrics.py
      - fdrd/evaluation/rounds.py
      - fdrd/evaluation/thresholds.py
      - fdrd/evaluation/vectors.py
      - fdrd/inference/bundle.py
      - fdrd/inference/naming.py
      - fdrd/inference/ranking.py
      - fdrd/inference/ready.py
      - fdrd/model
      - fdrd/networks/backbone.py
      - fdrd/networks/backbones/insightface.py
      - fdrd/networks/expert.py
      - fdrd/networks/experts
      - fdrd/networks/fused.py
      - fdrd/networks/hub.py
      - fdrd/networks/instance_norm.py
      - fdrd/networks/int8.py
      - fdrd/networks/joined.py
      - fdrd/networks/lightcnn.py
      - fdrd/networks/onnx_layers.py
      - fdrd/networks/state.py
      - fdrd/networks/torch_files.py
      - fdrd/networks/weights.py
      - fdrd/protocols/folds.py
      - fdrd/training/augment.py
      - fdrd/training/batches.py
      - fdrd/training/data.py
      - fdrd/training/device.py
      - fdrd/training/embedding.py
      - fdrd/training/parts.py
      - fdrd/training/workers.py
    outs:
      - models/final: {persist: true}
      - metrics/final.json: {cache: false}

  ready:
    foreach: ${ready.fitted_on}
    do:
      desc: Fit the ready models' adapter, thresholds and naming.
      cmd: python -m stages.ready ${item}
      params: [experts.joined, post]
      deps:
        - data/labels
        - data/faces/faces.json
        - data/untuned
        - models/detector
        - models/backbone.safetensors
        - fdrd/networks/backbones/${pretrain.backbone}.py
        - stages/ready.py
        - fdrd/alignment/aligner.py
        - fdrd/alignment/crops.py
        - fdrd/alignment/detector.py
        - fdrd/alignment/faces.py
        - fdrd/alignment/foreground.py
        - fdrd/alignment/mtcnn.py
        - fdrd/alignment/orientation.py
        - fdrd/alignment/retinaface.py
        - fdrd/alignment/scrfd.py
        - fdrd/alignment/search.py
        - fdrd/alignment/shading.py
        - fdrd/bundling/calibration.py
        - fdrd/bundling/naming_fit.py
        - fdrd/bundling/ready_adapter.py
        - fdrd/bundling/ready_fit.py
        - fdrd/bundling/searches.py
        - fdrd/core/arrays.py
        - fdrd/core/files.py
        - fdrd/core/manifest.py
        - fdrd/core/names.py
        - fdrd/core/onnx_session.py
        - fdrd/core/params.py
        - fdrd/evaluation/matching.py
        - fdrd/evaluation/metrics.py
        - fdrd/evaluation/rounds.py
        - fdrd/evaluation/thresholds.py
        - fdrd/evaluation/vectors.py
        - fdrd/inference/naming.py
        - fdrd/inference/ranking.py
        - fdrd/inference/ready.py
        - fdrd/model/adapter.py
        - fdrd/model/features.py
        - fdrd/model/model.py
        - fdrd/model/network.py
        - fdrd/model/whitening.py
        - fdrd/networks/backbone.py
        - fdrd/networks/backbones/insightface.py
        - fdrd/networks/expert.py
        - fdrd/networks/experts
        - fdrd/networks/fused.py
        - fdrd/networks/hub.py
        - fdrd/networks/instance_norm.py
        - fdrd/networks/int8.py
        - fdrd/networks/joined.py
        - fdrd/networks/lightcnn.py
        - fdrd/networks/onnx_layers.py
        - fdrd/networks/state.py
        - fdrd/networks/torch_files.py
        - fdrd/networks/weights.py
        - fdrd/protocols/folds.py
      outs:
        - models/ready/${item}.safetensors

plots:
  - CMC, probes sought among photos:
      x: rank
      y: {metrics/cmc.csv: [model_to_photos, untuned_to_photos]}
      y_label: percent
  - CMC, photos as probes:
      x: rank
      y: {metrics/cmc.csv: [model_from_photos, untuned_from_photos]}
      y_label: percent
