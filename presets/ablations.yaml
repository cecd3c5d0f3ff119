# Table II, plain fine-tuning, a sweep of lambda, and a row without each addition that a cached trunk allows.
compare:
  variants:
    - bl
    - bl-cl
    - bl-cl-dr
    - bl-cl-drd
    - bl-cl-drd-cvae
    - bl-cl-drd-ts
    - bl-cl-drd-cvae-ts
    - plain
    - lambda-0
    - lambda-half
    - lambda-2
    - no-closed-form-start
    - no-cosine-classifier
    - no-within-modality
    - no-centre-mean
    - no-loss-weights
    - no-distillation
    - no-folded-norm
    - no-relative-steps
    - no-mirror
    - no-centring
    - no-whitening
    - no-detail
