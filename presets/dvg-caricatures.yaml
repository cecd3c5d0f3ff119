# dvg-small for pictures that differ in pose and shape, of which it would draw only blurs.
include: dvg-small
dvg_generator:
  pairs_a_person: 2
  latent: 3  # with the two weights below, noise then falls near the real pairs' codes
  weights: {kl: 12, alignment: 24}
