# The paper's rules: Inception-ResNet and CASIA-WebFace alone. All of it but the stem trains, on pixels.
experts: {joined: []}
trunk: {cached: 0}
stage1: {epochs: 2}
