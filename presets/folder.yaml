# Your own pictures. Set data.source to <root> of <root>/<modality>/<person>/<picture>.
data: {name: folder}
align: {detector: scrfd}
