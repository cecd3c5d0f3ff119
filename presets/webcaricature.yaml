# WebCaricature, from the archive or folder in data.source.
include: real
data: {name: webcaricature, photos: auto}
