# Your own pictures. Set data.source to <root> of <root>/<modality>/<person>/<picture>.
include: real
data: {name: folder}
