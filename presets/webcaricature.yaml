# WebCaricature, from the archive or folder in data.source.
data: {name: webcaricature}
