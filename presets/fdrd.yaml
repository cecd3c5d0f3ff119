# The paper's rules: Inception-ResNet and CASIA-WebFace alone. Its stem takes some style out, and its last three blocks train.
experts: {joined: []}
trunk: {cached: 10, instance_norm: 0.3}
stage1: {epochs: 2}
post: {detail: 1.25}
