# Inception-ResNet alone, on pixels. All of it but the stem trains.
experts: {joined: []}
trunk: {cached: 0}
stage1: {epochs: 2}
