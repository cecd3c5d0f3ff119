# The twelve rival methods of the paper's Table I.
compare:
  methods:
    - center_loss
    - cosface
    - arcface
    - magface
    - adaface
    - cavinet
    - multitask
    - mmd_aae
    - dann
    - sagnet
    - ddg
    - cirl
