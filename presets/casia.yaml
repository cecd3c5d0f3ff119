# Pretrain Inception-ResNet-v1 from scratch. Set pretrain.source, and pretrain.pairs for LFW.
pretrain: {mode: train, epochs: 30, lr: 0.001, batch: 512, shards: 8}
