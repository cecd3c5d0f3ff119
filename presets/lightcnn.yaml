# LightCNN-29v2 as the backbone. Name its authors' checkpoint in pretrain.weights.
align: {size: 128, margin: 0.05}
pretrain: {backbone: lightcnn29v2, mode: load}
experts: {joined: []}
trunk: {cached: 0, instance_norm: 0}
model: {frozen: 0, width: 256}
