# `fdrd preset NAME...` rewrites this file; `fdrd preset` lists the names.
# A path of presets/auto means the default. Other paths should be absolute.

data:
  name: demo  # demo, cavi or folder
  source: presets/auto  # a folder or archive, only ever read. For cavi, the default fetches it
  photos: auto  # the modality that looks like ordinary photos; auto goes by its name
  subset: all  # all, or dev: the fixed half of the people on which settings may be tuned
  demo_people: 40
  demo_pictures: 8  # of each person, in each modality

align:
  detector: foreground  # retinaface, or the demo's foreground
  weights: presets/auto  # a RetinaFace .onnx file. The default fetches the retina-face package's
  size: 64  # of a crop, in pixels
  margin: 0.16  # added to each side of the detector's box

split:
  rounds: 10
  seed: 0
  only: []  # round numbers, from 1, to run a study in parts

pretrain:
  backbone: tiny  # inception_resnet_v1, or the demo's tiny
  mode: demo  # load weights, train on source, or demo: train on drawn photos
  weights: presets/auto  # load: a .safetensors or .pt file. The default fetches CASIA-WebFace's
  source: presets/auto  # train: identity folders, or a folder with insightface's train.rec
  pairs: presets/auto  # train: a folder with LFW's pairs.txt and pictures, to verify on
  epochs: 6
  lr: 0.01
  batch: 64
  shards: 2  # equal parts of a batch, and so the most workers that can share it
  seed: 0
  augment:
    warp: 0.01
    colour: 0.05

trunk:
  cached: 0  # leading backbone blocks that are frozen and computed once. Leaves only mirroring of `augment`

model:
  structure: drd  # drd; dr, with no second decomposition; or none, for plain fine-tuning
  cvae: true  # draw new modality features, rather than swap the real ones
  frozen: 0  # leading backbone blocks that do not train
  fold_norm: true  # fix the backbone's batch norm and fold it into the convolutions
  closed_form_start: true  # start from centred, whitened features, rather than at random
  width: 64  # channels after D
  hidden: 32  # channels inside S and S'
  latent: 16  # of the CVAE

loss:
  classifier: cosine  # cosine (CosFace), or the paper's linear
  scale: 16  # of the cosine classifier
  margin: 0.2
  within_modality: true  # tell a picture apart only from people seen in its own modality
  centre_reduction: mean  # over the batch. Eq. 5 prints sum
  weights:
    identity: 1
    centre: 1
    modality: 0.3
    cvae_error: 1
    cvae_kl: 0.01
    restoration: 1
    consistency_distance: 0.5  # this and the next two: stage 2 only
    consistency_identity: 0.1
    consistency_modality: 0.1
    distillation: 6  # keeps photos' features near the untuned backbone's
    adversary: 0  # DANN's reversed modality loss
    triplet: 1  # structure dr only

augment:
  warp: 0.02  # random smooth distortion, in half-widths of the crop
  colour: 0.3  # random contrast, brightness, saturation and tint

train:
  batch: 16  # pictures of each modality in a step
  seed: 0
  schedule: cosine  # cosine after a warm-up; or steps: a cut every 10 epochs, down to lr / 100
  relative_steps: true  # a tensor's learning rate is lr times the size of its weights

stage1:
  epochs: 4
  lr: 0.02
  lambda: 1  # Eq. 11: the share of the modality feature in a restored feature

stage2:
  epochs: 4
  lr: 0.01
  lambda: 1

post:  # fitted on training pictures, after training
  mirror: true  # average a picture's features with its mirror image's
  centre: true  # subtract each modality's mean
  whiten: true  # by the within-person covariance
  shrinkage: 1  # mean eigenvalues added to that covariance

evaluate:
  centres: 3  # k-means centres for each person in a gallery
