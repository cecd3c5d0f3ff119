# IIIT-CFW, fetched from its owners unless data.source names a copy.
include: real
data: {name: iiit-cfw, photos: auto}
