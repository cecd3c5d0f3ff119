# A row without each expert of the default recipe, and one of the backbone alone. None trains again.
compare: {variants: [without-siglip, without-insightface, without-backbone, backbone-alone]}
