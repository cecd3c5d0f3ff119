"""One backbone a file, as `BACKBONE`. The file's name is the value of pretrain.backbone."""
