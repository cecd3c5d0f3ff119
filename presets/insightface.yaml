# Tune InsightFace's w600k_mbf, or the ONNX file in pretrain.weights, in place of Inception-ResNet.
align: {size: 112, margin: 0, template: true}
pretrain: {backbone: insightface, mode: load}
experts: {joined: [siglip2]}
trunk: {cached: 10, instance_norm: 0}
model: {frozen: 0, width: 0}
stage1: {lr: 0.004}
stage2: {lr: 0.002}
