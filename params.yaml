# `fdrd preset NAME...` rewrites this file; `fdrd preset` lists the names.
# A path of presets/auto means the default. Other paths should be absolute.

method:  # exactly one list has an item. `fdrd preset dvg` swaps them
  fdrd: [fdrd]
  dvg: []
  rivals: []  # a name under `rivals`, such as closed_form

data:
  name: demo  # a file in fdrd/datasets/sets, such as cavi or folder
  source: presets/auto  # a folder or archive, only ever read. For cavi, the default fetches it
  test_name: none  # a second data set, to be tested on instead
  test_source: presets/auto
  photos: auto  # the modality that looks like ordinary photos; auto goes by its name
  subset: all  # all, or dev: the fixed half of the people on which settings may be tuned
  most_pictures: 0  # of each person in each modality; 0 keeps all
  demo_people: 40
  demo_pictures: 8  # of each person, in each modality

align:
  detector: foreground  # scrfd, retinaface, mtcnn, landmarks, or the demo's foreground
  weights: presets/auto  # an SCRFD or RetinaFace .onnx file. The default fetches the detector's own
  landmarks: presets/auto  # for that detector: a file of them. The default is the data set's own
  size: 64  # of the backbone's crop, in pixels
  margin: 0.16  # added to each side of the detector's box
  template: false  # crop by five landmarks instead, as the insightface backbone needs

split:
  protocol: unpaired  # the paper's; or paired: people train in both modalities, and others are tested
  official: none  # the name of a protocol that ships with the data set, to use instead
  rounds: 10
  seed: 0
  only: []  # round numbers, from 1, to run a study in parts
  train_people: 0  # paired only; 0 is half
  test_people: 0  # paired only; 0 is the rest
  gallery_pictures: 0  # of each person; 0 is all
  verify: people  # score probes against people, or against single pictures

pretrain:
  backbone: tiny  # inception_resnet_v1, insightface, lightcnn9, lightcnn29v2, or the demo's tiny
  mode: demo  # load weights, train on source, or demo: train on drawn photos
  weights: presets/auto  # load: a .safetensors, .pt or .onnx file. The default fetches the makers'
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

experts:  # frozen networks whose features join the backbone's
  joined: [gradients]  # files in fdrd/networks/experts: w600k_mbf, siglip2, buffalo_l, or one of the three below
  onnx: presets/auto  # a recogniser in InsightFace's convention
  timm: timm/resnet50.a1_in1k  # on Hugging Face, as owner/name or owner/name@revision
  transformers: facebook/dinov2-small

trunk:
  cached: 0  # leading backbone blocks that are frozen and computed once. Leaves only mirroring of `augment`
  instance_norm: 0  # the share of a picture's own statistics in the stem's batch norm, which takes out that much of its style

model:
  structure: drd  # drd; dr, with no second decomposition; or none, for plain fine-tuning
  split: 0  # decompose by style after this many backbone blocks, or after a cached trunk; 0 is the paper's way
  cvae: true  # draw new modality features, rather than swap the real ones
  two_stage: true  # if false, stage 1 has the losses of stage 2
  frozen: 0  # leading backbone blocks that do not train
  fold_norm: true  # fix the backbone's batch norm and fold it into the convolutions
  closed_form_start: true  # start from centred, whitened features, rather than from the backbone's own
  width: 64  # channels after D; 0 keeps all
  hidden: 32  # channels inside S and S'
  latent: 16  # of the CVAE

loss:
  classifier: cosine  # cosine (CosFace), or the paper's linear
  scale: 16  # of the cosine classifier
  margin: 0.2
  within_modality: true  # tell a picture apart only from people seen in its own modality
  centre_reduction: mean  # over the batch. Eq. 5 prints sum
  element_means: false  # squared distances and the CVAE's divergence are means over their elements, not sums
  detach_modality: false  # a real picture's modality feature trains S and w alone, and not the backbone or D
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
  schedule: cosine  # cosine after a warm-up; or steps: a cut after each tenth of a stage, down to lr / 100
  relative_steps: true  # a tensor's learning rate is lr times the size of its weights
  backbone_rate: 1  # the share of the learning rate for the backbone and D
  score_every: 0  # epochs between the points of a learning curve of Rank-1; 0 draws none

stage1:
  epochs: 4
  lr: 0.02
  lambda: 1  # Eq. 11: the share of the modality feature in a restored feature

stage2:
  epochs: 4
  lr: 0.01
  lambda: 1

post:  # the adapter: fitted on training pictures, with no gradient step
  mirror: true  # average a picture's features with its mirror image's
  centre: true  # subtract each modality's mean
  whiten: true  # by the within-person covariance
  weight: 1  # of the backbone among the experts. This and the next three are the backbone's
  shrinkage: 1  # mean eigenvalues added to that covariance
  detail: 1  # the weight of features from a middle block, joined to the identity features
  detail_shrinkage: 0.5
  width: 1024  # principal directions kept of all together; 0, or too few pictures, keeps all
  within_pairs: 4  # the weight of DVG's `whitened` pairs in the within-person covariance; the real people's is 1
  between_pairs: 1  # the same for the covariance between those pairs, which damps what look-alikes share
  experts:  # the same for each frozen expert. `between` damps what look-alikes share, and with `quality` a picture's weight follows its feature's length
    w600k_mbf: {weight: 2, shrinkage: 5, quality: 2, photo_quality: 0, detail: 0, detail_shrinkage: 0.3}
    siglip2: {weight: 1.2, shrinkage: 2, between: 0.1, detail: 1, detail_shrinkage: 0.7}
    buffalo_l: {weight: 2, shrinkage: 5, quality: 2, photo_quality: 0, detail: 0, detail_shrinkage: 0.3}
    onnx: {weight: 2, shrinkage: 2, quality: 0, detail: 0, detail_shrinkage: 0.3}
    timm: {weight: 0.7, shrinkage: 1}
    transformers: {weight: 0.7, shrinkage: 1}
    gradients: {weight: 0.5, shrinkage: 1}

evaluate:
  centres: 3  # k-means centres for each person in a gallery

bundle:
  tuned_from: 0  # with fewer training pictures than this, the closed form is bundled in place of the tuned model

ready:
  fitted_on: []  # all, dev or other: for each, fit the ready models' adapter on those people

compare:  # each item is a stage of its own, and a row in the report
  methods: []  # names under `rivals`
  variants: []  # files in presets/variants: the pipeline with some params changed
  external: []  # folders of your own features, inside external_folder
  external_folder: presets/auto  # as `fdrd exchange` wrote it
  pixel_rounds: 99  # the most rounds for a method that cannot use a cached trunk

rivals:  # each trains for stage1.epochs + stage2.epochs
  closed_form:  # it takes no step
    lr: 0
  center_loss:
    lr: 0.001
    weight: 0.008
  cosface:
    lr: 0.001
    scale: 64
    margin: 0.35
  arcface:
    lr: 0.012
    scale: 64
    margin: 0.5
  magface:
    lr: 0.001
    scale: 64
    magnitude_weight: 35
  adaface:
    lr: 0.001
    scale: 64
    margin: 0.4
    concentration: 0.333
  cavinet:
    lr: 0.001
    orthogonality: 0.2
  multitask:
    lr: 0.001
    centre_weight: 0.1
  mmd_aae:
    lr: 0.001
    reconstruction: 0.1
    mmd: 2
    adversary: 0.1
  dann:
    lr: 0.001
    weight: 0.1
  sagnet:
    lr: 0.001
    adversary: 0.1
  ddg:
    lr: 0.001
    margin: 0.25
    dual_rate: 0.01
  cirl:
    lr: 0.004
    factorisation: 5
    kept: 0.6

dvg_photos:  # unpaired photos of people who are not in the data set
  count: 0  # with some, `dvg_translator` draws them in the other modality. With 0, `dvg_generator` draws from noise
  source: presets/auto  # a folder. The default is for the demo, which draws its own

dvg_generator:
  size: 32  # of a generated picture: a power of two
  width: 8  # channels at full size
  latent: 12  # of each modality's code
  pairs_a_person: 0  # real pairs to learn from, the most alike; 0 is every picture with any photo of its person
  steps: 500
  lr: 0.003
  batch: 8  # pairs
  judged: 4  # of those, how many go through the recogniser for the identity and diversity terms
  warm_up: 0.5  # the share of the steps before those terms join in
  weights:
    reconstruction: 16
    kl: 1
    alignment: 2
    identity_pair: 4
    identity_reconstruction: 100
    diversity: 10
    adversarial: 10

dvg_translator:
  width: 16  # channels
  steps: 250
  lr: 0.004
  batch: 4  # pairs
  warp: 0.02  # of each picture that it draws, as in `augment`

dvg_sample:
  pairs: 500

dvg_train:
  steps: 60
  lr: 0.01
  batch: 16  # generated pairs in a step, beside train.batch real pictures of each modality
  pair_weight: 1  # of the distance within generated pairs; with 0 here and below, plain fine-tuning
  contrast_weight: 0  # of telling a generated picture's partner from the rest of the batch
  whitened: 0  # generated pairs whose differences reach the adapter
  shuffle: false  # a control: pair each picture with the partner of another
