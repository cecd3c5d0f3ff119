# The seven variants of the paper's Table II.
compare:
  variants:
    - bl
    - bl-cl
    - bl-cl-dr
    - bl-cl-drd
    - bl-cl-drd-cvae
    - bl-cl-drd-ts
    - bl-cl-drd-cvae-ts
